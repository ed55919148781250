import numpy as np
import pytest

from gcnpipe import Graph, UserError

RNG = np.random.default_rng(0)


def labelled(labels, **options):
    return Graph.from_matrices(np.eye(len(labels)), labels=labels, **options)


@pytest.mark.parametrize("marker", ["Unknown", "NA", "n/a", "NULL", "?", "-", "\\N", "TBD"])
def test_a_marker_is_no_class_and_is_said_and_recorded(marker):
    with pytest.warns(UserWarning, match=r"taken to mean unlabelled \(2 nodes\)"):
        graph = labelled(["churned", marker, "stayed", marker])
    assert (graph.labels.tolist(), graph.params.unlabelled) == ([0, -1, 1, -1], [marker])


@pytest.mark.parametrize(
    "labels",
    [
        ["-1", "0", "1"],
        ["999", "1", "2", "3"],
        ["None", "mild", "severe"],
        ["NA", "EU", "APAC"],
        ["Na", "Cl", "Fe"],
        ["-", "+", "0"],
    ],
)
def test_a_marker_that_may_be_a_class_is_a_question(labels):
    with pytest.raises(UserError, match=r"--unlabelled=.* or --class="):
        labelled(labels)
    assert labelled(labels, classes=labels[0]).classes == sorted(labels)
    assert labelled(labels, unlabelled=labels[0]).classes == sorted(labels[1:])


@pytest.mark.parametrize(
    ("labels", "classes", "numbers"),
    [
        (["T", "t", "F", "f", "T"], ["F", "T"], [1, 1, 0, 0, 1]),
        (["yes", "Y", "no", "yes", "1", "0", "no"], ["no", "yes"], [1, 1, 0, 1, 1, 0, 0]),
        (["at risk", "At\xa0Risk", "safe", "at risk"], ["at risk", "safe"], [0, 0, 1, 0]),
        (["2", "2.0", "3"], ["2", "3"], [0, 0, 1]),
        (["T", "F", "N"], ["F", "N", "T"], [2, 0, 1]),
        (["A", "A+", "B", "B+"], ["A", "A+", "B", "B+"], [0, 1, 2, 3]),
    ],
)
def test_one_class_may_be_spelt_in_several_ways(labels, classes, numbers):
    graph = labelled(labels)
    assert (graph.classes, graph.labels.tolist()) == (classes, numbers)


def test_the_case_of_a_lone_letter_is_a_question():
    with pytest.raises(UserError, match="both 'G' and 'g'"):
        labelled(list("Ggc"))
    assert labelled(list("Ggc"), classes=["g"]).classes == ["c", "g"]
    assert labelled(list("Ggc"), classes=["g", "G"]).classes == ["G", "c", "g"]


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        (["jazz", "folk", "jazz; folk", "rock;folk", "rock"] * 9, "multi-label"),
        (["['a']", "['a', 'b']", "['b']"] * 9, "multi-label"),
        (RNG.integers(18, 65, 500), "regression"),
        (RNG.poisson(6, 2000), "regression"),
        (RNG.integers(0, 30, 500) / 2, "regression"),
    ],
)
def test_another_task_is_refused_unless_the_user_insists(labels, cause):
    with pytest.raises(UserError, match=f"{cause}.*--task classification"):
        labelled(labels)
    assert len(labelled(labels, task="classification").classes) == len(set(labels))


@pytest.mark.parametrize("shares", [np.ones(40), RNG.lognormal(size=40) + 0.3])
def test_class_numbers_need_no_option(shares):
    assert len(labelled(RNG.choice(40, 2000, p=shares / shares.sum())).classes) == 40
