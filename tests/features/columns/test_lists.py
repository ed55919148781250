import numpy as np
import pytest

from gcnpipe.core.errors import UserError
from gcnpipe.data.matrices import dense


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        ([["a", "b c"], ["b c", "b c"], []], None),
        ([[3, 70], [70], None], None),
        (['["a", "b c"]', "['b c']", "[]"], None),
        (["[3, 70]", "[70]", ""], None),
        (["a|b c", "B C", None], None),
        (["a; b c;", "b c", None], "list"),
    ],
)
def test_tags_become_one_feature_each(encode, cells, kind):
    assert dense(encode(cells, kind).features).tolist() == [[1, 1], [0, 1], [0, 0]]


@pytest.mark.parametrize(
    "cells", [[[0.5, -1], [2, 0.25]], ["[0.5, -1]", "[2,0.25]"], ["[ 0.5 -1. ]", "[2.   0.25]"]]
)
def test_numbers_of_one_length_keep_their_places(encode, cells):
    assert encode(cells).features.tolist() == [[0.5, -1], [2, 0.25]]


def test_a_place_that_is_out_of_scale_is_ranked(encode):
    prepared = encode([[1e6, 0.5], [3e6, -1], [2e6, 2]])
    assert prepared.encoders.names == ["x 1", "x 0"]
    np.testing.assert_allclose(prepared.features, [[0.5, -0.97], [-1, 0.97], [2, 0]], atol=0.01)


@pytest.mark.parametrize(
    "cells",
    [[[0.5, -1], None, [2, 0.25]], ["[0.5, -1]", "N/A", "[2, 0.25]"], ["[.5 -1]", "?", "[2 .25]"]],
)
def test_a_missing_vector_is_zeros_with_one_flag(encode, cells):
    prepared = encode(cells)
    assert prepared.encoders.names == ["x 0", "x 1", "x is missing"]
    assert dense(prepared.features).tolist() == [[0.5, -1, 0], [0, 0, 1], [2, 0.25, 0]]


def test_a_vector_of_another_length_is_named(encode, graph):
    with pytest.raises(UserError, match="node 'n1', where other rows hold 2 numbers"):
        encode([[0.5, 1.5], [0.25]])
    with pytest.raises(UserError, match="where 2 numbers should be"):
        encode([[0.5, 1], [2, 0]]).encoders.transform(graph({"x": [[1, 2, 3]]}))
