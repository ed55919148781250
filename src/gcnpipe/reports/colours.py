"""A colour for each class, or for each band of numbers."""

import colorsys
from collections import Counter

from gcnpipe.tasks.presentation import Groups

LEGEND_CLASSES = 20
PALETTE = ("#2563a8", "#e07b22", "#2a9d74", "#d1435b", "#8661c1", "#d9b310", "#3fb8d8", "#8a5a3c")


def class_colour(number: int) -> str:
    if number < len(PALETTE):
        return PALETTE[number]
    hue = number * 0.618034 % 1  # the golden ratio keeps successive hues far apart
    return _colour(hue, (0.35, 0.5, 0.7)[number % 3])


def group_colours(groups: Groups) -> dict[int, str]:
    """The groups that occur, from low to high or else commonest first, so rare ones lie on top."""
    commonest = [number for number, _ in Counter(groups.members.tolist()).most_common()]
    if groups.ordered:  # from dark violet to light yellow
        places = {number: number / max(len(groups.names) - 1, 1) for number in sorted(commonest)}
        return {number: _colour(0.75 - 0.6 * x, 0.35 + 0.2 * x) for number, x in places.items()}
    return {number: class_colour(number) for number in commonest}


def _colour(hue: float, lightness: float) -> str:
    return "#" + bytes(round(255 * x) for x in colorsys.hls_to_rgb(hue, lightness, 0.6)).hex()
