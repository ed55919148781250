"""The one shape that every input format becomes."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pyarrow as pa

    from gcnpipe.core.arrays import Array
    from gcnpipe.core.matrices import Matrix

UNLABELLED = -1


@dataclass(frozen=True, eq=False)
class Graph:
    """Nodes numbered 0..N-1 in file order, their edges, and what is known about them."""

    ids: pa.Array  # [N] text, exactly as typed
    edges: Array  # [E, 2] int32 (from, to), as listed: duplicates and self loops included
    labels: Array  # [N] int32 positions in `classes`, or UNLABELLED
    classes: list[str]  # sorted
    weights: Array | None = None  # [E] float32
    features: Matrix | None = None  # [N, F] features that came as a matrix
    columns: pa.Table | None = None  # [N] rows of features that came as columns, not yet encoded
    parts: Array | None = None  # [S, N] int8, the input's own S splits: PART_NAMES position, or -1
    dropped: dict[str, int] = field(default_factory=dict)  # counts of what reading left out

    def __len__(self) -> int:
        return len(self.ids)
