"""XML as a tree, with no entity expanded and nothing fetched."""

from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, TreeBuilder, tostring
from xml.parsers import expat

from gcnpipe.core.errors import UserError
from gcnpipe.inputs.formats import limits

MAX_DEPTH = 100


def check_depth(path: Path, depth: int) -> None:
    limits.check(path, depth, MAX_DEPTH, "levels of nesting", "Save the graph without its groups.")


def parse_xml(path: Path, content: bytes) -> Element:
    """Names lose their namespace, as tools spell each format's in many ways, or leave it out."""
    builder, parser, depth = TreeBuilder(), expat.ParserCreate(), 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        check_depth(path, depth := depth + 1)
        own = {_local(k): v for k, v in attributes.items() if not k.startswith("xml")}
        builder.start(_local(tag), own)

    def end(tag: str) -> None:
        nonlocal depth
        depth -= 1
        builder.end(_local(tag))

    def refuse_entity(name: str, *_: Any) -> None:
        raise UserError(
            f"{path}: line {parser.CurrentLineNumber} has the XML entity {name[:60]!r}. Entities "
            "are never expanded. Write out their values, and remove the DOCTYPE."
        )

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler, parser.buffer_text = builder.data, True
    parser.EntityDeclHandler = parser.SkippedEntityHandler = refuse_entity
    parser.specified_attributes = True  # a DOCTYPE's default values would multiply as entities do
    parser.Parse(content.lstrip(), True)
    return builder.close()


def as_document(root: Element, namespace: str) -> bytes:
    root.set("xmlns", namespace)
    return tostring(root, encoding="utf-8")


def only_graph(path: Path, root: Element) -> Element:
    if len(graphs := root.findall("graph")) != 1:
        raise UserError(f"{path} holds {len(graphs)} graphs. Save one graph in the file.")
    return graphs[0]


def node_ids(path: Path, nodes: list[Element], edges: list[Element]) -> list[str]:
    """Each node's ID. NetworkX would merge two that share one, and call a missing one None."""
    for elements, keys in [(nodes, ["id"]), (edges, ["source", "target"])]:
        for number, element in enumerate(elements, 1):
            for key in keys:
                element.set(key, element.get(key, "").strip())
                if not element.get(key):
                    raise UserError(f"{path}: {element.tag} {number} has no {key}. Give it one.")
    ids: dict[str, None] = {}
    for id in (node.attrib["id"] for node in nodes):
        if id in ids:
            raise UserError(f"{path}: two nodes have the ID {id!r}. Give each its own.")
        ids[id] = None
    return list(ids)


def _local(name: str) -> str:
    return name.rpartition(":")[2]
