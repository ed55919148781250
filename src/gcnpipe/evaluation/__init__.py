"""Judging a model: its test metrics, comparisons between revisions, and the gate."""
