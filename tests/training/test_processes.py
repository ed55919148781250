"""The train stage in real processes: two ranks of one job, and jobs that are killed."""

import json
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

from gcnpipe.core import layout
from gcnpipe.training.ensemble import fit
from gcnpipe.training.summary import summarize

ENVIRONMENT = {"PYTHONPATH": str(Path(__file__).parents[2]), "GLOO_SOCKET_IFNAME": "lo"}
STAGE = [sys.executable, "-m", "stages.train"]
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="names Linux's loopback interface")


def lay_out(task, root):
    task.inputs.save(root / layout.NORMALIZED)
    task.train.save(root / layout.SPLIT, "train")
    task.validation.save(root / layout.SPLIT, "validation")
    (root / layout.PREPARED).mkdir()
    (root / layout.PREPARED / "classes.json").write_text(json.dumps(task.classes))
    sections = {"model": task.model.as_dict(), "train": task.params.as_dict()}
    (root / layout.PARAMS).write_text(json.dumps(sections))


def await_checkpoint(root):
    deadline = time.monotonic() + 90
    while not any((root / layout.CHECKPOINTS).glob("[0-9a-f]*.safetensors")):
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.fixture
def port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return str(server.getsockname()[1])


def test_two_ranks_under_torchrun_match_one(make_task, tmp_path, port):
    task = make_task(size=3000, sampling="always", steps=2, batch_size=16, model={"norm": "batch"})
    lay_out(task, tmp_path)
    where = ["--master-addr", "127.0.0.1", "--master-port", port]
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node", "2", *where]
    command = [*torchrun, "-m", "stages.train"]
    subprocess.run(command, cwd=tmp_path, env=os.environ | ENVIRONMENT, check=True, timeout=120)
    two, one = json.loads((tmp_path / layout.TRAIN_METRICS).read_text()), summarize(fit(task))
    assert (two["sampled"], two["ranks"]) == (True, 2)
    assert two["validation"]["accuracy"] > 0.7
    assert two["validation"]["accuracy"] == pytest.approx(one["validation"]["accuracy"], abs=0.06)


def test_a_rank_that_dies_ends_the_job_with_one_error(make_task, tmp_path, port):
    lay_out(make_task(epochs=10**6, patience=0, steps=1, checkpoint_seconds=0), tmp_path)
    job = os.environ | ENVIRONMENT | {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": port}
    options = {"cwd": tmp_path, "stderr": subprocess.PIPE, "text": True}
    leader, other = (
        subprocess.Popen(STAGE, env=job | {"WORLD_SIZE": "2", "RANK": rank}, **options)
        for rank in "01"
    )
    try:
        await_checkpoint(tmp_path)
        other.kill()
        message = leader.communicate(timeout=60)[1]
    finally:
        leader.kill()
        other.kill()
    assert leader.returncode == 1
    assert "error: rank 0 lost another rank" in message
    assert "Traceback" not in message
    assert not (tmp_path / layout.MODEL).exists()


@pytest.mark.parametrize("runs", [1, 2])
def test_a_killed_stage_goes_on_to_the_same_bytes(make_task, tmp_path, runs):
    task = make_task(epochs=1500, patience=0, runs=runs, checkpoint_seconds=0.05)
    lay_out(task, tmp_path)
    options = {"cwd": tmp_path, "env": os.environ | ENVIRONMENT}
    with subprocess.Popen(STAGE, **options) as stage:
        try:
            await_checkpoint(tmp_path)
        finally:
            stage.kill()
    assert not (tmp_path / layout.MODEL).exists()
    progress = subprocess.run(STAGE, check=True, capture_output=True, text=True, **options).stderr
    assert "resumes after epoch" in progress
    fit(task).ensemble.save(tmp_path / "unbroken")
    assert (tmp_path / layout.MODEL).read_bytes() == (tmp_path / "unbroken").read_bytes()
    assert not (tmp_path / layout.CHECKPOINTS).exists()
