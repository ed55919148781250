import numpy as np
import pytest

from gcnpipe.core.errors import UserError
from gcnpipe.data.params import PrepareParams

RNG = np.random.default_rng(0)
LABELS = RNG.integers(0, 3, 600)
RARE = (np.arange(8000) % 400 == 0).astype(int)
NEARLY = np.r_[(LABELS[:3] + 1) % 3, LABELS[3:]]


@pytest.mark.parametrize(
    ("labels", "cells"),
    [
        (LABELS, LABELS * 10.5),
        (
            LABELS,
            np.array([["cat", "dog", "eel"], ["Cat", "DOG", "eel "]])[np.arange(600) % 2, LABELS],
        ),
        (LABELS, LABELS == 2),
        (LABELS, NEARLY),
        (RARE, ["chargeback" if n else None for n in RARE]),
        (LABELS, np.where(LABELS == 1, RNG.choice(list("ABC"), 600), "")),
        (LABELS, np.where(LABELS == 1, np.nan, RNG.random(600))),
    ],
    ids=["recoded", "renamed", "one class", "nearly", "rare", "filled for one", "blank for one"],
)
def test_a_restated_label_is_refused_with_the_remedy(prepare, graph, labels, cells):
    leaky = graph({"age": RNG.normal(size=len(labels)), "copy": cells}, labels=labels)
    with pytest.raises(UserError, match=r"'copy' merely restates.*'copy': ignore"):
        prepare(leaky, PrepareParams())
    assert prepare(leaky, PrepareParams(columns={"copy": "ignore"})).encoders.names == ["age"]


@pytest.mark.parametrize(
    ("labels", "cells"),
    [
        (LABELS, LABELS + RNG.random(600)),
        (LABELS, np.where(RNG.random(600) < 0.9, LABELS, RNG.integers(0, 3, 600))),
        (RARE, np.arange(8000) == 1),
        ([0, 0, 1, 1], [5, 5, 9, 9]),
    ],
    ids=["separable", "strong", "almost constant", "too few to tell"],
)
def test_a_merely_good_column_is_kept(prepare, graph, labels, cells):
    assert prepare(graph({"x": cells}, labels=labels), PrepareParams()).encoders.names == ["x"]


def test_only_keep_lets_a_near_copy_through(prepare, graph):
    leaky = graph({"x": NEARLY}, labels=LABELS)
    with pytest.raises(UserError, match="restates"):
        prepare(leaky, PrepareParams(columns={"x": "number"}))
    assert prepare(leaky, PrepareParams(keep=["X"])).encoders.names == ["x"]


@pytest.mark.parametrize("unset", [0.0, np.nan, None, "no"])
@pytest.mark.parametrize("share", [0.8, 0.95])
def test_a_column_set_for_most_of_one_class_is_a_question(prepare, graph, unset, share):
    rng = np.random.default_rng(1)
    after = (LABELS == 1) & (rng.random(600) < share)
    values = rng.lognormal(size=600) if isinstance(unset, float) else ["closed"] * 600
    cells = [value if is_set else unset for value, is_set in zip(values, after, strict=True)]
    leaky = graph({"refund": cells}, labels=LABELS)
    with pytest.raises(UserError, match=r"'refund' marks most nodes of one class.*--keep"):
        prepare(leaky, PrepareParams(), seen=np.arange(480))
    assert prepare(leaky, PrepareParams(keep=["refund"])).encoders.names


AFTER = (LABELS == 1) & (RNG.random(600) < 0.9)


@pytest.mark.parametrize(
    "cells",
    [
        np.where(AFTER, "void", RNG.choice(["open", "held", "due"], 600)),
        np.where(AFTER, np.nan, RNG.random(600)),
        np.where(AFTER, 0, RNG.integers(1, 500, 600)),
        np.where(RNG.random(600) < 0.9, np.array(["ash", "elm", "oak"])[LABELS], ""),
        np.char.add(RNG.choice(["a|b", "b|c"], 600), np.where(LABELS == 1, "|void", "")),
        [["a", "void"] if after else ["b"] for after in AFTER],
    ],
    ids=["one value of several", "blank", "zero", "partly filled", "item", "item of a real list"],
)
def test_a_value_that_marks_one_class_is_a_question(prepare, graph, cells):
    with pytest.raises(UserError, match=r"'stage' marks most nodes of one class.*--keep"):
        prepare(graph({"stage": cells}, labels=LABELS), seen=np.arange(480))


def test_a_value_that_a_rare_class_merely_lacks_is_no_leak(prepare, graph):
    rare = np.arange(600) % 20 == 0
    abroad = rare | (RNG.random(600) < 0.15)
    assert prepare(graph({"abroad": abroad}, labels=rare.astype(int))).encoders.names == ["abroad"]


def test_init_accepts_nothing_that_the_stage_would_refuse(prepare, graph):
    labels = (np.arange(600) % 50 == 0).astype(int)  # too few among those seen to tell
    refund = np.where(labels, RNG.random(600), 0)
    with pytest.raises(UserError, match="'refund' marks"):
        prepare(graph({"refund": refund}, labels=labels), seen=np.arange(400))
