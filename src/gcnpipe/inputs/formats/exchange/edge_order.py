"""The edges of a file, in its order and with its directions."""

from collections.abc import Iterable

from gcnpipe.inputs.from_attributes import Attributes


def listed_edges(
    numbered: Iterable[tuple[str, str, int, Attributes]], directed: list[bool]
) -> list[tuple[str, str, Attributes]]:
    """Each edge comes with its number in the file, and `directed` has a flag for each number.

    Among directed edges, an undirected one runs both ways.
    """
    edges, mixed = [], any(directed)
    for u, v, number, values in sorted(numbered, key=lambda edge: edge[2]):
        edges.append((u, v, values))
        if mixed and not directed[number] and u != v:
            edges.append((v, u, values))
    return edges
