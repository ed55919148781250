"""The settings that a target reads."""

from typing import Annotated, ClassVar, NamedTuple

from msgspec import Meta, field

from gcnpipe.core.errors import UserError
from gcnpipe.core.params import Count, Section

Fraction = Annotated[float, Meta(gt=0, lt=1)]


class CalibrateParams(Section, frozen=True):
    section: ClassVar[str] = "calibrate"

    coverage: Fraction = 0.9
    threshold: Fraction | dict[str, Fraction] | None = None
    precision: Fraction | None = None
    recall: Fraction | None = None
    queue_class: str | int | bool | None = None
    queue_sizes: list[Count] = field(default_factory=list)

    def __post_init__(self) -> None:
        if len(given := self.given("threshold", "precision", "recall")) > 1:
            raise UserError(
                f"{' and '.join(given)} each set the threshold. Keep one, and set the rest to null."
            )

    def given(self, *keys: str) -> list[str]:
        """The full names of those that are set."""
        return [f"calibrate.{key}" for key in keys if getattr(self, key) not in (None, [])]

    @property
    def wanted(self) -> tuple[str, float] | None:
        """Such as ("precision", 0.9)."""
        aims = ("precision", self.precision), ("recall", self.recall)
        return next(((key, aim) for key, aim in aims if aim is not None), None)


class FoldsParams(Section, frozen=True):
    section: ClassVar[str] = "folds"

    count: Annotated[int, Meta(ge=0, le=100)] = 0

    def __post_init__(self) -> None:
        if self.count == 1:
            raise UserError("folds.count cannot be 1. Give two or more, or 0 for none.")


class Objective(NamedTuple):
    """What training aims at."""

    select: str = "loss"  # the measure that picks the best epoch
    balanced: bool = False  # does the loss make every class count the same?
