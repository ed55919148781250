from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest
import scipy.sparse as sp

from gcnpipe.data.graph import Graph, LabelColumns
from gcnpipe.data.normalize import NormalizeParams
from gcnpipe.data.params import PrepareParams
from gcnpipe.project.findings import findings
from gcnpipe.steps import choose, prepare
from gcnpipe.tasks.splits import SplitParams
from gcnpipe.training.params import TrainParams


def label_column(numbers):
    return LabelColumns(pa.table({"label": numbers}), "the nodes")


def with_classes(*sizes, **changes):
    labels = np.arange(len(sizes), dtype=np.int32).repeat(sizes)
    ids = pa.array(map(str, range(len(labels))))
    age = pa.table({"age": np.random.default_rng(0).normal(40, 9, len(labels))})
    graph = Graph(ids, np.array([[0, 1], [1, 0]], np.int32), label_column(labels), columns=age)
    return replace(graph, **changes)


def chosen(graph):
    choices = choose(graph)
    split = {"strategy": choices.split_params.strategy}
    return {
        "prepare": choices.prepared.params.as_dict(),
        "split": split,
        **choices.settings.as_dict(),
    }


@pytest.mark.parametrize(
    ("sizes", "weights", "select"),
    [
        ((500, 500), "none", "accuracy"),
        ((50, 30, 20, 1), "none", "loss"),
        ((800, 200), "none", "roc_auc"),
        ((4000, 10), "balanced", "balanced_accuracy"),
        ((900, 900, 10), "balanced", "balanced_accuracy"),
    ],
)
def test_training_suits_the_classes(sizes, weights, select):
    params = chosen(with_classes(*sizes))
    assert (params["train"]["class_weights"], params["train"]["select"]) == (weights, select)
    for schema in (PrepareParams, NormalizeParams, SplitParams, TrainParams):
        schema.parse(params[schema.section])


def test_only_a_bag_of_words_has_its_rows_scaled():
    bag = with_classes(10, 10, features=sp.eye_array(20, dtype=np.float32, format="csr"))
    assert chosen(bag)["normalize"]["features"] == "none"
    assert chosen(replace(bag, columns=None))["normalize"]["features"] == "unit"


@pytest.mark.parametrize(("parts", "strategy"), [(3, "given"), (2, "fractions")])
def test_the_datas_own_split_is_used_if_it_has_test_labels(parts, strategy):
    graph = with_classes(30, 30, parts=np.arange(60)[None] % parts)
    assert chosen(graph)["split"] == {"strategy": strategy}


def test_a_restating_column_is_ignored_and_reported():
    graph = with_classes(30, 30)
    graph = replace(graph, columns=graph.columns.append_column("outcome", [np.repeat([5, 6], 30)]))
    choices = choose(graph)
    assert choices.prepared.params.columns == {"age": "number", "outcome": "ignore"}
    assert "Columns left out, as they restate the label: outcome" in findings(choices)
    assert prepare(replace(graph, params=choices.prepared.params)).encoders.names == ["age"]


def test_no_choice_reads_a_test_label():
    parts = np.where(np.arange(2000) % 20 < 2, np.arange(2000) % 20, 2)[None]
    graph = with_classes(1000, 1000, parts=parts)
    labels = np.repeat([0, 1], 1000)
    graph = replace(graph, columns=graph.columns.append_column("outcome", [labels]))
    skewed = replace(graph, label_columns=label_column(np.where(parts[0] == 2, 0, labels)))
    assert chosen(skewed) == chosen(graph)
