"""What an epoch trains and validates on: the whole graph, samples of it, pairs or small graphs."""
