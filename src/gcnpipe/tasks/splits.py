"""Choose the train, validation and test nodes. Only labelled nodes enter a part."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pyarrow as pa
lazy from pandas.util import hash_array

from gcnpipe.core.errors import UserError
from gcnpipe.core.params import Count, CountOrZero, Section, Seed
from gcnpipe.data.arrays import Array
from gcnpipe.data.examples import PART_NAMES, Examples, Split
from gcnpipe.data.times import DAY, Times
from gcnpipe.tasks.params import Fraction

NO_SCORE = "The split holds out no label to test on, so there is no score."
FOR_A_SCORE = "For a score, label more nodes, and set split.strategy to fractions or time."
NOTHING_TO_JUDGE = f"there is nothing to judge. {NO_SCORE} {FOR_A_SCORE}"

CUTOFFS = "validation_from", "test_from"

Strategy = Literal["classic", "per_class", "by_position", "fractions", "given", "time", "none"]


class SplitParams(Section, frozen=True):
    section = "split"

    strategy: Strategy = "classic"
    seed: Seed = 42
    train_per_class: Count = 20
    validation_per_class: Count = 30
    train_size: Count = 150
    validation_size: Count | None = None
    test_size: Count = 1000
    train_fraction: Fraction = 0.6
    validation_fraction: Fraction = 0.2
    mask: CountOrZero = 0
    validation_from: str | int | float | None = None
    test_from: str | int | float | None = None

    def __post_init__(self) -> None:
        if self.train_fraction + self.validation_fraction >= 1:
            raise UserError(
                "split.train_fraction and split.validation_fraction leave nothing to test on. "
                "Make their sum less than 1."
            )
        cutoffs = [self.validation_from is not None, self.test_from is not None]
        if self.strategy == "time" and not all(cutoffs):
            raise UserError("A split by time needs split.validation_from and split.test_from.")
        if self.strategy != "time" and any(cutoffs):
            raise UserError(
                f"split.strategy is {self.strategy}, so split.validation_from and split.test_from "
                "must be null."
            )


@dataclass(frozen=True)
class Pool:
    """The labelled nodes. A strategy returns three lists of positions in `nodes`."""

    nodes: Array  # [n]
    strata: Array  # [n] classes, or all alike for other targets
    parts: Array | None  # [S, n]
    ids: pa.Array  # [N]

    def id_hashes(self, seed: int) -> Array:
        return id_hashes(self.ids.take(self.nodes), seed)

    def by_class(self, order: Array) -> list[Array]:
        """The positions in `order`, class by class, each class keeping that order."""
        grouped = order[np.argsort(self.strata[order], kind="stable")]
        return np.split(grouped, np.flatnonzero(np.diff(self.strata[grouped])) + 1)


def id_hashes(ids: pa.Array, seed: int) -> Array:
    """A random number for each node that depends on its ID and the seed alone."""
    texts = ids.to_numpy(zero_copy_only=False)
    return hash_array(texts, hash_key=f"{seed:016d}", categorize=False)


def classic(pool: Pool, params: SplitParams) -> list[Array]:
    """So many of each class to train on, then fixed numbers drawn from all the others."""
    rng = np.random.default_rng(params.seed)
    classes = pool.by_class(rng.permutation(len(pool.nodes)))
    _require(params.train_per_class, min(map(len, classes)), "in each class", "train_per_class")
    train = np.concatenate([members[: params.train_per_class] for members in classes])
    others = rng.permutation(np.delete(np.arange(len(pool.nodes)), train))
    validation = params.validation_size or 500
    held_out = validation + params.test_size
    _require(len(train) + held_out, len(pool.nodes), "in all", "validation_size or split.test_size")
    return [train, others[:validation], others[validation:held_out]]


def per_class(pool: Pool, params: SplitParams) -> list[Array]:
    """So many of each class to train and validate on, and the rest to test on."""
    classes = pool.by_class(np.random.default_rng(params.seed).permutation(len(pool.nodes)))
    cuts = [params.train_per_class, params.train_per_class + params.validation_per_class]
    keys = "train_per_class or split.validation_per_class"
    _require(cuts[1], min(map(len, classes)), "in each class", keys)
    return _gather([np.split(members, cuts) for members in classes])


def by_position(pool: Pool, params: SplitParams) -> list[Array]:
    """The first rows to train on, the next to validate on, and the rest to test on."""
    cuts = [params.train_size, params.train_size + (params.validation_size or 350)]
    _require(cuts[1] + 1, len(pool.nodes), "in all", "train_size or split.validation_size")
    return np.split(np.arange(len(pool.nodes)), cuts)


def fractions(pool: Pool, params: SplitParams) -> list[Array]:
    """The same shares of every class. New rows move only the nodes that lie next to a cut."""
    pieces = []
    for members in pool.by_class(np.argsort(pool.id_hashes(params.seed), kind="stable")):
        size = len(members)
        # A rare class gives its first node to train, its second to validation, its third to test.
        first = max(1, min(round(size * params.train_fraction), size - 2))
        both = round(size * (params.train_fraction + params.validation_fraction))
        pieces.append(np.split(members, [first, max(first + 1, min(both, size - 1))]))
    return _gather(pieces)


def given(pool: Pool, params: SplitParams) -> list[Array]:
    """The input's own split. If it has no validation part, a share of train becomes one."""
    if pool.parts is None:
        raise UserError(
            "split.strategy is given, but the data holds no split. "
            "Name its column in prepare.split, or use the strategy fractions."
        )
    if params.mask >= len(pool.parts):
        raise UserError(
            f"split.mask is {params.mask}, but the data's last split is {len(pool.parts) - 1}. "
            "They count from 0."
        )
    train, validation, test = (np.flatnonzero(pool.parts[params.mask] == i) for i in range(3))
    if not len(validation):
        classes = pool.by_class(
            train[np.argsort(pool.id_hashes(params.seed)[train], kind="stable")]
        )
        kept = 1 - params.validation_fraction
        train, validation = _gather([np.split(c, [max(1, round(len(c) * kept))]) for c in classes])
    return [train, validation, test]


def by_time(pool: Pool, params: SplitParams) -> list[Array]:
    """The parts that `parts_by_time` has marked."""
    assert pool.parts is not None
    return [np.flatnonzero(pool.parts[0] == part) for part in range(3)]


def parts_by_time(times: Times, params: SplitParams) -> Array:
    """[1, N] each node's part, or -1 where its time is not known."""
    cutoffs = [times.parsed(getattr(params, key), f"split.{key}") for key in CUTOFFS]
    if cutoffs[0] >= cutoffs[1]:
        raise UserError("split.validation_from must come before split.test_from.")
    return np.where(np.isnan(times.values), -1, np.searchsorted(cutoffs, times.values, "right"))[
        None
    ]


def choose_cutoffs(times: Times, nodes: Array, options: dict[str, Any]) -> dict[str, Any]:
    """Those among the split's `options`, or else the ones that best give its fractions."""
    given = {key: options[key] for key in CUTOFFS if options.get(key) is not None}
    if len(given) == len(CUTOFFS):
        return given
    params = SplitParams.parse({key: value for key, value in options.items() if "fraction" in key})
    values = times.values[nodes][~np.isnan(times.values[nodes])]
    days = values // DAY * DAY
    moments, counts = np.unique(
        days if times.calendar and np.ptp(days) > 50 * DAY else values, return_counts=True
    )
    if len(moments) < 3:
        raise UserError(
            "The labelled nodes have under three different times, too few for a split by time. "
            "Leave out --time, or name another column."
        )
    before = (counts.cumsum() - counts) / len(values)
    first = 1 + abs(before[1:-1] - params.train_fraction).argmin()
    rest = before[first + 1 :] - params.train_fraction - params.validation_fraction
    chosen = moments[[first, first + 1 + abs(rest).argmin()]]
    return dict(zip(CUTOFFS, map(times.written, chosen), strict=True)) | given


def none(pool: Pool, params: SplitParams) -> list[Array]:
    """Every label to train on, for when there are too few to hold any out."""
    return np.split(np.arange(len(pool.nodes)), [len(pool.nodes)] * 2)


STRATEGIES = {
    "classic": classic,
    "per_class": per_class,
    "by_position": by_position,
    "fractions": fractions,
    "given": given,
    "time": by_time,
    "none": none,
}


def split_nodes(
    examples: Examples, strata: Array, ids: pa.Array, parts: Array | None, params: SplitParams
) -> Split:
    pool = Pool(examples.nodes, strata, None if parts is None else parts[:, examples.nodes], ids)
    split = {}
    for name, positions in zip(PART_NAMES, STRATEGIES[params.strategy](pool, params), strict=True):
        if not len(positions) and params.strategy == "time" and name != "test":
            raise UserError(
                f"No labelled node falls in the {name} period. Move split.validation_from or "
                "split.test_from."
            )
        if not len(positions) and params.strategy not in ("time", "none"):
            raise UserError(
                f"The {params.strategy} split leaves no labelled node in its {name} part. "
                "Label more nodes, or choose another split.strategy: none gives no score."
            )
        split[name] = examples[np.sort(positions)]
    return split


def _gather(pieces: list[list[Array]]) -> list[Array]:
    """From each class's parts to each part's nodes."""
    return [np.concatenate(part) for part in zip(*pieces, strict=True)]


def _require(needed: int, present: int, where: str, keys: str) -> None:
    if needed > present:
        raise UserError(
            f"The split needs {needed} labelled nodes {where}, but finds only {present}. "
            f"Lower split.{keys}, or set split.strategy to fractions."
        )
