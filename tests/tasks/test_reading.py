import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp

from gcnpipe import Graph, UserError
from gcnpipe.tasks.task import read_labels

RNG = np.random.default_rng(0)


def labelled(labels, **options):
    no_edges = sp.csr_array((len(labels), len(labels)))
    return read_labels(Graph.from_matrices(no_edges, labels=labels, **options))


@pytest.mark.parametrize(
    "marker", ["Unknown", "NA", "n/a", "NULL", "?", "-", "\\N", "TBD", "-1", "(blank)", "undefined"]
)
def test_a_marker_is_no_class_and_is_said_and_recorded(marker):
    found = labelled(["churned", marker, "stayed", marker])
    assert "taken to mean unlabelled (2 nodes)" in found.warnings[0]
    assert (found.examples.nodes.tolist(), found.params.unlabelled) == ([0, 2], [marker])


@pytest.mark.parametrize(
    "labels",
    [
        ["-1", "0", "1"],
        ["999", "1", "2", "3"],
        ["None", "mild", "severe"],
        ["NA", "EU", "APAC"],
        ["NA", "Africa", "Oceania"],
        ["?!", "yes", "no"],
        ["7", "0", "1"],
        ["inconnu", "Y", "N"],
        ["Na", "Cl", "Fe"],
        ["-", "+", "0"],
    ],
)
def test_a_marker_that_may_be_a_class_is_a_question(labels):
    with pytest.raises(UserError, match=r"--unlabelled=.* or --class="):
        labelled(labels)
    assert labelled(labels, classes=labels[0]).target.names == sorted(labels)
    assert labelled(labels, unlabelled=labels[0]).target.names == sorted(labels[1:])


@pytest.mark.parametrize(
    ("labels", "classes", "numbers"),
    [
        (["T", "t", "F", "f", "T"], ["F", "T"], [1, 1, 0, 0, 1]),
        (["yes", "Y", "no", "yes", "1", "0", "no"], ["no", "yes"], [1, 1, 0, 1, 1, 0, 0]),
        (["at risk", "At\xa0Risk", "safe", "at risk"], ["at risk", "safe"], [0, 0, 1, 0]),
        (["Low-Fat", "low fat", "low fat", "raw"], ["low fat", "raw"], [0, 0, 0, 1]),
        (["0", "1", "2"], ["0", "1", "2"], [0, 1, 2]),
        (["2", "2.0", "3"], ["2", "3"], [0, 0, 1]),
        (["T", "F", "N"], ["F", "N", "T"], [2, 0, 1]),
        (["A", "A+", "B", "B+"], ["A", "A+", "B", "B+"], [0, 1, 2, 3]),
    ],
)
def test_one_class_may_be_spelt_in_several_ways(labels, classes, numbers):
    found = labelled(labels)
    assert (found.target.names, found.examples.targets.tolist()) == (classes, numbers)


def test_the_case_of_a_lone_letter_is_a_question():
    with pytest.raises(UserError, match="both 'G' and 'g'"):
        labelled(list("Ggc"))
    assert labelled(list("Ggc"), classes=["g"]).target.names == ["c", "g"]
    assert labelled(list("Ggc"), classes=["g", "G"]).target.names == ["G", "c", "g"]


@pytest.mark.parametrize(
    ("labels", "task"),
    [
        (["jazz", "folk", "jazz; folk", "rock;folk", "rock"] * 9, "multilabel"),
        (["['a']", "['a', 'b']", "['b']"] * 9, "multilabel"),
        (["jazz folk", "folk jazz", "rock jazz"] * 9, "multilabel"),
        (RNG.integers(0, 101, 500), "regression"),
        (RNG.integers(18, 65, 500), "regression"),
        (RNG.poisson(6, 2000), "regression"),
        (RNG.integers(0, 30, 500) / 2, "regression"),
    ],
)
def test_another_task_is_recognised_unless_the_user_insists(labels, task):
    assert labelled(labels).params.task == task
    assert len(labelled(labels, task="classification").target.names) == len(set(labels))


@pytest.mark.parametrize("shares", [np.ones(40), RNG.lognormal(size=40) + 0.3])
def test_class_numbers_need_no_option(shares):
    assert len(labelled(RNG.choice(40, 2000, p=shares / shares.sum())).target.names) == 40


@pytest.mark.parametrize(("classes", "nodes"), [(40, 400), (47, 600), (47, 20_000)])
def test_even_classes_need_no_option(classes, nodes):
    assert labelled(RNG.integers(0, classes, nodes)).params.task == "classification"


def test_classes_of_two_words_are_not_several_labels():
    labels = [f"{a} {b}" for a in ("red", "white", "rosé") for b in ("dry", "sweet", "sparkling")]
    assert labelled(labels * 5).params.task == "classification"


@pytest.mark.parametrize(
    "labels",
    [
        RNG.integers(301, 315, 500),
        RNG.choice(RNG.choice(np.arange(100, 999), 16, replace=False), 500),
        np.repeat(np.arange(20), [190, *range(200, 10, -10)]),
        RNG.integers(0, 101, 5000),
    ],
    ids=["from 301", "codes", "numbered by size", "a score or a hundred classes"],
)
def test_numbers_that_read_both_ways_are_a_question(labels):
    with pytest.raises(UserError, match="--task classification or --task regression"):
        labelled(labels)


@pytest.mark.parametrize(
    ("values", "kind"), [([3, 8], "int64"), ([True, False], "bool"), (["3", "8"], "string")]
)
def test_labels_beside_a_marker_keep_their_type(values, kind):
    labels = pd.Series([*values, "unknown", None], dtype=object)
    framed = Graph.from_frames(pd.DataFrame({"label": labels}))
    assert read_labels(framed).label_type == labelled(labels).label_type == kind
