"""Lay out the drawing of linked tables: a column of boxes, with each relation an arrow beside it.

One column has the same width for any number of tables, so a phone shows it at nearly full size.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self
from unicodedata import east_asian_width

import numpy as np

from gcnpipe.data.linked import EdgeType, NodeSets

WIDTH, BOX_WIDTH, BOX_HEIGHT, GAP = 340, 176, 46, 14  # pixels
PORT = 17  # between two arrows' ends on a box
FIRST_LANE, LANE = BOX_WIDTH + 42, 20  # an arrow runs up or down in a lane
NAME_WIDTH = 18  # in letters
DRAWN_RELATIONS = 24  # the largest; more would be a tangle


class Box(NamedTuple):
    name: str
    caption: str  # as much of the name as fits
    nodes: int
    top: int
    height: int


class Arrow(NamedTuple):
    relation: int
    start: float  # how far down it leaves its source,
    end: float  # and enters its target
    lane: float  # how far across it runs


@dataclass(frozen=True)
class SchemaDrawing:
    boxes: list[Box]
    arrows: list[Arrow]
    width: int = WIDTH
    box_width: int = BOX_WIDTH

    @classmethod
    def of(cls, sets: NodeSets) -> Self:
        names, relations = sets.schema.node_sets, sets.schema.relations
        largest = np.argsort(-np.array(sets.edge_counts), kind="stable")[:DRAWN_RELATIONS]
        links = {number: relations[number] for number in sorted(largest.tolist())}
        sizes = np.bincount(sets.of_nodes, minlength=len(names)).tolist()
        boxes, top = [], 1
        heights: dict[tuple[int, bool], float] = {}
        for place, name in enumerate(names):
            ports = _ports(place, links)
            height = max(BOX_HEIGHT, PORT * len(ports) + 8)
            first = top + (height - PORT * (len(ports) - 1)) / 2
            heights |= {port: first + PORT * row for row, port in enumerate(ports)}
            boxes.append(Box(name, _caption(name), sizes[place], top, height))
            top += height + GAP
        return cls(boxes, _arrows({n: (heights[n, False], heights[n, True]) for n in links}))

    @property
    def height(self) -> int:
        return self.boxes[-1].top + self.boxes[-1].height + 1


def _ports(place: int, links: dict[int, EdgeType]) -> list[tuple[int, bool]]:
    """The ends (relation, is it the head?) on one box, from the top, in an order that nests."""
    ends = [
        ((other > place) - (other < place), -other, -n if other > place else n, n, head)
        for n, link in links.items()
        for head, own, other in (
            (False, link.source, link.target),
            (True, link.target, link.source),
        )
        if own == place
    ]
    return [(relation, head) for *_, relation, head in sorted(ends)]


def _arrows(ends: dict[int, tuple[float, float]]) -> list[Arrow]:
    """Each runs outside the shorter ones that it passes."""
    lanes: dict[int, int] = {}
    for n in sorted(ends, key=lambda n: np.ptp(ends[n])):
        passed = [m for m in lanes if min(ends[m]) < max(ends[n]) and min(ends[n]) < max(ends[m])]
        lanes[n] = 1 + max((lanes[m] for m in passed), default=-1)
    step = min(LANE, (WIDTH - 2 - FIRST_LANE) / max([1, *lanes.values()]))
    return [Arrow(n, *ends[n], round(FIRST_LANE + step * lanes[n], 1)) for n in ends]


def _caption(name: str) -> str:
    """Cut from the middle. Capitals and Chinese characters take more room."""
    widths = np.array([2 if east_asian_width(c) in "WF" else 1 + 0.3 * c.isupper() for c in name])
    if widths.sum() <= NAME_WIDTH:
        return name
    head, tail = (int(np.sum(w.cumsum() < NAME_WIDTH / 2)) for w in (widths, widths[::-1]))
    return f"{name[:head]}…{name[-tail:]}"
