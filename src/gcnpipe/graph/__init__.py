"""The graph, its labelled parts, and how both are built from tables."""
