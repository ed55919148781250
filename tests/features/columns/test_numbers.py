import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st

from gcnpipe.core.errors import UserError
from gcnpipe.data.matrices import dense
from gcnpipe.features.columns.numbers import Number


@given(st.lists(st.floats(), min_size=1, max_size=50))
def test_any_floats_become_small_finite_scores_in_the_same_order(values):
    values = np.sort(values)
    scores = dense(Number.learn(values).apply(values))[:, 0]
    assert (np.abs(scores) < 6).all()
    assert (np.diff(scores[~np.isnan(values)]) >= 0).all()


def test_neither_unit_nor_heavy_tail_matters(encode):
    values = np.random.default_rng(0).normal(size=2000)
    for scaled in (values * 1e-9, values * 1e6 - 1e12, np.exp(5 * values)):
        assert np.abs(encode(scaled).features[:, 0] - values).mean() < 0.07


def test_a_mostly_zero_column_stays_sparse_and_keeps_its_sizes_apart(encode):
    features = encode([0] * 2000 + [1, 10, 100, 1e9]).features
    assert sp.issparse(features) and features.nnz == 4
    assert (np.diff(features.data) > 0.01).all()


def test_a_gap_gets_the_median_and_a_flag(encode):
    prepared = encode([1.0, 5.0, None, 9.0])
    assert prepared.encoders.names == ["x", "x is missing"]
    assert dense(prepared.features)[1:3].tolist() == [[0, 0], [0, 1]]


@pytest.mark.parametrize(
    "cells",
    [
        [1, 0, 1, None],
        [True, False, True, None],
        ["Yes", " no", "Y", "N/A"],
        ["TRUE", "0", "t", ""],
    ],
)
def test_booleans_are_zeros_and_ones(encode, cells):
    assert dense(encode(cells).features).tolist() == [[1, 0], [0, 0], [1, 0], [0, 1]]


@pytest.mark.parametrize(
    "cells",
    [
        ["$1,200.50", "(3)", "0.25", "#DIV/0!"],
        ["1.200,5 €", "−3", "0,25", "unknown"],
        ["1,200.50 EUR", "-3 EUR", "0.25 EUR", "n/a"],
        ["SEK 1200,5", "SEK -3", "SEK 0,25", ""],
        ["1200.5km", "-3km", "0.25km", "?"],
        ["１200.5", "3-", ".25", "?"],
        ["120050%", "-300 %", "25%", "--"],
    ],
)
def test_numbers_as_people_type_them(encode, cells):
    assert encode(cells).encoders == encode([1200.5, -3, 0.25, None]).encoders


@pytest.mark.parametrize(
    ("cells", "kind", "message"),
    [
        ([*"123", "ten"], None, "'x' holds 'ten' for node 'n3'.*prepare.columns"),
        (["1,234", "17"], None, "decimal mark or a thousands"),
        ([0, 1, 2], "boolean", "neither true nor false"),
    ],
)
def test_a_doubtful_cell_is_named(encode, cells, kind, message):
    with pytest.raises(UserError, match=message):
        encode(cells, kind)
