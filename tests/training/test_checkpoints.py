from dataclasses import replace

import pytest

from gcnpipe.training.fit import fit


def interrupt(task, folder, after):
    def watch(run):
        if len(run.history) == after:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fit(task, folder, watch=watch)


def finish(task, folder, tmp_path):
    """The model's bytes, the curves, and the first epoch that was really run."""
    seen = []
    trained = fit(task, folder, watch=lambda run: seen.append(len(run.history)))
    trained.ensemble.save(tmp_path / "model")
    return (tmp_path / "model").read_bytes(), trained.curves, seen[0]


@pytest.mark.parametrize("sampling", ["auto", "always"])
def test_an_interrupted_run_resumes_to_the_same_bytes(make_task, tmp_path, sampling):
    options = {"checkpoint_seconds": 0, "sampling": sampling, "steps": 2, "batch_size": 8}
    task = make_task(model={"norm": "batch"}, epochs=12, **options)
    model, curves, _ = finish(task, None, tmp_path)
    interrupt(task, tmp_path / "kept", after=7)
    assert finish(task, tmp_path / "kept", tmp_path) == (model, curves, 8)


def test_a_checkpoint_of_other_inputs_is_never_used(make_task, tmp_path):
    task = make_task(epochs=6, checkpoint_seconds=0)
    interrupt(task, tmp_path / "kept", after=3)
    others = [
        replace(task, inputs=replace(task.inputs, features=task.inputs.features * 2)),
        replace(task, inputs=make_task(seed=1).inputs),
        replace(task, train=replace(task.train, labels=task.train.targets[::-1])),
        replace(task, params=task.params.replace(lr=0.02)),
        replace(task, model=task.model.replace(dropout=0.1)),
    ]
    assert [finish(other, tmp_path / "kept", tmp_path)[2] for other in others] == [1] * 5
