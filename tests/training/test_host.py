"""A fit in Python leaves its process as it found it, and gives what a stage's fit gives."""

import os
import random
import subprocess
import sys
import threading

import numpy as np
import pytest
import torch

from gcnpipe.training import fit as fitting
from gcnpipe.training import memory_plan
from gcnpipe.training.fit import fit
from gcnpipe.training.machine import threaded


@pytest.fixture
def two_cores(monkeypatch):
    monkeypatch.setattr(memory_plan, "usable_cores", lambda: 2)


def state():
    seeds = torch.get_rng_state().tolist(), np.random.get_state()[1].tolist(), random.getstate()
    modes = torch.is_grad_enabled(), torch.are_deterministic_algorithms_enabled()
    flushes = sys.float_info.min / 2 == 0
    return (
        dict(os.environ),
        seeds,
        modes,
        flushes,
        torch.get_num_threads(),
        threading.active_count(),
    )


@pytest.mark.parametrize("hidden", [8, 2048], ids=["one by one", "in threads"])
def test_a_fit_changes_no_setting_and_never_forks(make_job, monkeypatch, two_cores, hidden):
    monkeypatch.setattr(os, "fork", lambda: pytest.fail("it forked"))
    monkeypatch.setattr(fitting, "reusing_memory", lambda _: pytest.fail("it set the allocator"))
    job = make_job(size=1500, model={"hidden": hidden}, runs=2, epochs=2)
    with threaded(3), torch.no_grad():
        before = state()
        assert len(fit(job).predictions) == 1500
        assert state() == before


def test_importing_the_library_sets_no_variable():
    program = """
import os, sklearn, torch  # scikit-learn, which LightGBM imports, sets some of its own
before = dict(os.environ)
import gcnpipe.models.baselines
assert os.environ == before, os.environ.keys() - before.keys()
"""
    bare = {name: os.environ[name] for name in ("PYTHONPATH", "SYSTEMROOT") if name in os.environ}
    done = subprocess.run([sys.executable, "-c", program], env=bare, capture_output=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("hidden", [8, 2048], ids=["one by one", "in threads"])
def test_forked_runs_give_the_same_bytes(make_job, two_cores, hidden):
    job = make_job(size=1500, sparse=False, model={"hidden": hidden}, runs=3, epochs=3)
    here, forked = fit(job), fit(job, own_process=True)
    assert (here.plan.workers, here.plan.small) == (2, hidden == 8)
    assert here.curves == forked.curves
    np.testing.assert_array_equal(here.predictions.outputs, forked.predictions.outputs)


def test_an_interruption_stops_the_runs_in_other_threads(make_job, two_cores):
    others = set(threading.enumerate())

    def interrupt(run):
        if run.seed == 0:
            raise KeyboardInterrupt

    job = make_job(size=1500, model={"hidden": 2048}, runs=4, epochs=10**6, patience=0)
    with pytest.raises(KeyboardInterrupt):
        fit(job, watch=interrupt)
    for thread in set(threading.enumerate()) - others:
        thread.join(120)
        assert not thread.is_alive()
