"""Judging predictions: metrics, confidence, baselines and comparisons."""
