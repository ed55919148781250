"""Predict the classes, labels or numbers of nodes or whole graphs, and links, with sparse GNNs."""

lazy from gcnpipe.api.estimators import (
    GraphClassifier,
    GraphRegressor,
    NodeClassifier,
    NodeRegressor,
)
lazy from gcnpipe.api.graph import Graph
lazy from gcnpipe.api.links import LinkPredictor
lazy from gcnpipe.core.errors import UserError

__all__ = [
    "Graph",
    "GraphClassifier",
    "GraphRegressor",
    "LinkPredictor",
    "NodeClassifier",
    "NodeRegressor",
    "UserError",
]
