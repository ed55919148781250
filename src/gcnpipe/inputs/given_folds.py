"""The user's own folds: a table of IDs, each with the fold in which it is tested."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from gcnpipe.core.errors import UserError
from gcnpipe.data.arrow import as_text
from gcnpipe.data.graph import Graph
from gcnpipe.inputs.formats.any_table import read_table
from gcnpipe.inputs.given_split import parts_of_folds
from gcnpipe.inputs.id_index import ABSENT, IdIndex
from gcnpipe.inputs.infer.header import Hints

MOST_FOLDS = 100


def add_folds(graph: Graph, path: Path) -> Graph:
    table = read_table(path, Hints("folds"))
    if len(table.names) != 2:
        raise UserError(f"{path} needs two columns, an ID and a fold, and has {table.names}.")
    fold_column, key = sorted(table.names, key=lambda name: len(table.cells[name].unique()))
    rows = IdIndex(graph.ids).find(table.cells[key], table.where(key))
    if (rows == ABSENT).any() or len(np.unique(rows)) < len(rows):
        raise UserError(f"{table.where(key)} must hold the data's IDs, each at most once.")
    cells = as_text(table.cells[fold_column]).fill_null("").to_pylist()
    names = sorted(set(cells) - {""}, key=lambda name: (len(name), name))  # 9 comes before 10
    if not 1 < len(names) <= MOST_FOLDS:
        raise UserError(
            f"{table.where(fold_column)} has {len(names):,} folds. Give 2 to {MOST_FOLDS}."
        )
    numbers, fold = {name: number for number, name in enumerate(names)}, np.full(len(graph), -1)
    fold[rows] = [numbers.get(cell, -1) for cell in cells]
    note = f"Folds: {len(names)}, from {path.name}; fold {names[0]} is the project's own test part"
    return replace(graph, parts=parts_of_folds(fold), notes=[*graph.notes, note])
