"""GML, as igraph, Gephi, yEd and NetworkX write it."""

import re
from itertools import count
from pathlib import Path

import networkx as nx

from gcnpipe.inputs.formats.exchange.edge_order import listed_edges
from gcnpipe.inputs.formats.exchange.xml_tree import check_depth
from gcnpipe.inputs.from_attributes import Network

# A comment, the end of a list, or a key with its value.
_ITEM = re.compile(r'#.*|\]|\b_*+([A-Za-z]\w*+)\s*+("[^"]*+"|\[|[^\s\[\]"]++)')


def read_gml(path: Path, text: str) -> Network:
    mended, directed = _for_networkx(path, text)
    parsed = nx.parse_gml(mended.split("\n"), label=None)
    edges = listed_edges(parsed.edges(keys=True, data=True), [directed] * parsed.size())
    return Network(str(path), dict(parsed.nodes(data=True)), edges, directed)


def _for_networkx(path: Path, text: str) -> tuple[str, bool]:
    """The text as a directed multigraph with numbered edges, and whether it was directed.

    Every value is quoted, as NetworkX reads 1e-05 as 1 and refuses NaN. Lines keep their numbers.
    """
    inside: list[str] = []
    stated, numbers = {}, count()

    def mend(item: re.Match[str]) -> str:
        key, value = item.groups()
        if key is None:
            del inside[len(inside) - (item[0] == "]") :]
            return "]" if item[0] == "]" else ""
        lines = "\n" * item[0].count("\n")
        if value == "[":
            inside.append(key)
            check_depth(path, len(inside))
            if inside == ["graph"]:
                return f"graph [ directed 1 multigraph 1 {lines}"
            number = f"key {next(numbers)} " if inside == ["graph", "edge"] else ""
            return f"{key} [ {number}{lines}"
        value = value.strip('"').strip().replace("\n", "&#10;")
        if inside == ["graph"]:
            stated[key] = value.lower() in ("1", "true")
            return lines
        if inside == ["graph", "edge"] and key == "key":
            if stated.get("multigraph"):  # it only tells repeated edges apart
                return lines
            key = "key_attribute"
        return f'{key} "{value}" {lines}'

    return _ITEM.sub(mend, text), stated.get("directed", False)
