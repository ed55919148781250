"""GEXF 1.0 to 1.3, Gephi's format."""

import io
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement

import networkx as nx

from gcnpipe.core.errors import some
from gcnpipe.inputs.formats.exchange.edge_order import listed_edges
from gcnpipe.inputs.formats.exchange.xml_tree import as_document, node_ids, only_graph
from gcnpipe.inputs.from_attributes import Attributes, Network

_NAMESPACE = "http://www.gexf.net/1.2draft"
_DRAWING = ("color", "position", "size", "shape", "thickness")
_OWN = ("label", "weight", "kind", "pid", "start", "end", "timestamp")  # in the tag itself


def read_gexf(path: Path, root: Element) -> Network:
    top = only_graph(path, root)
    nodes, edges = list(top.iter("node")), list(top.iter("edge"))
    ids = node_ids(path, nodes, edges)
    usual = top.get("defaultedgetype", "undirected")
    directed = [edge.get("type", usual) == "directed" for edge in edges]

    plain = Element("gexf")
    graph = SubElement(plain, "graph", defaultedgetype="directed")
    titles, defaults, changing = {}, {}, set()
    for kind, elements in [("node", nodes), ("edge", edges)]:
        titles[kind], defaults[kind] = _declared(top, kind)
        declared = SubElement(graph, "attributes", {"class": kind})
        for id in titles[kind]:  # as text, and under titles that NetworkX has no use of its own for
            SubElement(declared, "attribute", id=id, title=f"#{id}", type="string")
        listed = SubElement(graph, f"{kind}s")
        for number, element in enumerate(elements):
            listed.append(bare := _bare(element, number))
            keys = [value.attrib["for"] for value in bare.iter("attvalue")]
            if len(set(keys)) < len(keys):
                changing |= {titles[kind].get(key, key) for key in keys if keys.count(key) > 1}
    parsed = nx.read_gexf(io.BytesIO(as_document(plain, _NAMESPACE)))

    def attributes(element: Element, values: Attributes) -> Attributes:
        own = {key: element.get(key) for key in _OWN if key in element.attrib}
        named = titles[element.tag]
        own |= {named[key[1:]]: value for key, value in values.items() if key.startswith("#")}
        own.pop("networkx_key", None)
        drawing = (part for part in element if part.tag in _DRAWING)
        return own | {f"viz.{part.tag}.{k}": v for part in drawing for k, v in part.items()}

    numbered = []
    for u, v, values in parsed.edges(data=True):
        number = int(values["id"])
        numbered.append((u, v, number, attributes(edges[number], values)))
    warning = f"Attributes that change over time, read at their last: {some(sorted(changing))}"
    return Network(
        str(path),
        {id: attributes(node, parsed.nodes[id]) for id, node in zip(ids, nodes, strict=True)},
        listed_edges(numbered, directed),
        any(directed),
        defaults["node"],
        defaults["edge"],
        warnings=[warning] if changing else [],
    )


def _declared(graph: Element, kind: str) -> tuple[dict[str, str], Attributes]:
    """The title of each attribute's ID, and the default of each title."""
    titles = {"weight": "weight"} if kind == "edge" else {}  # Gephi uses it undeclared
    defaults = {}
    for attribute in graph.iterfind(f"attributes[@class='{kind}']/attribute"):
        id = attribute.get("id", "")
        titles[id] = attribute.get("title") or id
        if text := attribute.findtext("default", "").strip():
            defaults[titles[id]] = text
    return titles, defaults


def _bare(element: Element, number: int) -> Element:
    """A node or edge with only its ID, its ends and its values."""
    keys = ["id"] if element.tag == "node" else ["source", "target"]
    bare = Element(element.tag, {"id": str(number)} | {key: element.attrib[key] for key in keys})
    values = SubElement(bare, "attvalues")
    for value in element.iterfind("attvalues/attvalue"):
        key = value.get("for", value.get("id", ""))  # GEXF 1.0 says id
        SubElement(values, "attvalue", {"for": key, "value": value.get("value", "")})
    return bare
