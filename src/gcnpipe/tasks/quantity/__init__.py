"""A number for each node."""
