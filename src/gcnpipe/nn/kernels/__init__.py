"""Faster forms of a few torch operations. Nothing here changes what a model computes."""
