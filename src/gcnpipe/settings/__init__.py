"""Which settings to train with: recipes, defaults that suit a graph, and a search."""
