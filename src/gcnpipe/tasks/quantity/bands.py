"""Ranges of numbers with round ends, for tables, legends and axes."""

import numpy as np

from gcnpipe.data.arrays import Array

BANDS = 8


def equal_bands(numbers: Array) -> tuple[Array, list[str]]:
    """The cuts between bands that each hold about as many of the numbers, and the bands' names."""
    values, counts = np.unique(numbers, return_counts=True)
    # A value that most nodes share, as zero often is, must leave some bands for the others.
    thinned = np.repeat(values, np.minimum(counts, 1 + len(numbers) // BANDS))
    shares = np.arange(1, BANDS) / BANDS
    lows, highs = np.quantile(thinned, [shares - 0.01, shares + 0.01])
    cuts = np.unique(list(map(roundest, lows, highs, strict=False)))
    if len(cuts) > 1 and cuts[0] <= values[0]:
        cuts = cuts[1:]  # nothing lies under it
    shown = list(map(in_full, cuts))
    names = [
        f"under {shown[0]}",
        *map("{} to {}".format, shown, shown[1:], strict=False),
        f"from {shown[-1]}",
    ]
    return cuts, names


def roundest(low: float, high: float) -> float:
    """A number between the two with as few digits as possible: 200, between 170 and 260."""
    if low <= 0 <= high:
        return 0.0
    candidates = [float(f"{(low + high) / 2:.{digits}g}") for digits in range(1, 13)]
    return next((number for number in candidates if low <= number <= high), candidates[-1])


def in_full(number: float) -> str:
    """Every digit of a round number, but no long run of zeros."""
    number = float(f"{number:z.12g}")
    plain = f"{number:,.12g}"
    scientific = np.format_float_scientific(number, trim="-", exp_digits=1).replace("+", "")
    return scientific if len(plain) > len(scientific) + 4 or "e" in plain else plain
