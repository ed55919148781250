import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gcnpipe.core.errors import UserError
from gcnpipe.inputs.id_index import IdIndex

INTEGERS = st.integers(-3, 40) | st.integers(0, 2**65)
TEXTS = st.text("07NAü -", max_size=3)


def find(ids, wanted, known=None):
    return IdIndex(pa.array(ids, pa.string()), known).find(pa.array(wanted), "edges").tolist()


@pytest.mark.parametrize("cell", [st.integers(0, 9), INTEGERS, INTEGERS | TEXTS])
@given(data=st.data())
def test_lookup_agrees_with_a_dict(cell, data):
    ids = data.draw(st.lists(cell.map(str), min_size=1, unique=True))
    wanted = data.draw(st.lists(st.sampled_from(ids) | cell.map(str) | TEXTS, min_size=1))
    expected = [ids.index(name) if name in ids else -1 for name in wanted]
    assert find(ids, wanted) == expected
    cut = data.draw(st.integers(0, len(ids)))
    assert find(ids[cut:], wanted, known=pa.array(ids[:cut], pa.string())) == expected


@given(st.lists(st.integers(-(2**53) + 1, 2**53 - 1), min_size=1, unique=True))
def test_floats_name_the_same_nodes_as_integers(numbers):
    integers, rows = [str(number) for number in numbers], list(range(len(numbers)))
    assert find(integers, np.array(numbers, float)) == find(integers, numbers) == rows
    for spelling in ("{:.18e}", "{:.1f}"):
        floats = [spelling.format(number) for number in numbers]
        assert find(integers, floats) == find(floats, integers) == find(floats, numbers) == rows


def test_exact_text_wins():
    assert find(["7", "007", "7.0"], ["7.0", "007", "7", "07", None]) == [2, 1, 0, -1, -1]
    assert find(["12000", "a"], ["12e3", "a"]) == [-1, 1]
    assert find([str(2**53), str(2**53 + 1)], [2**53 + 1, None]) == [1, -1]


@pytest.mark.parametrize("wanted", [[2.0**53], ["7.257312596121969e+17"], np.float32([2**24])])
def test_a_rounded_id_is_an_error(wanted):
    with pytest.raises(UserError, match="lost its last digits"):
        find([str(2**53), str(2**24)], wanted)
