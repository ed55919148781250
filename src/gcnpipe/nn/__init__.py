"""The graph neural network: its layers, and the blocks of Â that they read."""
