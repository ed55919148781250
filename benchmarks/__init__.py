"""Measurements of speed and accuracy. The only place that imports PyTorch Geometric."""
