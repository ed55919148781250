"""What a batch of source nodes can reach: the shortlist for each, and any pair's context."""

from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise

import numpy as np
import scipy.sparse as sp

from gcnpipe.core.progress import progress
from gcnpipe.data.arrays import Array, chunks
from gcnpipe.data.pairs import pair_keys
from gcnpipe.pairs.graph import PairGraph
from gcnpipe.pairs.walks import Mass, Places, largest

STEPS = 2, 3, 4, 6, 8, 12  # the lengths of walk that become columns
FADING = 0.5  # for the shortlist, each step counts so much of the one before
SHORTLISTED = 8e6  # pairs in all, within the next two bounds for each node
FEWEST_NEAR, MOST_NEAR = 30, 100
POPULAR = 0.4  # for each that is near


class Describer:
    def __init__(self, graph: PairGraph) -> None:
        self.graph = graph
        self.node_names, columns = zip(*graph.of_nodes(), strict=True)
        self.node_columns = np.column_stack(columns).astype(np.float32)

    def reaches(self, sources: Array) -> Iterator[Reach]:
        """For these distinct, ascending nodes, a batch at a time."""
        graph, similar = self.graph, np.empty((0, 2), np.int64)
        if graph.nodes.features.shape[1] and not graph.relation.is_two_sided:
            similar = graph.nodes.similar.to(sources, graph.is_candidate)
            similar = similar[similar[:, 0].argsort(kind="stable")]
        for batch in progress(graph.walks.batches(sources), "pairs", unit="batch", leave=False):
            yield Reach(self, batch, similar[starting_in(batch, similar)])

    @property
    def names(self) -> list[str]:
        node = self.graph.sides[0][:1]
        return [name for name, _ in Reach(self, node, np.c_[node, node]).named(np.c_[node, node])]


def evidence_of(column: str) -> str:
    """What a column tells of, for the report."""
    if "likeness" in column:
        return "how alike the two are"
    is_own = column.startswith(("lower", "higher", "source's", "target's", "product"))
    return "each node by itself" if is_own else "the paths between them"


def starting_in(batch: Array, pairs: Array) -> slice:
    """Of pairs that are ordered by their first node, those that start in this batch."""
    return slice(*pairs[:, 0].searchsorted([batch[0], batch[-1] + 1]))


class Reach:
    def __init__(self, describer: Describer, sources: Array, similar: Array) -> None:
        self.describer, self.graph = describer, describer.graph
        self.sources, self.similar = sources, similar

    @cached_property
    def shortlist(self) -> Array:
        """[n, 2] in order: the pairs that are near, alike or popular, and are not linked yet."""
        graph, sources = self.graph, self.sources
        count = int(np.clip(SHORTLISTED / len(graph.sides[0]), FEWEST_NEAR, MOST_NEAR))
        nearness = sum(np.float32(FADING**steps) * mass for steps, mass in self._walked.items())
        near = largest(self._open(nearness), count)
        popular = graph.popular[: int(POPULAR * count)]
        everyone = np.c_[sources.repeat(len(popular)), np.tile(popular, len(sources))]
        pairs = np.concatenate([np.c_[sources[near[:, 0]], near[:, 1]], self.similar, everyone])
        keys = np.unique(pair_keys(pairs))
        pairs = np.c_[keys >> 32, keys & 0xFFFFFFFF].astype(np.int32)
        return pairs[self.are_open(pairs)]

    def are_open(self, pairs: Array) -> Array:
        """[n] which could become links."""
        return (pairs[:, 0] != pairs[:, 1]) & (self._cells(pairs).of(self._linked) == 0)

    def columns(self, pairs: Array) -> Array:
        """[n, K] the context of pairs that start from these sources."""
        return np.stack([column for _, column in self.named(pairs)], dtype=np.float32).T

    def named(self, pairs: Array) -> Iterator[tuple[str, Array]]:
        graph, cells, (starts, ends) = self.graph, self._cells(pairs), pairs.T
        degrees = graph.degrees[pairs].astype(np.float32)
        scale = np.sqrt((degrees + 1).prod(1))
        arrived = {steps: cells.of(mass) for steps, mass in self._walked.items()}
        for steps, mass in arrived.items():
            yield f"nearness in {steps} steps", mass / scale  # an entry of Â to that power
            if steps <= 3 + graph.relation.is_two_sided:
                yield f"resource allocation in {steps} steps", mass
        for fewer, more in pairwise(STEPS):  # long walks would bring mass to any two hubs
            both = arrived[more] + arrived[fewer]
            yield f"gain from {fewer} steps to {more}", arrived[more] / both.clip(1e-30)
        for name, mass in self._paths.items():
            yield name, cells.of(mass)
        shared = cells.of(self._paths["common neighbours"])
        yield "share of neighbours in common", shared / (degrees.sum(1) - shared).clip(1)
        yield "product of the degrees", degrees.prod(1)
        yield "in one component", graph.components[starts] == graph.components[ends]
        if graph.nodes.features.shape[1]:
            yield from self._likeness(starts, ends)
        one, other = (self.describer.node_columns[nodes].T for nodes in (starts, ends))
        for name, first, second in zip(self.describer.node_names, one, other, strict=True):
            yield from self._of_both(name, first, second)

    def _likeness(self, starts: Array, ends: Array) -> Iterator[tuple[str, Array]]:
        nodes, (own, near, far) = self.graph.nodes, self.graph.smoothed
        if isinstance(nodes.exact, sp.csr_array) and nodes.profiles.components.size:
            yield "likeness of the features", nodes.exact[starts].multiply(nodes.exact[ends]).sum(1)
        yield "broad likeness of the features", _dots(own, starts, own, ends)
        yield "likeness within one hop", _dots(near, starts, near, ends)
        yield "likeness within two hops", _dots(far, starts, far, ends)
        across = _dots(own, starts, near, ends), _dots(near, starts, own, ends)
        yield from self._of_both("likeness to the other's neighbours", *across)

    def _of_both(self, name: str, first: Array, second: Array) -> Iterator[tuple[str, Array]]:
        """A mutual link is the same from either end."""
        if self.graph.relation.is_mutual:
            yield f"lower {name}", np.minimum(first, second)
            yield f"higher {name}", np.maximum(first, second)
        else:
            yield f"source's {name}", first
            yield f"target's {name}", second

    @cached_property
    def _walked(self) -> dict[int, Mass]:
        walks, step = self.graph.walks, self.graph.steps["random"]
        found: dict[int, Mass] = {}
        mass = walks.start(self.graph.looped[self.sources])
        for steps in range(2, max(STEPS) + 1):
            mass = walks.take(mass, step)
            found |= {steps: mass} if steps in STEPS else {}
        return found

    @cached_property
    def _paths(self) -> dict[str, Mass]:
        """Counts of short paths."""
        graph, walks, steps = self.graph, self.graph.walks, self.graph.steps
        first = {name: walks.start(step.matrix[self.sources]) for name, step in steps.items()}
        found = {"common neighbours": walks.take(first["every"], steps["every"])}
        if graph.relation.has_others:
            found["joined by another edge"] = first["every"]
        if graph.relation.directed:
            found["linked the other way"] = first["against"]
            for name, (one, other) in _DIRECTED.items():
                found[name] = walks.take(first[one], steps[other])
        return found

    @cached_property
    def _linked(self) -> Mass:
        return self.graph.walks.start(self.graph.links[self.sources])

    def _open(self, mass: Mass) -> Mass:
        """Zero at the nodes that are linked already, or of another kind."""
        if isinstance(mass, np.ndarray):
            return mass * (1 - self._linked) * self.graph.is_candidate
        mass = mass - mass.multiply(self._linked)
        mass.data *= self.graph.is_candidate[mass.indices]
        return mass

    def _cells(self, pairs: Array) -> Places:
        shape = len(self.sources), self.graph.size
        return Places(self.sources.searchsorted(pairs[:, 0]), pairs[:, 1], shape)


_DIRECTED = {
    "paths from source to target": ("along", "along"),
    "paths from target to source": ("against", "against"),
    "nodes that both link to": ("along", "against"),
    "nodes that link to both": ("against", "along"),
}


def _dots(left: Array, starts: Array, right: Array, ends: Array) -> Array:
    """left[start] · right[end] for each pair, in pieces that stay in the cache."""
    found = np.empty(len(starts), np.float32)
    for rows in chunks(len(starts), 32 * left.shape[1]):
        found[rows] = np.einsum("ij,ij->i", left[starts[rows]], right[ends[rows]])
    return found
