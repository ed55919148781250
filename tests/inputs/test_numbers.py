import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gcnpipe.core.errors import UserError
from gcnpipe.inputs.numerals import parse_numbers


def parse(likely, **columns):
    arrays = {name: pa.array(cells, pa.string()) for name, cells in columns.items()}
    return {name: cells.to_pylist() for name, cells in parse_numbers(arrays, likely, str).items()}


@given(st.lists(st.integers(-(10**12), 10**12), min_size=1), st.sampled_from(["", ",", " "]))
def test_either_decimal_mark_with_any_grouping(cents, group):
    amounts = [cent / 100 for cent in cents]
    points = [f"{amount:,.2f}".replace(",", group) for amount in amounts]
    commas = [text.translate(str.maketrans(".,", ",.")) for text in points]
    for likely in ".,":
        assert parse(likely, a=points) == parse(likely, a=commas) == {"a": amounts}


def test_only_plain_numbers_are_parsed():
    found = parse(".", code=["007", "12"], mixed=["1", "x"], blank=[None], gaps=["NA", "$3", "1e2"])
    assert found == {"gaps": [None, 3, 100]}


def test_the_other_columns_settle_a_doubt():
    assert parse(".", a=["1,234"], b=["0.5"])["a"] == [1234]
    assert parse(".", a=["1,234"], b=["0,5"])["a"] == [1.234]
    assert parse(",", a=["1.234"], b=["0,5"])["a"] == [1234]
    assert parse(",", a=["1,234"])["a"] == parse(".", a=["1.234"])["a"] == [1.234]
    for likely, cell in [(".", "1,234"), (",", "1.234")]:
        with pytest.raises(UserError, match="decimal mark or a thousands separator"):
            parse(likely, a=[cell])


def test_a_word_for_missing_does_not_hide_decimal_commas():
    parsed = parse_numbers({"x": pa.array(["1,5", "Unknown", "#DIV/0!"])}, ",", str)
    assert parsed["x"].to_pylist() == [1.5, None, None]


def test_files_and_columns_share_one_grammar():
    found = parse(".", rupees=["₹12,34,567", "9"], loss=["(3)", "50%"], mass=["7 kg", "8.5 kg"])
    assert found == {"rupees": [1234567, 9], "loss": [-3, 0.5], "mass": [7, 8.5]}
    assert parse(".", mass=["7 kg", "8 lb"]) == {}
