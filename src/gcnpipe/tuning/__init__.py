"""Finding settings: the ones that suit a graph, and a search for better."""
