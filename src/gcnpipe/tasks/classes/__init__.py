"""One class for each node."""
