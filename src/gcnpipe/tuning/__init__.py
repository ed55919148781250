"""Finding settings: stored recipes, and a search that starts from them."""
