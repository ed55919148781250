"""Which attributes only say how a node or edge is drawn.

Layouts and colours are often made from the class, so they would leak it.
"""

from gcnpipe.data.arrow import as_text, has_text
from gcnpipe.inputs.table import Table

_GROUPS = ("viz.", "graphics.", "labelgraphics.")
_WITH_A_LAYOUT = {"x", "y", "z", "size", "width", "height", "shape", "shape_type", "color", "fill"}


def drawing_attributes(names: list[str], labels: list[str]) -> list[str]:
    """A `size` or a `color` may be a fact about the node, unless x and y come with it."""
    present = {name.lower() for name in names} - {name.lower() for name in labels}
    drawn = {name for name in present if name.startswith(_GROUPS)}
    if {"x", "y"} <= present:
        drawn |= _WITH_A_LAYOUT
    if {"r", "g", "b"} <= present:
        drawn |= {"r", "g", "b"}
    return [name for name in names if name.lower() in drawn & present]


def is_display_name(nodes: Table) -> bool:
    """Does the attribute `label` differ for most nodes?"""
    name = nodes.get("label")
    if name is None or not has_text(nodes.cells[name]):
        return False
    return 2 * len(as_text(nodes.cells[name]).drop_null().unique()) > max(len(nodes.cells), 4)
