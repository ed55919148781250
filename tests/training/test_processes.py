"""The train stage in real processes: two ranks of one job, and jobs that are killed."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from torch.distributed import TCPStore

from gcnpipe.core import layout
from gcnpipe.models.gnn import GNNModel
from gcnpipe.tasks.scores import validation_scores
from gcnpipe.tasks.task import Task
from gcnpipe.training.fit import fit

ENVIRONMENT = {"PYTHONPATH": str(Path(__file__).parents[2]), "GLOO_SOCKET_IFNAME": "lo"}
STAGE = [sys.executable, "-m", "stages.train"]
HUNG = 900  # seconds; far more than a busy machine needs
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="names Linux's loopback interface")


def lay_out(job, root):
    job.problem.inputs.save(root / layout.NORMALIZED)
    job.problem.train.save(root / layout.SPLIT, "train")
    job.problem.validation.save(root / layout.SPLIT, "validation")
    Task(job.problem.target).save(root / layout.PREPARED)
    sections = {"model": job.model.as_dict(), "train": job.params.as_dict(), "blend": {}}
    (root / layout.PARAMS).write_text(json.dumps(sections))


def killed_after(epoch):
    """The stage, killed from within at a known point, so that no test races against it."""
    program = f"""
import os, runpy, signal, stages
from gcnpipe.training.checkpoints import Checkpoints

stage, keep = os.getpid(), Checkpoints.keep

def keep_then_die(self, run):
    keep(self, run)
    if len(run.history) == {epoch}:
        os.kill(stage, signal.SIGKILL)
        signal.pause()  # a forked worker must die with it

Checkpoints.keep = keep_then_die
runpy.run_module("stages.train", run_name="__main__")
"""
    return [sys.executable, "-c", program]


def test_two_ranks_under_torchrun_match_one(make_job, tmp_path):
    job = make_job(size=3000, sampling="always", steps=2, batch_size=16, model={"norm": "batch"})
    lay_out(job, tmp_path)
    where = ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node", "2", *where]
    command = [*torchrun, "-m", "stages.train"]
    subprocess.run(command, cwd=tmp_path, env=os.environ | ENVIRONMENT, check=True, timeout=HUNG)
    two = json.loads((tmp_path / layout.TRAIN_METRICS).read_text())
    one = validation_scores(job.problem, fit(job).predictions, job.params.objective)
    assert (two["sampled"], two["ranks"]) == (True, 2)
    assert two["validation"]["accuracy"] > 0.7
    assert two["validation"]["accuracy"] == pytest.approx(one["validation"]["accuracy"], abs=0.06)


def test_a_rank_that_dies_ends_the_job_with_one_error(make_job, tmp_path):
    lay_out(make_job(task="multilabel", steps=1), tmp_path)
    store = TCPStore("127.0.0.1", 0, is_master=True)  # held here, so nothing else can take its port
    meeting = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(store.port)}
    job = os.environ | ENVIRONMENT | meeting | {"TORCHELASTIC_USE_AGENT_STORE": "True"}
    options = {"cwd": tmp_path, "stderr": subprocess.PIPE, "text": True}
    leader, other = (
        subprocess.Popen(command, env=job | {"WORLD_SIZE": "2", "RANK": str(rank)}, **options)
        for rank, command in enumerate([STAGE, killed_after(3)])
    )
    try:
        said = other.communicate(timeout=HUNG)[1]
        assert other.returncode == -signal.SIGKILL, said
        message = leader.communicate(timeout=HUNG)[1]
    finally:
        leader.kill()
        other.kill()
    assert leader.returncode == 1, message
    assert "error: rank 0 lost another rank" in message
    assert "Traceback" not in message
    assert not (tmp_path / layout.MODEL).exists()


@pytest.mark.parametrize(("task", "runs"), [("regression", 1), ("classification", 2)])
def test_a_killed_stage_goes_on_to_the_same_bytes(make_job, tmp_path, task, runs):
    job = make_job(task=task, runs=runs, checkpoint_seconds=0)
    lay_out(job, tmp_path)
    # Reading to the end of the output waits for the stage's workers too.
    options = {"cwd": tmp_path, "env": os.environ | ENVIRONMENT, "capture_output": True}
    killed = subprocess.run(killed_after(7), timeout=HUNG, **options)
    assert killed.returncode == -signal.SIGKILL, killed.stderr
    assert not (tmp_path / layout.MODEL).exists()
    progress = subprocess.run(STAGE, check=True, text=True, timeout=HUNG, **options).stderr
    assert "resumes after epoch 7" in progress
    GNNModel(job.model, job.params).fit(job.problem).save(tmp_path / "unbroken")
    assert (tmp_path / layout.MODEL).read_bytes() == (tmp_path / "unbroken").read_bytes()
    assert not (tmp_path / layout.CHECKPOINTS).exists()
