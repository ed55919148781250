"""The edge table's other columns, from a frame to numbers and types."""

import numpy as np
import pytest
from planted import graph, tables

from gcnpipe import Graph, UserError, steps

NODES, EDGES = tables("edge type")
ROWS = np.arange(len(EDGES))


def test_each_column_gets_a_kind_and_one_gives_the_types():
    days = np.datetime64("2031-03-01") + (ROWS % 90).astype("timedelta64[D]")
    edges = EDGES.assign(debt=ROWS - 900.5, sent=days, link_type=ROWS % 3)
    prepared = steps.prepare(graph(NODES, edges))
    kinds = {"channel": "category", "debt": "number", "sent": "date", "link_type": "type"}
    assert prepared.params.edge_columns == kinds
    encoded = prepared.edges
    assert (np.array(encoded.type_names)[encoded.types] == edges["link_type"].astype(str)).all()
    debt = encoded.columns[:, encoded.column_names.index("debt")]
    assert (np.diff(debt) >= 0).all() and debt[0] < 0 < debt[-1]


def test_a_column_can_be_ignored_and_a_named_one_must_be_there():
    ignoring = Graph.from_frames(NODES, EDGES, label="area", columns={"channel": "ignore"})
    assert steps.prepare(ignoring).edges.types is None
    kinds = {"channel": "type", "debt": "number"}
    with pytest.raises(UserError, match="no longer have the column 'debt'"):
        steps.prepare(Graph.from_frames(NODES, EDGES, label="area", edge_columns=kinds))


def test_a_flag_that_was_set_once_the_label_was_known_is_a_question():
    rural = NODES["id"][NODES["area"] == "rural"]
    edges = EDGES.assign(subsidised=EDGES[["from", "to"]].isin([*rural]).all(axis=1))
    with pytest.raises(UserError, match=r"'subsidised' marks edges.*--keep"):
        steps.prepare(graph(NODES, edges))
    kept = Graph.from_frames(NODES, edges, label="area", keep=["subsidised"])
    assert "subsidised" in steps.prepare(kept).edge_encoders.used


@pytest.mark.parametrize("options", [{}, {"columns": {"channel": "ignore"}}])
def test_for_links_an_unused_column_of_kinds_suggests_a_relation(options):
    def hints(**options):
        links = Graph.from_frames(None, EDGES.assign(amount=ROWS / 7), task="links", **options)
        return steps.choose(links).prepared.hints()

    [hint] = hints(**options)
    assert not hints(relation=hint.partition("--relation ")[2])
