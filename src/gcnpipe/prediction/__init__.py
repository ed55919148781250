"""Using a trained model: a label for every node, for new nodes, and the reasons why."""
