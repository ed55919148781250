"""Predict the classes, labels or numbers of nodes or whole graphs, and links, with sparse GNNs."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gcnpipe.api.estimators import (
        GraphClassifier,
        GraphRegressor,
        NodeClassifier,
        NodeRegressor,
    )
    from gcnpipe.api.graph import Graph
    from gcnpipe.api.links import LinkPredictor
    from gcnpipe.core.errors import UserError

__all__ = [
    "Graph",
    "GraphClassifier",
    "GraphRegressor",
    "LinkPredictor",
    "NodeClassifier",
    "NodeRegressor",
    "UserError",
]
_HOMES = {
    "Graph": "api.graph",
    "GraphClassifier": "api.estimators",
    "GraphRegressor": "api.estimators",
    "LinkPredictor": "api.links",
    "NodeRegressor": "api.estimators",
    "NodeClassifier": "api.estimators",
    "UserError": "core.errors",
}


def __getattr__(name: str) -> object:
    """Import on first use, so that a stage loads only its own part of the package."""
    if name not in _HOMES:
        raise AttributeError(f"module 'gcnpipe' has no attribute {name!r}")
    return getattr(import_module(f"gcnpipe.{_HOMES[name]}"), name)
