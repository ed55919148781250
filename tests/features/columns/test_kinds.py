from decimal import Decimal

import numpy as np
import pyarrow as pa
import pytest

from gcnpipe.core.errors import UserError
from gcnpipe.data.params import PrepareParams
from gcnpipe.features.columns.column import Columns
from gcnpipe.features.columns.kinds import infer

UNIQUE = np.arange(60) ** 2
RNG = np.random.default_rng(0)


@pytest.mark.parametrize(
    ("name", "cells", "kind"),
    [
        ("paid", UNIQUE, "number"),
        ("price", [Decimal("1.5"), None], "number"),
        ("id", [0, 1, 0, 0], "number"),
        ("facebook_id", UNIQUE, "ignore"),
        ("accountId", UNIQUE, "ignore"),
        ("row", np.arange(60), "ignore"),
        ("email", [f"user{n}@example.org" for n in UNIQUE], "ignore"),
        ("notes", ["", " "], "ignore"),
        ("photo", [b"\xff", b"\xfe"], "ignore"),
        ("Branch ID", UNIQUE % 7, "category"),
        ("zip", ["02134", "90210"], "category"),
        ("version", ["1.2.10", "1.3.0", "2.0.1"], "category"),
        ("rooms", ["1", "2", "3", "4+"] * 5, "category"),
        ("month", ["May", "June"], "category"),
        ("size", pa.array(["S", "M", "S"]).dictionary_encode(), "category"),
        ("Postleitzahl", RNG.choice(RNG.integers(10_000, 99_999, 25), 400), "category"),
        ("industry", RNG.choice([5411, 5812, 4121, 7995, 6011, 5999], 400), "category"),
        ("billing_postcode", RNG.integers(2000, 2200, 400), "category"),
        ("contact", RNG.integers(2 * 10**9, 10**10, 400), "ignore"),
        ("Phone", RNG.integers(10**6, 10**7, 400), "ignore"),
        ("turnover", RNG.integers(2 * 10**9, 10**10, 400), "number"),
        ("seconds_on_mobile", RNG.integers(10**5, 10**6, 400), "number"),
        ("medianWage", RNG.choice(RNG.integers(10_000, 99_999, 25), 400), "number"),
        ("voters_per_postcode", RNG.choice(RNG.integers(10_000, 99_999, 25), 400), "number"),
        ("tariff", RNG.choice([1145, 1272, 1338, 1481, 1699], 400), "number"),
        ("policyNumber", RNG.integers(10**7, 10**8, 400), "ignore"),
        ("home_postal", RNG.integers(10**4, 10**5, 400), "ignore"),
        ("week_number", RNG.integers(1, 53, 400), "number"),
        ("height", [f"{n} cm" for n in UNIQUE], "number"),
        ("length", ["2 m", "30 cm", "5 cm"] * 9, "category"),
        ("salary", RNG.integers(30_000, 99_999, 400), "number"),
        ("lines_of_code", UNIQUE + 1, "number"),
        ("heading", [f"1.2.{n} On the use of {n} things" for n in UNIQUE], "text"),
        ("built", RNG.integers(1950, 2020, 400), "number"),
        ("fee", RNG.choice([1499, 2999, 4999, 9999], 400), "number"),
        ("limit", RNG.choice([1000, 2500, 5000, 7250], 400), "number"),
        ("seen", RNG.integers(16 * 10**8, 17 * 10**8, 400), "number"),
        ("都市", ["北京", "上海", "深圳"] * 20, "category"),
        ("件名", [f"東京の天気は晴れです{n}" for n in UNIQUE], "text"),
        ("review", [f"อาหารอร่อยมาก{n}" for n in UNIQUE], "text"),
        ("title", [f"The {n} steps" for n in UNIQUE], "text"),
    ],
)
def test_kinds_are_told_from_the_cells_and_the_name(graph, name, cells, kind):
    assert infer(Columns(graph({name: cells})).all[name]).kind == kind


def test_a_named_kind_wins_and_a_misspelt_name_is_refused(prepare, graph):
    nodes = graph({"Zip Code": [10, 20], "a": [1, 2], "A": [1, 3]})
    kinds = prepare(nodes, PrepareParams(columns={"zip_code": "category", "a": "ignore"}))
    assert kinds.params.columns == {"Zip Code": "category", "a": "ignore", "A": "number"}
    with pytest.raises(UserError, match="Did you mean 'Zip Code'"):
        prepare(nodes, PrepareParams(columns={"Zip Cod": "ignore"}))


def test_each_ignored_column_gets_its_true_reason(prepare, graph):
    cells = {"ref": [f"r{n}" for n in UNIQUE], "unit": ["kg"] * 60, "spare": [None] * 60}
    prepared = prepare(graph(cells | {"mass": UNIQUE}), PrepareParams(columns={"mass": "ignore"}))
    assert prepared.lines() == [
        "Columns left out, as prepare.columns says: mass",
        "Columns left out, as they look like IDs, with hardly a value repeated: ref",
        "Columns left out, as they hold only one value: unit",
        "Columns left out, as they are empty: spare",
    ]
