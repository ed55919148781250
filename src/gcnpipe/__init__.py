"""Node classification with sparse graph convolutional networks."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gcnpipe.api.estimators import NodeClassifier
    from gcnpipe.core.errors import UserError
    from gcnpipe.data.graph import Graph

__all__ = ["Graph", "NodeClassifier", "UserError"]
_HOMES = {"Graph": "data.graph", "NodeClassifier": "api.estimators", "UserError": "core.errors"}


def __getattr__(name: str) -> object:
    """Import on first use, so that a stage loads only its own part of the package."""
    if name not in _HOMES:
        raise AttributeError(f"module 'gcnpipe' has no attribute {name!r}")
    return getattr(import_module(f"gcnpipe.{_HOMES[name]}"), name)
