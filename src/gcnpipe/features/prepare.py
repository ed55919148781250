"""Encode a graph's features, and save everything that later stages need of it."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from gcnpipe.core.errors import UserError, some, suggest
from gcnpipe.data.examples import Examples
from gcnpipe.data.graph import Graph
from gcnpipe.data.linked import NodeSets
from gcnpipe.data.params import Kind, PrepareParams, fold
from gcnpipe.features.columns.column import Columns
from gcnpipe.features.columns.dates import Date
from gcnpipe.features.columns.kinds import CONSTANT, EMPTY, Guess, infer
from gcnpipe.features.edge_features import encode_edges
from gcnpipe.features.encoders import Encoders
from gcnpipe.features.leaks import find_leaks, only_for_labelled
from gcnpipe.features.prepared import Prepared
from gcnpipe.features.shape import Shape, require_shape, shape_of
from gcnpipe.features.text.store import pin
from gcnpipe.features.timeline import Cut
from gcnpipe.features.update_encoding import encode_update
from gcnpipe.tasks.labelled import Labelled

MOST_LISTED = 100  # columns; in a wider table, plain numbers go without saying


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
