"""Encode a graph's features, and save everything that later stages need of it."""

from dataclasses import dataclass, replace
from pathlib import Path

import msgspec
import numpy as np
import pyarrow as pa

from gcnpipe.core import layout
from gcnpipe.core.errors import UserError, some, suggest
from gcnpipe.core.files import write_json
from gcnpipe.data.arrays import Array, save_arrays
from gcnpipe.data.edge_list import EdgeList
from gcnpipe.data.examples import Examples
from gcnpipe.data.graph import Graph
from gcnpipe.data.ids import Types, save_file_order, save_ids
from gcnpipe.data.linked import NodeSets
from gcnpipe.data.matrices import Matrix, save_matrix
from gcnpipe.data.schema import Kind, PrepareParams, fold
from gcnpipe.data.times import Times
from gcnpipe.data.update import Update
from gcnpipe.features.columns.column import Columns
from gcnpipe.features.columns.dates import Date
from gcnpipe.features.columns.kinds import CONSTANT, EMPTY, Guess, infer
from gcnpipe.features.columns.words import Text
from gcnpipe.features.edge_encoders import EdgeEncoders
from gcnpipe.features.edge_features import encode_edges, relation_hints
from gcnpipe.features.encoders import Encoders
from gcnpipe.features.leaks import find_leaks, only_for_labelled
from gcnpipe.features.shape import Shape, require_shape, shape_of
from gcnpipe.features.text.store import SUGGESTED, pin
from gcnpipe.features.timeline import Cut
from gcnpipe.features.update_encoding import encode_update
from gcnpipe.tasks.labelled import Labelled
from gcnpipe.tasks.task import Task
from gcnpipe.tasks.units import unit_of

MOST_LISTED = 100  # columns; in a wider table, plain numbers go without saying


@dataclass(frozen=True)
class Prepared:
    """Under a split by time, `features` and `edges` are only of the earlier graph."""

    graph: Graph
    labelled: Labelled
    features: Matrix  # [N, F]
    encoders: Encoders
    edges: EdgeList
    edge_encoders: EdgeEncoders
    params: PrepareParams  # with every guess written in
    notes: list[str]  # what was chosen for the columns, as lines to print
    warnings: list[str]  # which were left out unasked, and why
    trained_sets: NodeSets | None = None  # of the nodes that have `features`
    later: Update | None = None  # the rest of the graph
    times: Times | None = None
    file_order: Array | None = None  # [N] each row's node number, where that is not its place

    @property
    def sets(self) -> NodeSets | None:
        return NodeSets.of(self.graph.linked) if self.graph.linked else None

    @property
    def task(self) -> Task:
        sets, target = self.trained_sets, self.labelled.target
        subjects = int(np.count_nonzero(sets.of_nodes == 0)) if sets else None
        return Task(msgspec.structs.replace(target, subjects=subjects), unit_of(self.graph))

    @property
    def parts(self) -> Array | None:
        """The input's own splits."""
        return self.labelled.edge_parts if self.task.unit.is_pair else self.graph.parts

    @property
    def types(self) -> Types:
        params, links, linked = self.params, self.task.links, self.graph.linked
        ends = [params.edge_from or "", params.edge_to or ""] if links else None
        if links and linked:
            table = params.tables.get(linked.schema.relations[links.relation.table or 0].name)
            ends = list(table.links or []) if table else None
        return Types(self.graph.id_type, self.labelled.label_type, params.as_dict()["tables"], ends)

    def lines(self) -> list[str]:
        """How the files were read, and all that was left out of them."""
        notes = self.graph.notes + self.labelled.notes + self.notes
        return notes + self.graph.warnings + self.labelled.warnings + self.warnings

    def hints(self) -> list[str]:
        """Options that the data suggests."""
        has_words = any(isinstance(encoder, Text) for encoder in self.encoders.columns.values())
        hint = f"Text is read as a bag of words. For its meaning, try --text-model {SUGGESTED}"
        hints, links = [hint] * has_words, self.task.links
        if links and not links.relation.marked:
            hints += relation_hints(self.graph, self.params, links.relation.table or 0)
        return hints

    def save(self, folder: Path) -> None:
        """Of these files only labels.npz says which node has which label."""
        graph = self.graph
        save_ids(folder, graph.ids)
        self.types.save(folder)
        self.edges.save(folder)
        self.edge_encoders.save(folder)
        parts = {} if self.parts is None else {"parts": self.parts}
        save_arrays(folder / "given_split.npz", **parts)
        self.labelled.examples.save(folder, "labels")
        save_matrix(folder / "features.npz", self.features)
        self.task.save(folder)
        write_json(folder / "feature_names.json", self.encoders.names)
        self.encoders.save(folder)
        for name in "times.npz", f"{layout.TRAINED_SETS.name}/node_sets.npz":
            save_arrays(folder / name)  # stages depend on these, even if there is nothing in them
        if self.trained_sets:
            self.trained_sets.save(folder / layout.TRAINED_SETS.name)
        for extra in filter(None, [self.sets, self.times]):
            extra.save(folder)
        if self.later and self.file_order is not None:
            self.later.save(folder / layout.LATER.name)
            save_file_order(folder, self.file_order)


def encode_over_time(cut: Cut, labelled: Labelled, seen: Examples | None = None) -> Prepared:
    """Every encoder is fitted to the earlier graph, which the later rows then join as new ones."""
    earlier, later, examples = cut.earlier, cut.later, cut.renumbered(labelled.examples)
    so_far = replace(labelled, examples=examples[examples.nodes < len(earlier)])
    prepared = encode_features(earlier, so_far, seen, by_time=True)
    later = replace(later, params=prepared.params)
    whole = replace(
        earlier,
        ids=pa.concat_arrays([earlier.ids, later.ids]),
        edges=np.concatenate([earlier.edges, later.edges]),
    )
    if earlier.linked and later.linked:
        nodes = np.r_[earlier.linked.node_sets, later.linked.node_sets]
        edges = np.r_[earlier.linked.edge_sets, later.linked.edge_sets]
        whole = replace(whole, linked=replace(earlier.linked, node_sets=nodes, edge_sets=edges))
    return replace(
        prepared,
        graph=whole,
        labelled=replace(labelled, examples=examples),
        later=encode_update(later, prepared.encoders, prepared.edge_encoders, prepared.edges, True),
        times=cut.times,
        file_order=cut.numbers,
    )


def encode_features(
    graph: Graph, labelled: Labelled, seen: Examples | None = None, by_time: bool = False
) -> Prepared:
    """Encode the features, guessing the kinds that the params leave open.

    Given the train and validation examples, `seen`, a column that copies their labels is left out.
    Any other leak is an error, since test labels may stop a run but never steer one. Under a split
    `by_time`, no feature says where in the graph a node lies, as a later node would have no place.
    """
    params = labelled.params
    columns = Columns(graph, params.date_order)
    shape = shape_of(graph, columns)
    require_shape(params, shape)
    edges = encode_edges(graph, labelled, columns)
    params = edges.params
    named: dict[str, Kind] = {
        name: kind
        for key, kind in params.columns.items()
        for name in _find(columns, key, "columns")
    }
    guesses = _guess(columns, named, params.shape or {})
    if seen:
        unnamed = [
            name for name, guess in guesses.items() if name not in named and guess.kind != "ignore"
        ]
        found = only_for_labelled(graph, [columns.all[name] for name in unnamed], labelled.examples)
        guesses |= dict.fromkeys(found, Guess("ignore", "are filled in only where the label is"))

    keep = [name for name in params.keep if fold(name) not in map(fold, edges.guesses)]
    kept = {name for key in keep for name in _find(columns, key, "keep")}
    checked = {name: guess.kind for name, guess in guesses.items() if name not in kept}
    for examples in filter(None, [seen, labelled.examples]):
        for name, leak in find_leaks(graph, columns, checked, labelled.target, examples).items():
            if examples is not seen or name in named or leak != "copy":
                raise UserError(_leak_question(name, leak == "copy"))
            guesses[name] = Guess("ignore", "restate the label")
            del checked[name]

    kinds = {name: guess.kind for name, guess in guesses.items()}
    text_model = _pin_text_model(params, kinds)
    encoders, features = Encoders.fit(graph, columns, kinds, text_model, not by_time)
    # Empty and constant columns go by the shape alone, so that a run stops once they vary.
    unlisted = [EMPTY, CONSTANT, *[Guess("number")] * (len(kinds) > MOST_LISTED)]
    listed = {
        name: kinds[name]
        for name in kinds
        if guesses[name] not in unlisted or (kinds[name] == "ignore" and name in named)
    }
    order = params.date_order or _date_order(encoders)
    notes, warnings = _describe(guesses, "Columns")
    edge_notes, edge_warnings = _describe(edges.guesses, "Edge columns")
    notes, warnings = notes + edge_notes, warnings + edge_warnings
    notes += [f"Dates such as 01/02/2024 are read {order}"] * bool(order)
    notes += [f"Text is embedded by {text_model}"] * bool(text_model)
    settled = params.replace(columns=listed, date_order=order, text_model=text_model, shape=shape)
    return Prepared(
        graph,
        labelled,
        features,
        encoders,
        edges.edges if by_time or not params.is_about_links else edges.edges._replace(times=None),
        edges.encoders,
        settled,
        notes,
        warnings,
        NodeSets.of(graph.linked) if graph.linked else None,
    )


def _find(columns: Columns, name: str, key: str) -> list[str]:
    """The column of that name; or a record's fields, such as home.town for home."""
    if column := columns.get(name):
        return [column.name]
    if fields := [field for field in columns.all if field.startswith(f"{name}.")]:
        return fields
    raise UserError(
        f"prepare.{key} names {name!r}, which is not a feature column of the nodes. "
        + (suggest(name, columns.all) if columns.all else "Remove it.")
    )


def _guess(columns: Columns, named: dict[str, Kind], recorded: Shape) -> dict[str, Guess]:
    numbers, guesses = set(recorded.get("numbers", [])), {}
    for name in columns.all:
        column = columns.as_listed(name)
        kind = named.get(name, "number" if name in numbers else None)
        if kind == "ignore":
            guesses[name] = Guess(kind, infer(column).reason)
        else:
            guesses[name] = Guess(kind) if kind else infer(column)
    return guesses


def _pin_text_model(params: PrepareParams, kinds: dict[str, str]) -> str | None:
    if params.text_model and "text" not in kinds.values():
        raise UserError(
            "prepare.text_model is set, but no column of the nodes is text. Name one with "
            "--column NAME=text (prepare.columns), or leave the model out."
        )
    return pin(params.text_model) if params.text_model else None


def _leak_question(name: str, is_copy: bool) -> str:
    fault = (
        "merely restates the label, so a model would learn nothing from the rest"
        if is_copy
        else "marks most nodes of one class and hardly any other, as if it had been filled in or "
        "changed once the label was known"
    )
    return (
        f"Column {name!r} {fault}. Leave it out with --ignore ({{{name!r}: ignore}} in "
        "prepare.columns). If it is known before the label is, name it with --keep (prepare.keep)."
    )


def _date_order(encoders: Encoders) -> str | None:
    """The order of day and month, if the columns that show one agree."""
    shown = {e.day_first for e in encoders.columns.values() if isinstance(e, Date)} - {None}
    return {True: "day_first", False: "month_first"}[bool(shown.pop())] if len(shown) == 1 else None


def _describe(guesses: dict[str, Guess], what: str) -> tuple[list[str], list[str]]:
    """A line for each kind of column, and one for each reason to leave columns out."""
    groups: dict[Guess, list[str]] = {}
    for name, guess in guesses.items():
        groups.setdefault(guess, []).append(name)
    notes, warnings = [], []
    for (kind, reason), names in groups.items():
        if reason:
            warnings.append(f"{what} left out, as they {reason}: {some(names)}")
        elif kind == "ignore":
            notes.append(f"{what} left out, as prepare.columns says: {some(names)}")
        else:
            notes.append(f"{what} of kind {kind}: {some(names)}")
    return notes, warnings
