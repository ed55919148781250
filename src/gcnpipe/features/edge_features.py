"""Settle what the edge table's other columns are, and encode them."""

import shlex
from dataclasses import dataclass

import numpy as np

from gcnpipe.core.errors import UserError
from gcnpipe.data.edge_list import EdgeList
from gcnpipe.data.graph import Graph
from gcnpipe.data.matrices import dense
from gcnpipe.data.params import ACCEPT, PrepareParams
from gcnpipe.features.columns.column import Columns
from gcnpipe.features.columns.kinds import Guess, infer
from gcnpipe.features.columns.words import commonest
from gcnpipe.features.edge_encoders import (
    TYPE_NAME,
    EdgeEncoders,
    guess_edge_kinds,
    may_be_flags,
    may_be_type,
)
from gcnpipe.features.leaks import find_edge_leaks
from gcnpipe.tasks.labelled import Labelled

_ROLES = "type", "time", "split"


@dataclass(frozen=True)
class EdgeFeatures:
    edges: EdgeList
    encoders: EdgeEncoders
    guesses: dict[str, Guess]
    params: PrepareParams  # with the edges' kinds in `edge_columns`, and out of `columns`


def encode_edges(graph: Graph, labelled: Labelled, nodes: Columns) -> EdgeFeatures:
    """--column and --ignore may name an edge column, if no node column has that name."""
    params, table = labelled.params, Columns(graph, labelled.params.date_order, of_edges=True)
    theirs = {n: kind for n, kind in params.columns.items() if table.get(n) and not nodes.get(n)}
    given, named = {**(params.edge_columns or {}), **theirs}, {}
    for name, kind in given.items():
        if column := table.get(name):
            named[column.name] = kind
        elif kind != "ignore":
            raise UserError(f"The edges no longer have the column {name!r}. {ACCEPT}")
    guesses = guess_edge_kinds(table, named)
    if params.is_about_links:  # an encoder would be fitted to the hidden ones too
        roles = {name: Guess(kind) for name, kind in named.items() if kind in _ROLES}
        guesses = dict.fromkeys(guesses, Guess("ignore", "play no part in links")) | roles
    kinds = {name: guess.kind for name, guess in guesses.items()}
    params = params.replace(
        columns={name: kind for name, kind in params.columns.items() if name not in theirs},
        edge_columns={name: kind for name, kind in given.items() if not table.get(name)} | kinds,
    )
    if params.is_about_links:
        node_times = [name for name, kind in params.columns.items() if kind == "time"]
        encoders = EdgeEncoders.for_links(table, kinds, params.relation, node_times)
    else:
        encoders = EdgeEncoders.fit(table, kinds)
        _refuse_leaks(graph, labelled, table, encoders)
    return EdgeFeatures(encoders.transform(graph, table), encoders, guesses, params)


def relation_hints(graph: Graph, params: PrepareParams, table: int) -> list[str]:
    """For links: a line for each unused column of their `table` that tells types of edge apart."""
    hints = []
    for name, column in Columns(graph, of_edges=True).all.items():
        is_unused = column.table == table and (params.edge_columns or {}).get(name) == "ignore"
        if is_unused and may_be_type(column, infer(column).kind):
            option = shlex.quote(f"{name}={commonest(column.text, 1)[0]}")
            hints.append(
                f"Links are predicted whatever their {name}. "
                f"For one kind only, say --relation {option}"
            )
    return hints


def _refuse_leaks(graph: Graph, labelled: Labelled, table: Columns, encoders: EdgeEncoders) -> None:
    of_few = [n for n, each in encoders.columns.items() if may_be_flags(each)]
    blocks = {name: encoders.block(name, table.all[name]) for name in of_few}
    flags = {name: block for name, block in blocks.items() if np.isin(block, (0, 1)).all()}
    if (name := encoders.type_column) and not TYPE_NAME.search(name):
        flags[name] = dense(encoders.types.transform(table.all[name]))
    kept = {column.name for column in map(table.get, labelled.params.keep) if column}
    checked = [(table.all[name], block) for name, block in flags.items() if name not in kept]
    for name in find_edge_leaks(graph, checked, labelled.target, labelled.examples):
        raise UserError(
            f"Edge column {name!r} marks edges of most nodes of one class and of hardly any other, "
            "as if it had been filled in once the label was known. Leave it out with --ignore "
            "(prepare.edge_columns). If it is known before the label is, name it with --keep."
        )
