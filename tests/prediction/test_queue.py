import csv

import numpy as np
import pyarrow as pa
import pytest
from msgspec.structs import replace

from gcnpipe.data.predictions import Predictions
from gcnpipe.prediction.output import write_predictions
from gcnpipe.prediction.queue import queue_table
from gcnpipe.tasks.classes.target import Classes
from gcnpipe.tasks.multilabel.target import MultiLabel
from gcnpipe.tasks.quantity.target import Quantity

TWO = Classes(names=["honest", "=fraud"])


def queue_of(target, scores, nodes):
    return queue_table(pa.array(nodes.astype(str)), target, target.answer(scores, nodes))


@pytest.mark.parametrize("several", [False, True])
def test_the_queue_finds_what_it_expects(simulate, simulate_labels, calibrated, several):
    if several:
        target, (scores, split) = MultiLabel(names=[*"abc"]), simulate_labels(20_000)
    else:
        target, (scores, split) = TWO, simulate(20_000, (0.95, 0.05), skill=1.5)
    target, test = calibrated(target, scores, split, precision=0.8), split["test"]
    queue = queue_of(target, scores, test.nodes).to_pandas()
    truth = (test.targets[:, 2] if several else test.targets)[queue.id.astype(int) - test.nodes[0]]
    assert queue["rank"].tolist() == list(range(1, len(test) + 1))
    assert queue.probability.is_monotonic_decreasing and queue.flagged.is_monotonic_decreasing
    assert (
        queue.flagged.sum()
        == target.has(target.answer(scores, test.nodes).predicted, target.queue.output).sum()
        > 0
    )
    for k in 300, 1000:
        assert queue.expected_precision[k - 1] == pytest.approx(truth[:k].mean(), rel=0.1)


def test_nodes_with_the_same_probability_follow_the_models_own_score(simulate, calibrated):
    target = calibrated(TWO, *simulate(shares=(0.9, 0.1)))
    sure = Predictions.of_one_run(np.float32([[0, 40], [0, 60], [0, -50], [0, 50], [0, -40]]))
    queue = queue_of(target, sure, np.arange(5))
    assert len(queue["probability"].unique()) == 2
    assert queue["id"].to_pylist() == ["1", "3", "0", "4", "2"]


def test_numbers_run_from_the_highest_down(simulate_numbers, calibrated):
    scores, split = simulate_numbers()
    queue = queue_of(calibrated(Quantity(), scores, split), scores, np.arange(50))
    assert queue.column_names == ["rank", "id", "predicted", "lower", "upper"]
    assert queue["id"][0].as_py() == str(scores.outputs[0, :50].argmax())
    assert (np.diff(queue["predicted"]) <= 0).all()


def test_a_model_from_before_queues_has_one(simulate, calibrated):
    scores, split = simulate(shares=(0.9, 0.1))
    target, nodes = calibrated(TWO, scores, split), np.arange(500)
    assert queue_of(replace(target, queue=None), scores, nodes) == queue_of(target, scores, nodes)


@pytest.mark.parametrize("ids", [["=1+1", "-7"], []])
def test_the_file_keeps_text_as_text(simulate, calibrated, tmp_path, ids):
    scores, split = simulate(shares=(0.9, 0.1))
    target = calibrated(TWO, scores, split)
    table = queue_table(pa.array(ids, pa.string()), target, target.answer(scores)[: len(ids)])
    write_predictions(tmp_path / "queue.csv", [table])
    header, *rows = csv.reader((tmp_path / "queue.csv").read_text().splitlines())
    assert header == ["rank", "id", "probability", "flagged", "expected_precision", "class"]
    assert {row[1] for row in rows} == ({"'=1+1", "-7"} if ids else set())
    assert all(row[3] in ("true", "false") and row[5] == "'=fraud" for row in rows)
