"""What each node's neighbourhood says about it, as plain named columns."""
