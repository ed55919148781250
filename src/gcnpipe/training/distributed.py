"""The processes of a `torchrun` job. Alone, every method here does nothing."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import torch
from torch import Tensor, distributed

from gcnpipe.core.errors import UserError


@dataclass(frozen=True)
class Ranks:
    rank: int = 0
    count: int = 1

    @property
    def leads(self) -> bool:
        return self.rank == 0

    def average_gradients(self, weights: Sequence[Tensor]) -> None:
        if self.count == 1:
            return
        gradients = [weight.grad for weight in weights if weight.grad is not None]
        flat = torch.cat([gradient.flatten() for gradient in gradients])  # for one message
        with self._talking():
            distributed.all_reduce(flat)
        means = flat.div_(self.count).split([gradient.numel() for gradient in gradients])
        for gradient, mean in zip(gradients, means, strict=True):
            gradient.copy_(mean.view_as(gradient))

    def follow(self, tensors: list[Tensor]) -> None:
        """Overwrite `tensors` with the leader's, so that all ranks take the same decisions."""
        if self.count > 1:
            with self._talking():
                for tensor in tensors:
                    distributed.broadcast(tensor, 0)

    @contextmanager
    def _talking(self) -> Iterator[None]:
        try:
            yield
        except RuntimeError as error:
            raise UserError(
                f"rank {self.rank} lost another rank, which died or cannot be reached. Start the "
                f"job again to resume from its last checkpoint. ({str(error).splitlines()[0]})"
            ) from None


@contextmanager
def joined(device: torch.device) -> Iterator[Ranks]:
    """Join the job that `torchrun` describes in the environment, if there is one."""
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        yield Ranks()
        return
    if device.type == "cuda":
        torch.cuda.set_device(device)
    distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
    try:
        yield Ranks(distributed.get_rank(), distributed.get_world_size())
    finally:
        distributed.destroy_process_group()
