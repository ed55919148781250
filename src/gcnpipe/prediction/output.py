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
from gcnpipe.data.examples import Examples, PartName
from gcnpipe.data.predictions import Predictions
from gcnpipe.tasks.classes.calibration import Calibration


def prediction_table(
    ids: pa.Array,
    calibrated: Array,
    classes: list[str],
    calibration: Calibration,
    split: pa.Array | None = None,
) -> pa.Table:
    """`set` lists the classes that cannot be ruled out, the likeliest first."""
    names = pa.array(classes)
    order = np.argsort(-calibrated, axis=1, kind="stable")
    members = np.take_along_axis(calibration.sets(calibrated), order, axis=1)
    offsets = np.r_[0, members.sum(1).cumsum()].astype(np.int32)
    rounded, predicted = calibrated.T.round(6), calibration.decide(calibrated)
    columns = {
        "id": ids,
        "predicted": names.take(predicted),
        "confidence": rounded[predicted, np.arange(len(predicted))],
        "set": pc.binary_join(pa.ListArray.from_arrays(offsets, names.take(order[members])), "|"),
        "split": pa.repeat("new", len(ids)) if split is None else split,
    }
    return pa.table(columns | {f"p_{name}": p for name, p in zip(classes, rounded, strict=True)})


def known_tables(
    ids: pa.Array,
    scores: Predictions,
    classes: list[str],
    calibration: Calibration,
    split: dict[PartName, Examples],
) -> Iterator[pa.Table]:
    """Every node of the trained graph, a slice at a time."""
    places = np.full(len(ids), len(split), np.int8)
    for place, part in enumerate(split.values()):
        places[part.nodes] = place
    names = pa.array([*split, "none"])
    for rows in chunks(len(ids), len(scores.logits) * len(classes)):
        calibrated = calibration.apply(scores.probabilities(rows))
        yield prediction_table(
            ids[rows], calibrated, classes, calibration, names.take(places[rows])
        )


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
