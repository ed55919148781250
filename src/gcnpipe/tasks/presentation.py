"""What a target tells the report, the plots and `gcnpipe explain`, so that they know no task."""

from typing import NamedTuple

from gcnpipe.data.arrays import Array
from gcnpipe.tasks.metrics import Metric


class ConfusionWords(NamedTuple):
    title: str
    note: str
    down: str
    across: str


class Presentation(NamedTuple):
    sections: tuple[str, ...]  # of the report, in order: templates in reports/assets/sections
    diagnoses: tuple[str, ...]  # those of reports/diagnoses.py that only this task has
    noun: str  # what one output stands for
    plural: str
    constant: str  # the baseline that gives every node one answer
    homophily: Metric  # the mean of `Target.likeness` over the links
    degree_metric: str  # one that is defined for any few nodes
    confusion: ConfusionWords | None  # None where there is no such matrix


class Outcome(NamedTuple):
    """The test result in plain words."""

    summary: str
    weakness: str | None = None  # what a user would be let down by


class Figure(NamedTuple):
    title: str
    value: str
    meaning: str


class Ranking(NamedTuple):
    """How the report lists predictions."""

    title: str  # of the value that they are ranked by, the highest first
    values: Array  # [n]
    outputs: Array  # [n] the output that each one's reasons are for


class Groups(NamedTuple):
    """Some nodes, sorted by their prediction into groups that get a colour each."""

    title: str
    names: list[str]
    members: Array  # [n] each node's group
    ordered: bool = False  # the groups run from low to high


class Followed(NamedTuple):
    """One of a node's `Answers.values`, which `explain` watches as it takes causes away."""

    output: int  # its column
    claim: str  # such as "is spam,", between the node's ID and "at 97.0%"
    noticeable: float = 0.05  # a change that fills a bar, so that a trifle looks like one
    heading: str = "points owed"  # of the changes
    per_unit: float = 100  # how many of those make a change of one
    two_sided: bool = False  # a fall explains as much as a rise
    legend: str = "Points of probability lost without each. Blue supports it, orange opposes it"
