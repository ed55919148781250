import os
import sys
from types import SimpleNamespace

import joblib
import numpy as np
import psutil
import pytest
import torch

from gcnpipe.training import machine
from gcnpipe.training.machine import flushing_denormals, threaded, usable_cores
from gcnpipe.training.memory_plan import make_plan
from gcnpipe.training.workers import forked_map

DENORMALS = torch.from_numpy(np.ones(2**18, np.int32).view(np.float32))  # enough for 4 threads


def share_flushed():
    return np.mean((DENORMALS * 2).numpy().view(np.int32) == 0)


@pytest.mark.parametrize("host_flushes", [False, True])
@pytest.mark.parametrize("host_threads", [1, 2, 4])
def test_flush_to_zero_holds_in_every_thread_and_only_while_training(host_threads, host_flushes):
    if not torch.set_flush_denormal(False):
        pytest.skip("needs a CPU that can flush denormals")
    with threaded(host_threads):
        assert share_flushed() == 0  # the host's own workers are running now
        torch.set_flush_denormal(host_flushes)
        try:
            with threaded(4), flushing_denormals():
                assert share_flushed() == 1
            assert torch.get_num_threads() == host_threads
            with threaded(4):
                assert share_flushed() == host_flushes
        finally:
            with threaded(4):
                machine._set_flush_to_zero(False)


@pytest.mark.parametrize(("chosen", "cores"), [(None, 3), ("12", 12)])
def test_threads_keep_to_the_quota_unless_the_user_chose(make_job, monkeypatch, chosen, cores):
    monkeypatch.setattr(joblib, "cpu_count", lambda: 3)
    monkeypatch.setattr(torch, "get_num_threads", lambda: 12)
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    if chosen:
        monkeypatch.setenv("OMP_NUM_THREADS", chosen)
    plan = make_plan(make_job(size=3000, runs=20, model={"hidden": 512}))
    assert plan.workers * plan.threads == cores


@pytest.mark.parametrize(
    ("started_with", "ranks", "cores"), [({}, 3, 4), ({}, 16, 1), ({"OMP_NUM_THREADS": "1"}, 3, 1)]
)
def test_ranks_share_the_cores_unless_the_user_chose(monkeypatch, started_with, ranks, cores):
    monkeypatch.setattr(joblib, "cpu_count", lambda only_physical_cores: 12)
    monkeypatch.setattr(psutil, "Process", lambda _: SimpleNamespace(environ=lambda: started_with))
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    monkeypatch.setenv("TORCHELASTIC_RUN_ID", "job")
    monkeypatch.setenv("LOCAL_WORLD_SIZE", str(ranks))
    with threaded(1):
        assert usable_cores() == cores


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")
def test_a_worker_that_starts_after_its_parent_died_does_no_work(monkeypatch, tmp_path):
    monkeypatch.setattr(os, "getppid", lambda: -1)
    with pytest.raises(ValueError, match="killed"):
        list(forked_map(lambda _: (tmp_path / "worked").touch(), 1, 1))
    assert not (tmp_path / "worked").exists()
