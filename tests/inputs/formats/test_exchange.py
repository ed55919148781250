"""GraphML, GEXF and GML."""

import gzip
import re

import networkx as nx
import pytest

from gcnpipe.core.errors import UserError
from gcnpipe.data.params import PrepareParams
from gcnpipe.inputs.formats.exchange import any_network
from gcnpipe.inputs.formats.exchange.any_network import read_network
from gcnpipe.inputs.read import read_graph

WRITERS = {"graphml": nx.write_graphml, "gexf": nx.write_gexf, "gml": nx.write_gml}
CLASSES = [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph]


@pytest.fixture
def read(tmp_path):
    """The file has no suffix, so only its content says what it is."""

    def read(content, **options):
        path = tmp_path / "graph"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_graph({"graph": path}, PrepareParams.parse({"label": "club"} | options))

    return read


@pytest.fixture
def written(tmp_path):
    def written(graph, form):
        WRITERS[form](graph, tmp_path / "written")
        return (tmp_path / "written").read_bytes()

    return written


def ring(kind=nx.Graph, **attributes):
    graph = kind()
    for n in range(6):
        own = {name: values[n] for name, values in attributes.items()}
        graph.add_node(n, club="aé"[n % 2], age=20 + n * n, **own)
    graph.add_edges_from((n, (n + 1) % 6) for n in range(6))
    return graph


def graphml(body, keys="", direction="directed"):
    nodes = "".join(f'<node id="{n}"><data key="club">{n}</data></node>' for n in "abc")
    keys = f'<key id="club" for="node"/>{keys}'
    return f'<graphml>{keys}<graph edgedefault="{direction}">{nodes}{body}</graph></graphml>'


def gexf(edges, declared="", values=""):
    nodes = "".join(
        f'<node id="{n}"><attvalues><attvalue for="0" value="{n}"/>{values}</attvalues>'
        '<viz:color hex="#ff0000"/><viz:size value="4.0"/></node>'
        for n in "abc"
    )
    return (
        '<gexf xmlns="http://www.gexf.net/1.3"><graph defaultedgetype="directed">'
        f'<attributes class="node"><attribute id="0" title="club" type="string"/>{declared}'
        f"</attributes><nodes>{nodes}</nodes><edges>{edges}</edges></graph></gexf>"
    )


def gml(body):
    return f'graph [\nnode [ id 1 club "a" ]\nnode [ id 2 club "é" ]\n{body}\n]'


EDGE, GML_EDGE = '<edge source="a" target="b"/>', "edge [ source 1 target 2 ]"


@pytest.mark.parametrize("form", WRITERS)
@pytest.mark.parametrize("kind", CLASSES)
def test_what_networkx_writes_reads_back(read, written, form, kind):
    source = ring(kind)
    source.add_edge(0, 1, weight=2.5, amount=1e-05)  # a repeat, where the class allows one
    graph = read(gzip.compress(written(source, form)))
    assert graph.ids.to_pylist() == list("012345")
    assert graph.label_columns.first.to_pylist() == list("aéaéaé")
    assert graph.columns.to_pydict() == {"age": [20, 21, 24, 29, 36, 45]}
    assert graph.edge_columns.column_names == ["amount"]
    assert graph.edge_columns["amount"].drop_null().to_pylist() == pytest.approx([1e-05])
    found = zip(*graph.edges.T.tolist(), graph.weights.tolist(), strict=True)
    assert sorted(found) == sorted(source.edges(data="weight", default=1))


@pytest.mark.parametrize(
    ("content", "pairs"),
    [
        (graphml('<edge id="e" source="b" target="a"/>' * 2 + EDGE), [[1, 0], [1, 0], [0, 1]]),
        (graphml('<edge source="b" target="a"/>' + EDGE, direction="undirected"), [[0, 1]] * 2),
        (
            graphml('<edge source="c" target="a" directed="false"/>' + EDGE),
            [[2, 0], [0, 2], [0, 1]],
        ),
        (gexf('<edge id="0" source="b" target="a"/>' * 2), [[1, 0]] * 2),
        (gexf('<edge source="c" target="a" type="mutual"/>' + EDGE), [[2, 0], [0, 2], [0, 1]]),
        (gml("directed 1 edge [ source 2 target 1 ]" + GML_EDGE * 2), [[1, 0], [0, 1], [0, 1]]),
        (gml("edge [ source 2 target 1 ]" + GML_EDGE), [[0, 1]] * 2),
    ],
)
def test_edges_keep_their_order_repeats_and_direction(read, content, pairs):
    assert read(content).edges.tolist() == pairs


def test_declared_defaults_fill_the_gaps(read):
    keys = '<key id="k" for="all" attr.name="age" attr.type="int"><default>7</default></key>'
    graph = read(graphml('<node id="d"><data key="k">9</data></node>' + EDGE, keys))
    assert graph.columns["age"].to_pylist() == [7, 7, 7, 9]
    assert graph.edge_columns["age"].to_pylist() == [7]
    declared = '<attribute id="1" title="key" type="short"><default>7</default></attribute>'
    assert read(gexf(EDGE, declared)).columns["key"].to_pylist() == [7, 7, 7]


def test_a_groups_members_are_nodes(read):
    group = '<node id="g"><graph><node id="m"/><edge source="m" target="a"/></graph></node>'
    graph = read(graphml(group + EDGE))
    assert graph.ids.to_pylist() == list("abcgm")
    assert graph.edges.tolist() == [[0, 1], [4, 0]]


def test_a_value_that_changes_is_read_at_its_last_and_that_is_said(read):
    values = '<attvalue for="1" value="3" end="2020"/><attvalue for="1" value="5" start="2020"/>'
    graph = read(gexf(EDGE, '<attribute id="1" title="age" type="integer"/>', values))
    assert graph.columns["age"].to_pylist() == [5, 5, 5]
    assert "read at their last: age" in graph.warnings[0]


def test_gml_as_other_tools_write_it(read):
    node = 'node [ id 3 _size 1e-05 note "a ] #\nb &amp; c" tag "x" tag "y" ] # edge [\n'
    content = 'Creator "igraph"\n' + gml(node + "node [ id 4 size NaN ]" + GML_EDGE)
    graph = read(content.replace("\n", "\r\n").encode("cp1252"))
    assert graph.label_columns.first.to_pylist() == ["a", "é", None, None]
    assert graph.params.encodings == {"graph": "cp1252"}
    assert graph.columns.to_pylist()[2] == {
        "size": pytest.approx(1e-05),
        "note": "a ] #\nb & c",
        "tag": '["x", "y"]',
    }


def test_drawing_is_left_out_unless_it_is_asked_for(read, written):
    content = written(ring(**dict.fromkeys(["x", "y", "size", "r", "g", "b"], range(6))), "graphml")
    assert read(content).columns.column_names == ["age"]
    assert "drawing: x, y, size, r, g, b" in read(content).warnings[0]
    assert read(content, columns={"size": "number"}).columns.column_names == ["age", "size"]
    assert read(content, label="y").columns.column_names == ["club", "age", "x", "size"]
    assert read(gexf(EDGE)).columns is None
    assert read(gexf(EDGE), keep=["viz.size.value"]).columns.column_names == ["viz.size.value"]
    assert read(gml("node [ id 3 graphics [ x 1.0 ] ]" + GML_EDGE)).columns is None


@pytest.mark.parametrize("label", [None, "label", "culb"])
def test_a_display_name_is_not_taken_for_the_class(read, written, label):
    with pytest.raises(UserError, match=r"name for each node, such as '0'.*: club, age\."):
        read(written(ring(), "gml"), label=label)


def test_an_edges_label_does_not_bring_back_the_nodes(read, written):
    source = ring()
    nx.set_edge_attributes(source, "knows", "label")
    graph = read(written(source, "gml"), edge_columns={"label": "category"})
    assert (graph.columns.column_names, graph.edge_columns.column_names) == (["age"], ["label"])


def test_a_label_that_holds_classes_is_found(read, written):
    assert read(written(ring(label="pqpqpq"), "graphml"), label=None).params.label == "label"


def test_an_attribute_can_be_the_id(read, written):
    source = nx.relabel_nodes(ring(nx.DiGraph), dict(enumerate("fedcba")))
    graph = read(written(source, "gml"), id="label")
    assert graph.ids.to_pylist() == list("fedcba")
    assert graph.edges.tolist() == [[n, (n + 1) % 6] for n in range(6)]
    assert graph.columns.column_names == ["age"]


def test_a_doctype_with_no_entity_is_read(read):
    assert len(read('<!DOCTYPE graphml SYSTEM "graphml.dtd">' + graphml(EDGE))) == 3


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('<!DOCTYPE graphml [<!ENTITY a "aaa">]>' + graphml("&a;"), "XML entity 'a'"),
        ('<!DOCTYPE gexf [<!ENTITY a SYSTEM "other.txt">]>' + gexf("&a;"), "XML entity 'a'"),
        ('<!DOCTYPE graphml SYSTEM "g.dtd">' + graphml("&a;"), "XML entity 'a'"),
        (graphml("<a>" * 200 + "</a>" * 200), "100 levels of nesting"),
        (gml("a [ " * 200 + "]" * 200), "100 levels of nesting"),
        (graphml(EDGE)[:-20], "line 1, column"),
        (gml(GML_EDGE)[:-2], "found EOF"),
        ("<html></html>", "XML that starts <html>"),
        (graphml(""), "has no edges"),
        ("<graphml><graph/></graphml>", "has no nodes"),
        ("<graphml><graph/><graph/></graphml>", "holds 2 graphs"),
        (graphml("<hyperedge/>"), "has hyperedges"),
        (graphml('<node id="a"/>'), "two nodes have the ID 'a'"),
        (graphml('<edge source="a"/>'), "edge 1 has no target"),
        (graphml('<node id="d"><data key="k">1</data></node>'), "no key k"),
        (gml("edge [ source 1 target 9 ]"), "undefined target '9'"),
        (gml("node [ id 3 id 4 ]"), "cannot be read as"),
        (f"graph [ node [ id 1 ] node [ id 2 ] {GML_EDGE} ]", "no attribute to predict"),
    ],
    ids=lambda value: value[-24:],
)
def test_a_file_that_cannot_be_used_says_why(read, content, message):
    with pytest.raises(UserError, match=message):
        read(content)


def test_size_is_bounded(read, monkeypatch):
    monkeypatch.setattr(any_network, "MAX_BYTES", 2**20)
    with pytest.raises(UserError, match="limit of 1 MiB"):
        read(gzip.compress(graphml(" " * 2**21).encode()))
    keys = f'<key id="k"><default>{"a" * 2**19}</default></key>'
    with pytest.raises(UserError, match="limit of 1 MiB"):
        read(graphml(EDGE, keys))


@pytest.mark.parametrize(
    ("name", "label", "nodes", "edges"),
    [
        ("cytoscape_atted.graphml", "target_WoLF", 41, 118),
        ("gephi_Les_Miserables.gexf", "Modularity Class", 77, 254),
        ("gephi_US_Airports.gexf", "latitude", 235, 1297),
        ("gephi_football.graphml", "partition", 115, 613),
        ("gephi_polblogs.gml", "value", 1490, 19090),
        ("igraph_graphml-yed.xml", "label", 3, 2),
        ("igraph_karate.gml", None, 34, 78),
    ],
)
def test_real_files(shared, name, label, nodes, edges):
    path = shared / "formats" / name
    text = path.read_text("utf-8")
    counts = [len(re.findall(rf"<{tag} |\b{tag}\s*\[", text)) for tag in ("node", "edge")]
    assert counts == [nodes, edges]
    if label is None:
        with pytest.raises(UserError, match=f"{nodes} nodes and {edges} edges.*no attribute to"):
            read_network(path, PrepareParams())
    else:
        graph = read_network(path, PrepareParams(label=label, task="classification"))
        assert [len(graph), len(graph.edges)] == counts
