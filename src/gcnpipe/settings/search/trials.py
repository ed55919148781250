"""What a search sees of a graph. No test label is among it."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from gcnpipe.core import layout
from gcnpipe.core.files import read_json
from gcnpipe.data.arrays import Array, load_arrays
from gcnpipe.data.examples import Examples
from gcnpipe.data.matrices import Matrix, load_matrix
from gcnpipe.data.normalize import Inputs, NormalizeParams, normalize
from gcnpipe.settings.sections import Settings
from gcnpipe.training.job import Job


@dataclass(frozen=True)
class Problem:
    edges: Array
    weights: Array | None
    features: Matrix
    train: Examples
    validation: Examples
    classes: list[str]
    start: Settings  # the user's own, which the search has to beat
    _inputs: dict[NormalizeParams, Inputs] = field(default_factory=dict)

    @classmethod
    def load(cls, start: Settings) -> Self:
        links = load_arrays(layout.PREPARED / "edges.npz")
        return cls(
            links["edges"],
            links.get("weights"),
            load_matrix(layout.PREPARED / "features.npz"),
            Examples.load(layout.SPLIT, "train"),
            Examples.load(layout.SPLIT, "validation"),
            read_json(layout.PREPARED / "classes.json"),
            start,
        )

    def task(self, settings: Settings) -> Job:
        if (params := settings.normalize) not in self._inputs:
            self._inputs.clear()
            self._inputs[params] = normalize(self.edges, self.weights, self.features, params)
        parts = self.train, self.validation
        return Job(self._inputs[params], *parts, self.classes, settings.model, settings.train)

    def redrawn(self, seed: int) -> Self:
        """The same labelled nodes dealt out anew, each part keeping its count of each class."""
        nodes = np.r_[self.train.nodes, self.validation.nodes]
        labels = np.r_[self.train.labels, self.validation.labels]
        by_class = np.argsort(labels, kind="stable")
        nodes[by_class] = nodes[
            np.lexsort((np.random.default_rng(seed).random(len(nodes)), labels))
        ]
        train, validation = (
            Examples(np.sort(nodes[side]), labels[side][np.argsort(nodes[side])])
            for side in (slice(len(self.train)), slice(len(self.train), None))
        )
        return replace(self, train=train, validation=validation)
