"""Fitting a network. The training loop is in loop.py; fit.py runs it for each seed."""
