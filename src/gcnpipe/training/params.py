"""The `train` section of params.yaml."""

from typing import Annotated, Any, ClassVar, Literal, Self

from msgspec import Meta

from gcnpipe.core.params import Count, CountOrZero, NonNegative, Positive, Rate, Section, Seed
from gcnpipe.tasks.params import Objective

# These describe the user's goal or machine, so no recipe changes them.
_KEPT = (
    "seed class_weights select device memory_gb sampling fanout batch_size steps checkpoint_seconds"
)


class TrainParams(Section, frozen=True):
    section: ClassVar[str] = "train"

    seed: Seed = 0
    runs: Annotated[int, Meta(ge=1, le=1000)] = 1
    epochs: Count = 400
    patience: CountOrZero = 200
    select: str = "accuracy"  # loss, or a metric of the task
    lr: Positive = 0.01
    weight_decay: NonNegative = 3e-3
    layer_decay: NonNegative | None = None
    class_weights: Literal["none", "balanced"] = "none"
    consistency: NonNegative = 2.0
    temperature: Annotated[float, Meta(ge=0.01, le=1)] = 0.3
    confidence: Rate = 0.5
    warmup: Count = 50
    device: Literal["cpu", "cuda", "auto"] = "cpu"
    memory_gb: Positive = 4.0
    sampling: Literal["auto", "always"] = "auto"
    fanout: Count = 10
    batch_size: Count = 1024
    steps: Count = 10
    checkpoint_seconds: NonNegative = 60.0

    def renewed(self, recipe: dict[str, Any]) -> Self:
        """The same goal and machine. All else is as `recipe` says, or at its default."""
        return self.parse({key: getattr(self, key) for key in _KEPT.split()} | recipe)

    @property
    def objective(self) -> Objective:
        return Objective(self.select, self.class_weights == "balanced")
