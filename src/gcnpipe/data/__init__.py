"""What flows between the stages: the graph, its examples, Â and X, and predictions."""
