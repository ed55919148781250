"""Fitting models, and what a fit leaves behind."""
