import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch

from gcnpipe.models.gnn import Ensemble
from gcnpipe.prediction import arrivals
from gcnpipe.prediction.arrivals import Arrivals
from gcnpipe.prediction.edited import EditedAdjacency


def prepare(task):
    """The arrivals, and a function that gives logits for `count` random new nodes."""
    ensemble = Ensemble([task.new_model(seed) for seed in range(2)], task.classes, {})
    waiting = Arrivals(task.inputs, ensemble)

    def logits(count, remember=True):
        edges = np.random.default_rng(count).integers(240 + count, size=(count + 30, 2))
        edges[:count, 0] = 240 + np.arange(count)
        graph = EditedAdjacency.enlarged(task.inputs.adjacency, count, edges, None)
        return ensemble.run(waiting.batch(graph, task.inputs.features[:count], remember))

    return waiting, logits


@pytest.mark.parametrize("model", [{"layers": 1}, {"skip": 0.5}, {"layers": 3, "norm": "layer"}])
@pytest.mark.parametrize("sparse", [True, False])
@pytest.mark.parametrize("directed", [True, False])
def test_remembering_changes_no_answer(make_task, monkeypatch, model, sparse, directed):
    monkeypatch.setattr(arrivals, "_SPARE", 2)
    waiting, logits = prepare(make_task(model=model, sparse=sparse, directed=directed))
    first = logits(3)
    assert len(waiting._tables) == 2 * (1 + directed)
    np.testing.assert_allclose(first, logits(3, remember=False), atol=1e-5)
    np.testing.assert_allclose(logits(200), logits(200, remember=False), atol=1e-5)
    np.testing.assert_array_equal(logits(3), first)


def test_threads_can_share_one_model(make_task):
    _, logits = prepare(make_task())
    counts = list(range(1, 200, 3))
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(logits, counts))
    for count, found in zip(counts, together, strict=True):
        np.testing.assert_allclose(found, logits(count, remember=False), atol=1e-5)


def test_nothing_is_remembered_of_a_large_graph(make_task, monkeypatch):
    monkeypatch.setattr(arrivals, "MOST_REMEMBERED", 1000)
    waiting, logits = prepare(make_task())
    logits(3)
    assert not waiting._tables


def test_another_process_gets_no_tables_to_share(make_task):
    waiting, logits = prepare(make_task())
    logits(3)
    assert waiting._tables
    assert not pickle.loads(pickle.dumps(waiting))._tables


def test_a_first_call_in_inference_mode_spoils_no_later_one(make_task):
    _, logits = prepare(make_task())
    with torch.inference_mode():
        first = logits(3)
    np.testing.assert_array_equal(logits(3), first)
