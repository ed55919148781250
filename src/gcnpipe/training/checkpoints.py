"""Let a long job that is killed go on to the same bytes."""

import hashlib
import time
from functools import cached_property
from pathlib import Path

import torch
from safetensors.torch import load, save
from torch import Tensor

from gcnpipe.core.files import atomic
from gcnpipe.training.job import Job
from gcnpipe.training.loop import Epoch, Run
from gcnpipe.training.machine import usable_cores

_PACKAGE = Path(__file__).parent.parent


class Checkpoints:
    """One file a run, named after everything that could change the result."""

    def __init__(self, folder: Path, job: Job) -> None:
        self.folder, self.job = folder, job
        self._started = self._saved = time.monotonic()

    def resume(self, run: Run) -> None:
        history = torch.empty(0, len(Epoch._fields), dtype=torch.float64)
        if self.job.ranks.leads and self.folder.is_dir() and self._path(run).exists():
            saved = load(self._path(run).read_bytes())
            history = saved["history"]
            for index, tensor in enumerate(_state(run)):
                tensor.copy_(saved[str(index)])
        length = torch.tensor(len(history), device=self.job.device)
        self.job.ranks.follow([length])
        history = history.resize_(int(length), history.shape[1]).to(self.job.device)
        self.job.ranks.follow([history, *_state(run)])
        run.history = [Epoch(*row) for row in history.tolist()]
        for index, epoch in enumerate(run.history):
            if epoch.beats(run.history[run.best_epoch]):
                run.best_epoch = index

    def keep(self, run: Run) -> None:
        """Save when it is time to. Once a job is long, each run is also saved as it finishes."""
        since = self._started if run.finished else self._saved
        if self.job.ranks.leads and time.monotonic() - since >= self.job.params.checkpoint_seconds:
            tensors = {str(index): tensor.cpu() for index, tensor in enumerate(_state(run))}
            tensors["history"] = torch.tensor(run.history, dtype=torch.float64)
            with atomic(self._path(run)) as partial:
                partial.write_bytes(save(tensors))
            self._saved = time.monotonic()

    def _path(self, run: Run) -> Path:
        return self.folder / f"{self._digest}-{run.seed}.safetensors"

    @cached_property
    def _digest(self) -> str:
        job = self.job
        setting = job.model, job.params, job.ranks.count, job.device.type, torch.__version__
        about = job.fingerprint, setting, usable_cores(), code_digest()
        return hashlib.sha256(str(about).encode()).hexdigest()[:32]


def code_digest() -> str:
    """Differs whenever the code that trains does."""
    folders = "data", "models", "nn", "tasks", "training"
    sources = [path for folder in folders for path in (_PACKAGE / folder).rglob("*.py")]
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(sources))).hexdigest()


def _state(run: Run) -> list[Tensor]:
    return [*run.weights, *run.best_weights, *run.optimizer.state()]
