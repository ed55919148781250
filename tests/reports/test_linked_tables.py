import re
from dataclasses import replace
from itertools import combinations, pairwise

import numpy as np
import pytest
from pages import render

from gcnpipe.data.examples import Examples
from gcnpipe.data.linked import EdgeType, NodeSets, Schema
from gcnpipe.data.neighbours import neighbours
from gcnpipe.data.normalize import NormalizeParams, normalize
from gcnpipe.data.predictions import Predictions
from gcnpipe.evaluation.review import Vote
from gcnpipe.reports.embedding import EmbeddingMap
from gcnpipe.reports.page import render_unscored
from gcnpipe.reports.schema_drawing import SchemaDrawing


@pytest.fixture(scope="module")
def linked(make_results):
    """Every eighth node is a device. None of those has a label."""
    schema = Schema(["<u>accounts", "devices"], [EdgeType("<u>uses", 0, 1), EdgeType("pays", 0, 0)])
    sets = NodeSets(schema, (np.arange(600) % 8 == 7).astype(np.int8), [1500, 450])
    results = replace(make_results(), sets=sets)
    drawn = EmbeddingMap.fit(results.predictions, results.subjects)
    return replace(results, embedding_map=drawn)


def test_the_page_counts_and_lists_subjects_only(linked):
    page = render(linked)
    shown = np.array(re.findall(r'(?:<code>|data-id=")node (\d+)', page), int)
    assert set(shown) == set(linked.subjects)
    assert "<u>" not in page and "for 525 nodes," in page
    assert "for all 525 nodes" in page and ">75 nodes<" in page and "<td>1,500</td>" in page
    assert 'id="schema"' in render_unscored(vars(linked))


def test_the_other_nodes_rows_change_nothing(linked):
    outputs = linked.predictions.outputs.copy()
    outputs[:, 7::8] = [50, 0, 0]
    assert render(replace(linked, predictions=Predictions(outputs, outputs[0]))) == render(linked)


def test_a_device_has_no_vote_but_passes_on_those_of_its_accounts():
    edges, ones = np.array([[0, 4], [1, 4], [2, 4], [3, 5]]), np.ones((6, 1), np.float32)
    adjacency = normalize(edges, None, ones, NormalizeParams()).adjacency.matrix
    known = Examples(np.arange(4), np.array([0, 1, 1, 0]))
    vote = Vote(adjacency, np.float32([[1, 0]] * 6), known, subjects=np.arange(4))
    shared, alone = vote.on(np.array([0, 3]), neighbours(adjacency, np.array([0, 3])))
    assert shared[0] == 0 < shared[1] and not alone.any()


@pytest.mark.parametrize("size", [1, 2, 5, 12])
def test_no_two_boxes_or_arrows_lie_on_each_other(size):
    ends = np.random.default_rng(size).integers(size, size=(3 * size, 2)).tolist()
    schema = Schema(["表" * 40] * size, [EdgeType("link", *pair) for pair in ends])
    drawing = SchemaDrawing.of(NodeSets(schema, np.arange(size), [1] * len(ends)))
    assert all(a.top + a.height < b.top for a, b in pairwise(drawing.boxes))
    assert all(len(box.caption) < 11 for box in drawing.boxes)
    for arrow in drawing.arrows:
        assert drawing.box_width < arrow.lane < drawing.width
        for y, place in zip((arrow.start, arrow.end), ends[arrow.relation], strict=True):
            assert 0 < y - drawing.boxes[place].top < drawing.boxes[place].height
    for a, b in combinations(drawing.arrows, 2):
        (_, above), (below, _) = sorted(sorted([each.start, each.end]) for each in (a, b))
        assert a.lane != b.lane or above < below
