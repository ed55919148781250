from decimal import Decimal

import numpy as np
import pyarrow as pa
import pytest

from gcnpipe.core.errors import UserError
from gcnpipe.preprocessing.columns.column import Columns
from gcnpipe.preprocessing.columns.kinds import column_kinds

UNIQUE = np.arange(60) ** 2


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
        ("title", [f"The {n} steps" for n in UNIQUE], "text"),
    ],
)
def test_kinds_are_told_from_the_cells_and_the_name(graph, name, cells, kind):
    assert column_kinds(Columns(graph({name: cells})), {}) == {name: kind}


def test_a_named_kind_wins_and_a_misspelt_name_is_refused(graph):
    columns = Columns(graph({"Zip Code": [10, 20], "a": [1, 2], "A": [1, 3]}))
    kinds = column_kinds(columns, {"zip_code": "category", "a": "ignore"})
    assert kinds == {"Zip Code": "category", "a": "ignore", "A": "number"}
    with pytest.raises(UserError, match="Did you mean 'Zip Code'"):
        column_kinds(columns, {"Zip Cod": "ignore"})
