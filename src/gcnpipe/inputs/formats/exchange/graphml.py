"""GraphML, as Gephi, Cytoscape, igraph, yEd and NetworkX write it."""

from pathlib import Path
from xml.etree.ElementTree import Element, SubElement

import networkx as nx

from gcnpipe.core.errors import UserError
from gcnpipe.inputs.formats.exchange.edge_order import listed_edges
from gcnpipe.inputs.formats.exchange.xml_tree import as_document, node_ids, only_graph
from gcnpipe.inputs.from_attributes import Attributes, Network

_CAPTIONS = ("NodeLabel", "EdgeLabel", "Label.Text")  # where yEd keeps the text that it shows
_CAPTION_KEY = "yEd caption"


def read_graphml(path: Path, root: Element) -> Network:
    top = only_graph(path, root)
    if top.find(".//hyperedge") is not None:
        raise UserError(f"{path} has hyperedges. Make each a node, with an edge to each member.")
    keys = root.findall("key")
    # A group's members are in a graph of their own, inside the group's node.
    nodes = [node for graph in top.iter("graph") for node in graph.findall("node")]
    edges, directed = [], []
    for graph in top.iter("graph"):
        usual = graph.get("edgedefault", top.get("edgedefault")) == "directed"
        for edge in graph.findall("edge"):
            edges.append(edge)
            stated = edge.attrib.pop("directed", None)
            directed.append(usual if stated is None else stated.lower() in ("true", "1"))
    ids = node_ids(path, nodes, edges)
    for number, edge in enumerate(edges):
        edge.set("id", str(number))

    plain = Element("graphml")
    titles = {key.get("id", ""): _title(key) for key in keys} | {_CAPTION_KEY: "label"}
    for id, title in titles.items():  # as text, so that values follow the rules of a CSV file
        SubElement(plain, "key", {"id": id, "attr.name": title, "attr.type": "string"})
    drawn = {key.get("id") for key in keys if _is_yeds(key)}
    SubElement(plain, "graph", edgedefault="directed").extend(
        _with_plain_data(element, drawn) for element in nodes + edges
    )
    document = as_document(plain, nx.GraphMLReader.NS_GRAPHML)
    parsed = nx.parse_graphml(document, force_multigraph=True)
    return Network(
        str(path),
        {id: parsed.nodes[id] for id in ids},
        listed_edges(parsed.edges(keys=True, data=True), directed),
        any(directed),
        _defaults(keys, "node"),
        _defaults(keys, "edge"),
    )


def _title(key: Element) -> str:
    return key.get("attr.name") or key.get("id", "")


def _is_yeds(key: Element) -> bool:
    return "yfiles.type" in key.attrib or "yworks.com" in key.get("attr.uri", "")


def _with_plain_data(element: Element, drawn: set[str | None]) -> Element:
    """The node or edge without its ports, members and drawing. yEd's caption is its `label`."""
    element.attrib.pop("yfiles.foldertype", None)
    data = element.findall("data")
    element[:] = [each for each in data if not len(each) and each.get("key") not in drawn]
    parts = (part for each in data if len(each) for part in each.iter())
    if caption := next((part.text for part in parts if part.tag in _CAPTIONS), None):
        element.insert(0, Element("data", key=_CAPTION_KEY))
        element[0].text = caption
    return element


def _defaults(keys: list[Element], kind: str) -> Attributes:
    """NetworkX leaves out those of a key that is for all."""
    own = (key for key in keys if key.get("for", "all") in (kind, "all") and not _is_yeds(key))
    return {_title(key): text for key in own if (text := key.findtext("default", "").strip())}
