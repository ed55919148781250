"""Labels that are numbers, or several to a node, as people save them."""

import numpy as np
import pandas as pd
import pytest

from gcnpipe import Graph, UserError
from gcnpipe.data.params import PrepareParams
from gcnpipe.inputs.read import read_graph
from gcnpipe.tasks.task import read_labels

AMOUNTS = np.random.default_rng(0).uniform(-2000, 3000, 60).round(2)
LISTS = [["ash"], ["elm", "red oak"], ["ash", "elm"], ["red oak"], ["elm"]] * 4
NAMES = ["ash", "elm", "red oak"]
MATRIX = np.array([[name in items for name in NAMES] for items in LISTS])


@pytest.fixture
def read(tmp_path):
    """The labels of a table with these columns, once it is saved."""

    def read(columns, form=",", **options):
        nodes = pd.DataFrame(columns).rename("n{}".format).reset_index(names="id")
        files = {"nodes": tmp_path / "nodes", "edges": tmp_path / "edges"}
        files["edges"].write_text("from,to\nn0,n1\n")
        if form == "frame":
            return read_labels(Graph.from_frames(nodes, **options))
        if form == "parquet":
            nodes.to_parquet(files["nodes"])
        else:
            nodes.to_csv(files["nodes"], sep=form, index=False)
        return read_labels(read_graph(files, PrepareParams.parse(options)))

    return read


@pytest.mark.parametrize("scale", [1e-12, 1, 1e15])
@pytest.mark.parametrize("form", [",", "parquet", "frame"])
def test_numbers_of_any_scale(read, scale, form):
    found = read({"label": AMOUNTS * scale}, form)
    assert found.params.task == "regression"
    np.testing.assert_allclose(found.examples.targets, AMOUNTS * scale)


@pytest.mark.parametrize(
    ("write", "form"),
    [
        ("${:,.2f}".format, ","),
        ("{:.2f} CHF".format, ","),
        ("{} %".format, ","),
        (lambda n: f"({-n})" if n < 0 else str(n), ","),
        (lambda n: str(n).replace(".", ","), ";"),
        (lambda n: f"{n:_.2f} €".replace(".", ",").replace("_", "."), ";"),
        (lambda n: str(n).replace(".", ","), ","),
    ],
)
def test_numbers_as_people_type_them(read, write, form):
    found = read({"label": [*map(write, AMOUNTS), "n/a", "", "TBD"]}, form)
    assert found.examples.targets.tolist() == AMOUNTS.tolist()
    assert found.params.unlabelled == ["n/a", "TBD"]


@pytest.mark.parametrize(
    ("values", "sentinel"), [(abs(AMOUNTS), "-1"), (AMOUNTS / 100, "-999"), (AMOUNTS, "99999")]
)
def test_a_sentinel_is_a_question(read, values, sentinel):
    columns = {"label": [*(f"{n:.2f}".replace(".", ",") for n in values), sentinel, sentinel]}
    with pytest.raises(UserError, match=f"--unlabelled={sentinel}"):
        read(columns, ";")
    assert len(read(columns, ";", unlabelled=[sentinel]).examples) == 60
    assert read(columns, ";", classes=[sentinel]).examples.targets[-1] == float(sentinel)


def test_a_word_among_numbers_is_named(read):
    with pytest.raises(UserError, match="'soon', not a number"):
        read({"label": [*AMOUNTS, "soon"]})


@pytest.mark.parametrize(
    ("write", "form"),
    [
        ("|".join, ","),
        (", ".join, ","),
        (";".join, ","),
        (repr, ","),
        (list, "parquet"),
        (list, "frame"),
    ],
)
def test_lists_of_labels(read, write, form):
    found = read({"label": [*map(write, LISTS), None]}, form)
    assert (found.params.task, found.target.names) == ("multilabel", NAMES)
    assert np.array_equal(found.examples.targets, MATRIX)


@pytest.mark.parametrize(("write", "form"), [(repr, ","), (list, "parquet"), (list, "frame")])
def test_an_empty_list_says_that_no_label_holds(read, write, form):
    found = read({"label": [write(["a, b"]), write([]), None, write(["c"])]}, form)
    assert (found.target.names, found.examples.nodes.tolist()) == (["a, b", "c"], [0, 1, 3])
    assert found.examples.targets.tolist() == [[1, 0], [0, 0], [0, 1]]


@pytest.mark.parametrize("mark", ["|", ",", ", ", " "])
def test_lists_of_numbers_are_no_quantity(read, mark):
    lists = [[n for n in range(5) if bits >> n & 1] for bits in range(1, 32)]
    found = read({"label": [mark.join(map(str, items)) for items in lists]})
    assert (found.params.task, found.target.names) == ("multilabel", list("01234"))


@pytest.mark.parametrize("label", [NAMES, "ash,elm,red oak"])
@pytest.mark.parametrize("words", [(1, 0), ("yes", "no"), (True, False)])
def test_a_column_for_each_label(read, label, words):
    columns = dict(zip(NAMES, np.where(MATRIX, *words).T, strict=True))
    assert np.array_equal(read(columns, label=label).examples.targets, MATRIX)
    assert read(columns, label="ash").params.task == "classification"


def test_a_matrix_of_labels():
    found = read_labels(Graph.from_matrices(np.eye(len(MATRIX)), labels=MATRIX.astype(int)))
    assert (found.params.task, found.target.names) == ("multilabel", list("012"))
    assert np.array_equal(found.examples.targets, MATRIX)
