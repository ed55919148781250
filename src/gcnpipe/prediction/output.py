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
from gcnpipe.data.examples import Examples, Split
from gcnpipe.data.predictions import Predictions
from gcnpipe.tasks.target import Answers, Target


def answer_table(
    ids: pa.Array,
    target: Target,
    answers: Answers,
    split: pa.Array | None = None,
    labels: pa.Array | None = None,
) -> pa.Table:
    """With no `split` and `labels`, the nodes are new ones."""
    leading, trailing = target.columns(answers)
    parts = pa.repeat("new", len(ids)) if split is None else split
    known = (
        pa.nulls(len(ids), pa.array(leading["predicted"][:0]).type) if labels is None else labels
    )
    return pa.table({"id": ids, **leading, "split": parts, **trailing, "label": known})


def known_tables(
    ids: pa.Array, target: Target, predictions: Predictions, split: Split, known: Examples
) -> Iterator[pa.Table]:
    """Every node of the trained graph, a slice at a time."""
    places = np.full(len(ids), len(split), np.int8)
    for place, part in enumerate(split.values()):
        places[part.nodes] = place
    names = pa.array([*split, "none"])
    row_of = np.full(len(ids), -1, np.int32)
    row_of[known.nodes] = np.arange(len(known))
    cells = target.label_cells(known.targets)
    for rows in chunks(len(ids), predictions.outputs[:, 0].size):
        answers = target.answer(predictions, rows)
        labels = cells.take(pa.array(row_of[rows], mask=row_of[rows] < 0))
        yield answer_table(ids[rows], target, answers, names.take(places[rows]), labels)


def write_predictions(path: Path, tables: Iterable[pa.Table]) -> None:
    with atomic(path) as partial, partial.open("wb") as file:
        for index, table in enumerate(tables):
            columns = {name: _as_text(table[name]) for name in table.column_names}
            options = pyarrow.csv.WriteOptions(include_header=index == 0)
            pyarrow.csv.write_csv(pa.table(columns), file, options)


def write_embeddings(path: Path, ids: pa.Array, embeddings: Array) -> None:
    names = ["id", *(f"e{index}" for index in range(embeddings.shape[1]))]
    schema = pa.table([ids[:0], *embeddings[:0].T], names).schema
    with atomic(path) as partial, pq.ParquetWriter(partial, schema, use_dictionary=False) as writer:
        for rows in chunks(*embeddings.shape):
            writer.write_table(pa.table([ids[rows], *embeddings[rows].T], names))


def _as_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """`spreadsheet.as_text`, for a whole column."""
    if pa.types.is_floating(column.type):
        return column
    marked = pc.replace_substring_regex(column, spreadsheet.FORMULA, r"'\1")
    return pc.if_else(pc.match_substring_regex(column, spreadsheet.NUMBER), column, marked)
