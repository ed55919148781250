"""The settings that a target reads."""

from typing import Annotated, ClassVar, NamedTuple

from msgspec import Meta

from gcnpipe.core.params import Section

Fraction = Annotated[float, Meta(gt=0, lt=1)]


class CalibrateParams(Section, frozen=True):
    section: ClassVar[str] = "calibrate"

    coverage: Fraction = 0.9
    threshold: Fraction | dict[str, Fraction] | None = None


class Objective(NamedTuple):
    """What training aims at."""

    select: str = "loss"  # the measure that picks the best epoch
    balanced: bool = False  # does the loss make every class count the same?
