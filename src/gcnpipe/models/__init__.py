"""Whatever can be fitted and can predict: the GNN, and the baselines that it should beat."""
