"""Several labels for each node."""
