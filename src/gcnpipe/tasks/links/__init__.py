"""Links: which pairs of nodes are, or will be, joined."""
