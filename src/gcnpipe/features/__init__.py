"""From the nodes' columns to one matrix of features."""
