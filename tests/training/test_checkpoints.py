from dataclasses import replace

import pytest

from gcnpipe.models.gnn import GNNModel
from gcnpipe.tasks.task import TARGETS
from gcnpipe.training.fit import fit


def interrupt(job, folder, after):
    def watch(run):
        if len(run.history) == after:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fit(job, folder, watch=watch)


def finish(job, folder, tmp_path):
    """The model's bytes, the curves, and the first epoch that was really run."""
    seen = []
    model = GNNModel(job.model, job.params)
    model.fit(job.problem, checkpoints=folder, watch=lambda run: seen.append(len(run.history)))
    model.save(tmp_path / "model")
    return (tmp_path / "model").read_bytes(), model.trained.curves, seen[0]


@pytest.mark.parametrize("task", TARGETS)
@pytest.mark.parametrize("sampling", ["auto", "always"])
def test_an_interrupted_run_resumes_to_the_same_bytes(make_job, tmp_path, task, sampling):
    options = {"checkpoint_seconds": 0, "sampling": sampling, "steps": 2, "batch_size": 8}
    job = make_job(model={"norm": "batch"}, epochs=12, task=task, **options)
    model, curves, _ = finish(job, None, tmp_path)
    interrupt(job, tmp_path / "kept", after=7)
    assert finish(job, tmp_path / "kept", tmp_path) == (model, curves, 8)


def test_a_checkpoint_of_other_inputs_is_never_used(make_job, tmp_path):
    job = make_job(epochs=6, checkpoint_seconds=0)
    interrupt(job, tmp_path / "kept", after=3)
    problem, inputs, train = job.problem, job.problem.inputs, job.problem.train
    problems = [
        replace(problem, inputs=replace(inputs, features=inputs.features * 2)),
        replace(problem, inputs=make_job(directed=True).problem.inputs),
        replace(problem, train=replace(train, targets=train.targets[::-1])),
    ]
    others = [
        *(replace(job, problem=other) for other in problems),
        replace(job, params=job.params.replace(lr=0.02)),
        replace(job, model=job.model.replace(dropout=0.1)),
    ]
    assert [finish(other, tmp_path / "kept", tmp_path)[2] for other in others] == [1] * 5
