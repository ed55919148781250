"""The graph neural network. Start with layers/gcn.py, then network.py."""
