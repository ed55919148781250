"""Predictions as a table, and as a file that is safe to open in a spreadsheet."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq

from gcnpipe.core import spreadsheet
from gcnpipe.core.files import atomic
from gcnpipe.data.arrays import Array, chunks
from gcnpipe.data.arrow import is_text
from gcnpipe.data.examples import Examples, Split
from gcnpipe.data.predictions import Predictions
from gcnpipe.tasks.target import Answers, Target


def answer_table(
    ids: pa.Array, target: Target, answers: Answers, split: pa.Array, labels: pa.Array
) -> pa.Table:
    leading, trailing = target.columns(answers)
    return pa.table({"id": ids, **leading, "split": split, **trailing, "label": labels})


def label_cells(target: Target, known: Examples, nodes: Array) -> pa.Array:
    """Each node's known label, or null."""
    rows = known.nodes.searchsorted(nodes).clip(max=len(known) - 1)
    cells = target.label_cells(known.targets[rows])
    return pc.if_else(known.nodes[rows] == nodes, cells, None)


def known_tables(
    ids: pa.Array,
    nodes: Array,
    target: Target,
    predictions: Predictions,
    split: Split,
    known: Examples,
) -> Iterator[pa.Table]:
    """These nodes of the project's own data, a slice at a time."""
    for some in slices(nodes, predictions):
        answers, labels = target.answer(predictions, some), label_cells(target, known, some)
        yield answer_table(ids.take(some), target, answers, part_cells(split, some), labels)


def slices(nodes: Array, predictions: Predictions) -> Iterator[Array]:
    return (nodes[rows] for rows in chunks(len(nodes), predictions.outputs[:, 0].size))


def part_cells(split: Split, nodes: Array) -> pa.Array:
    """Each node's part of the split."""
    places = np.full(len(nodes), len(split), np.int8)
    for place, part in enumerate(split.values()):
        places[np.isin(nodes, part.nodes)] = place
    return pa.array([*split, "none"]).take(places)


def write_predictions(path: Path, tables: Iterable[pa.Table]) -> None:
    with atomic(path) as partial, partial.open("wb") as file:
        for index, table in enumerate(tables):
            columns = {name: _as_text(table[name]) for name in table.column_names}
            options = pyarrow.csv.WriteOptions(include_header=index == 0)
            pyarrow.csv.write_csv(pa.table(columns), file, options)


def write_embeddings(path: Path, ids: pa.Array, nodes: Array, embeddings: Array) -> None:
    names = ["id", *(f"e{index}" for index in range(embeddings.shape[1]))]
    schema = pa.table([ids[:0], *embeddings[:0].T], names).schema
    with atomic(path) as partial, pq.ParquetWriter(partial, schema, use_dictionary=False) as writer:
        for rows in chunks(len(nodes), embeddings.shape[1]):
            writer.write_table(pa.table([ids.take(nodes[rows]), *embeddings[nodes[rows]].T], names))


def _as_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """`spreadsheet.escape_formula`, for a whole column."""
    if not is_text(column):
        return column
    marked = pc.replace_substring_regex(column, spreadsheet.FORMULA, r"'\1")
    return pc.if_else(pc.match_substring_regex(column, spreadsheet.NUMBER), column, marked)
