"""When each node arrived, for a split by time."""

from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from gcnpipe.core.errors import UserError
from gcnpipe.data.arrays import Array, load_if_any, save_arrays

DAY = 86_400  # seconds


class Times(NamedTuple):
    values: Array  # [N] float64; NaN where it is not known
    calendar: bool  # are they seconds since 1970, and not plain numbers such as years or steps?

    def written(self, value: float) -> str | float:
        """As params.yaml and the report show a time."""
        if not self.calendar:
            return int(value) if value == int(value) else float(value)
        return str(np.datetime64(int(value), "s")).removesuffix("T00:00:00")

    def parsed(self, written: str | float, key: str) -> float:
        """Undo `written`. `key` is the param that holds it."""
        try:
            if not self.calendar:
                return float(written)
            moment = datetime.fromisoformat(str(written))
            return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
        except ValueError:
            wanted = "a date such as 2024-03-01" if self.calendar else "a number, as the times are"
            raise UserError(f"{key} cannot be {written!r}. Give {wanted}.") from None

    def save(self, folder: Path) -> None:
        save_arrays(folder / "times.npz", values=self.values, calendar=np.array(self.calendar))

    @classmethod
    def load(cls, folder: Path) -> Self | None:
        """None unless the split is by time."""
        stored = load_if_any(folder / "times.npz")
        return cls(stored["values"], bool(stored["calendar"])) if stored else None
