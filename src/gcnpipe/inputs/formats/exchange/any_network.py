"""A GraphML, GEXF or GML file, in whichever of them its first bytes show."""

import codecs
import gzip
import json
import re
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from xml.parsers.expat import ExpatError

lazy from networkx import NetworkXError

from gcnpipe.core.errors import UserError
from gcnpipe.data.graph import Graph
from gcnpipe.data.params import PrepareParams
from gcnpipe.inputs.formats import limits
from gcnpipe.inputs.formats.encoding import read_utf8, with_encoding
from gcnpipe.inputs.formats.exchange.xml_tree import parse_xml
from gcnpipe.inputs.formats.parse_errors import reading
from gcnpipe.inputs.from_attributes import Attributes, Network, flatten, graph_from_network
from gcnpipe.inputs.infer.header import Hints
lazy from gcnpipe.inputs.formats.exchange.gexf import read_gexf
lazy from gcnpipe.inputs.formats.exchange.gml import read_gml
lazy from gcnpipe.inputs.formats.exchange.graphml import read_graphml

MAX_BYTES = 256 * limits.MIB
MAX_CELLS = 50_000_000

_FORMS = "GraphML, GEXF or GML"
_SUFFIX = re.compile(r"(?i)\.(graphmlz?|gexf|gml)(\.gz)?$")
_GML_START = re.compile(r'(\s++|#.*+|(?!graph\b)\w++[ \t]++("[^"]*+"|[\w.+-]++))*+graph\s*\[')


def is_network(path: Path) -> bool:
    if not path.is_file():
        return False
    head = _head(path)
    return bool(head.startswith("<") or _GML_START.match(head) or _SUFFIX.search(path.name))


def read_network(path: Path, params: PrepareParams) -> Graph:
    network, encoding = _parse(path, params.encodings.get("graph"))
    _check_cells(path, network.nodes.values(), network.node_defaults)
    _check_cells(path, [edge[2] for edge in network.edges], network.edge_defaults)
    return with_encoding(graph_from_network(network, params), "graph", str(path), encoding)


def _head(path: Path) -> str:
    opened = gzip.open if limits.starts_with(path, limits.GZIP) else open
    with reading(path, "a graph"), opened(path, "rb") as file:
        head = file.read(2**16)
    wide = head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return head.decode("utf-16" if wide else "utf-8-sig", "replace").lstrip()


def _parse(path: Path, encoding: str | None) -> tuple[Network, str | None]:
    """The file with its values as text, and its encoding if that had to be found."""
    # NetworkX meets a list or a number where it expects a node with Python's own errors.
    with reading(path, _FORMS, NetworkXError, ExpatError, LookupError, TypeError, AttributeError):
        content = limits.read_bytes(path, MAX_BYTES)
        if not (head := _head(path)):
            raise UserError(f"{path} is empty. Save the graph again.")
        if head.startswith("<"):  # XML states its own encoding
            root, encoding = parse_xml(path, content), None
            if not (read := {"graphml": read_graphml, "gexf": read_gexf}.get(root.tag)):
                raise UserError(f"{path} is XML that starts <{root.tag}>. Save it as {_FORMS}.")
            network = read(path, root)
        else:
            content, encoding = read_utf8(path, Hints("graph", encoding=encoding))
            network = read_gml(path, re.sub("\r\n?", "\n", content.decode()))
    nodes = {id: _texts(values) for id, values in network.nodes.items()}
    edges = [(u, v, _texts(values)) for u, v, values in network.edges]
    return replace(network, nodes=nodes, edges=edges, decimal="."), encoding


def _texts(attributes: Attributes) -> Attributes:
    """A blank is missing, and a key that GML repeats is a list."""
    return {
        name: value.strip() or None if isinstance(value, str) else _as_list(value)
        for name, value in flatten(attributes)
    }


def _as_list(values: Collection[str]) -> str:
    return json.dumps([v for v in values if v != "_networkx_list_start"], ensure_ascii=False)


def _check_cells(path: Path, rows: Collection[Attributes], defaults: Attributes) -> None:
    """A small file can declare many attributes, or a long default, for many rows."""
    columns = len(set(defaults).union(*rows))
    limits.check_columns(path, columns)
    limits.check(path, columns * len(rows), MAX_CELLS, "cells", "Leave out some attributes.")
    limits.check_total(path, len(rows) * sum(map(len, defaults.values())), MAX_BYTES)
