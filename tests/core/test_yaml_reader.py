"""The reader against DVC's own loader: both must see the same params.yaml."""

import datetime

import pytest
import yaml
from dvc.utils.serialize import YAMLFileCorruptedError, dumps_yaml, parse_yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from gcnpipe.core.yaml_reader import read_yaml

SCALARS = """no yes on Off y N true True TRUE tRue null Null ~ none 1e-05 5e-4 1E3 1.e3 .5 -.5 +.5
1. .5e3 .5e+3 +_0 010 -010 09 0o10 0x1F 0b11 1_000 1__0 12:30 1:2:3 .inf -.Inf .nan nan inf 1e 0x
1.2.3 '010' ٣"""
pieces = st.lists(st.sampled_from([*"0189+-.e_:", "0x", "0o", "inf"]), min_size=1, max_size=5)


def assert_same(text):
    # By repr, so that 1, 1.0 and True differ, and NaN equals itself.
    assert repr(read_yaml(text.encode())) == repr(parse_yaml(text, "params.yaml"))


@pytest.mark.parametrize("scalar", SCALARS.split())
def test_a_scalar_has_dvcs_value_and_type(scalar):
    assert_same(f"key: {scalar}\n{scalar}:\n- {scalar}\n")


@settings(max_examples=200)
@given(pieces.map("".join))
def test_so_has_whatever_resembles_a_number(scalar):
    try:
        parse_yaml(f"key: {scalar}", "params.yaml")
    except YAMLFileCorruptedError, ValueError:
        return  # DVC stops before any stage runs
    assert_same(f"key: {scalar}")


@given(
    st.dictionaries(
        st.sampled_from(SCALARS.split()),
        st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(SCALARS.split()),
    )
)
def test_what_dvc_writes_comes_back(params):
    assert repr(read_yaml(dumps_yaml(params).encode())) == repr(params)


def test_a_date_stays_as_it_was_typed():
    assert parse_yaml("day: 2031-05-06", "params.yaml") == {"day": datetime.date(2031, 5, 6)}
    assert read_yaml(b"day: 2031-05-06") == {"day": "2031-05-06"}


def test_a_key_may_override_a_merged_one():
    text = "a: &a {x: 1}\ndeep: {b: &b {<<: *a, x: 2}}\nc: {<<: *b, 1: one, '1': text}\n"
    assert read_yaml(text.encode()) == parse_yaml(text, "params.yaml")


@pytest.mark.parametrize("text", ["a: 1\na: 2", "a: {b: 1, 'b': 2}", "a: !!python/name:os.getcwd"])
def test_duplicate_keys_and_code_are_refused_by_both(text):
    with pytest.raises(YAMLFileCorruptedError):
        parse_yaml(text, "params.yaml")
    with pytest.raises(yaml.YAMLError):
        read_yaml(text.encode())
