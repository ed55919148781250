import re
from dataclasses import replace

import numpy as np
import pytest
import torch

from gcnpipe.core.errors import UserError
from gcnpipe.nn.batch import Batch
from gcnpipe.training.fit import fit
from gcnpipe.training.loaders.neighbours import NeighbourLoader
from gcnpipe.training.memory_plan import make_plan
from gcnpipe.training.sampling import SampledAdjacency


@pytest.mark.parametrize("direction", [0, 1])
def test_sampled_rows_are_short_and_average_to_the_true_ones(make_problem, direction):
    graph, nodes = make_problem(directed=True, weighted=True).inputs.adjacency, np.arange(220, 240)
    sampled = SampledAdjacency(graph.matrix, graph.degrees, graph.form, 1, np.random.default_rng(0))
    draws = [sampled.rows(nodes, direction) for _ in range(1500)]
    exact = graph.rows(nodes, direction)
    assert max(np.diff(draw.indptr).max() for draw in draws) == 3 < np.diff(exact.indptr).max()
    np.testing.assert_allclose(sum(draws).toarray() / len(draws), exact.toarray(), atol=0.04)


def test_the_budget_decides_between_the_whole_graph_and_samples(make_job):
    options = {"size": 30_000, "batch_size": 16, "fanout": 1}
    assert not make_plan(make_job(**options)).sampled
    assert make_plan(make_job(memory_gb=0.03, **options)).sampled


@pytest.mark.parametrize(
    ("options", "setting"),
    [
        ({"model": {"hidden": 16384, "layers": 8}}, "model.hidden"),
        ({"size": 30_000, "memory_gb": 0.02, "model": {"kind": "appnp"}}, "train.fanout"),
    ],
)
def test_a_job_that_cannot_fit_is_refused_with_the_setting_to_change(make_job, options, setting):
    with pytest.raises(UserError, match=f"train.memory_gb.*{setting}"):
        fit(make_job(**options))


FIXED = {"input_dropout": 0, "node_dropout": 0}


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize(("layers", "fanout"), [(1, 1), (2, 6), (2, 10**9)])  # 6 becomes 48
def test_a_first_hop_worked_out_beforehand_is_exact(make_job, directed, layers, fanout):
    model = FIXED | {"layers": layers, "skip": 0.5}
    job = make_job(sparse=False, model=model, directed=directed, sampling="always", fanout=fanout)
    assert make_plan(job).exact_first_hop
    network, whole = (
        job.new_model(0),
        Batch.around(job.problem.inputs, job.problem.validation.nodes, layers),
    )
    torch.testing.assert_close(network(NeighbourLoader(job, True).validation.batch), network(whole))
    sampled = network(NeighbourLoader(job, False).validation.batch)
    assert torch.allclose(sampled, network(whole), atol=1e-5) == (fanout > 6)


@pytest.mark.parametrize(
    "options",
    [
        {"sparse": True},
        {"model": FIXED | {"input_dropout": 0.1}},
        {"model": FIXED | {"kind": "sage"}},
        {"model": FIXED | {"residual": True}},
    ],
)
def test_the_first_hop_is_sampled_where_it_is_no_fixed_dense_product(make_job, options):
    job = make_job(sampling="always", **{"sparse": False, "model": FIXED} | options)
    assert not make_plan(job).exact_first_hop


def test_the_first_hop_is_sampled_where_its_product_would_not_fit(make_job):
    options = {"size": 30_000, "sparse": False, "model": FIXED | {"hidden": 1}, "fanout": 1}
    job = make_job(sampling="always", batch_size=16, **options)
    job = replace(job, problem=replace(job.problem, validation=job.problem.train))
    plans = (
        make_plan(replace(job, params=job.params.replace(memory_gb=gb))) for gb in (4e-3, 2e-3)
    )
    assert [plan.exact_first_hop for plan in plans] == [True, False]


def test_a_refusal_names_only_what_helps(make_job):
    job = make_job(size=30_000, memory_gb=0.02, batch_size=16)
    with pytest.raises(UserError, match=r"lower train.fanout, model.hidden or model.layers") as no:
        make_plan(job)
    enough = 1.05 * float(re.search(r"about (\S+) GB", str(no.value))[1])
    assert not make_plan(replace(job, params=job.params.replace(memory_gb=enough))).sampled
