"""Node and edge tables, in whichever format their first bytes show."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path

import pyarrow as pa

from gcnpipe.core.errors import UserError
from gcnpipe.graph.arrow import as_text, has_text
from gcnpipe.graph.columns import PrepareParams, fold
from gcnpipe.graph.ends import usual_ends
from gcnpipe.graph.id_column import id_candidates
from gcnpipe.graph.ids import ABSENT, IdIndex
from gcnpipe.graph.table import Table
from gcnpipe.readers import limits
from gcnpipe.readers.damage import reading
from gcnpipe.readers.delimited import read_delimited
from gcnpipe.readers.header import Hints, Row, has_any
from gcnpipe.readers.parquet import read_parquet
from gcnpipe.readers.xlsx import read_xlsx

TABLE_READERS: dict[bytes, Callable[[Path, Hints], Table]] = {  # by a file's first bytes
    b"PAR1": read_parquet,
    b"PK\x03\x04": read_xlsx,
    b"": read_delimited,
}


def read_table(path: Path, hints: Hints) -> Table:
    with reading(path, "a table"):
        read = next(r for magic, r in TABLE_READERS.items() if limits.starts_with(path, magic))
    if path.suffix.lower() in (".json", ".npy", ".npz", ".xls"):
        raise UserError(f"{path} is not a table. Give {hints.role} as CSV, Parquet or xlsx.")
    return read(path, hints)


def read_tables(
    files: Mapping[str, Path], params: PrepareParams, known: pa.Array | None = None
) -> tuple[Table, Table | None]:
    names = [params.id, params.label or "label"] if known is None else [params.id, *params.columns]
    # A label such as column3 that no header holds says that there is no header.
    by_position = known is None and _is_position(params.label)
    hints = Hints(
        "nodes", lambda row: has_any(row, names), lambda row: by_position, not by_position
    )
    nodes = read_table(Path(files["nodes"]), hints)
    if "edges" not in files or not len(nodes.cells):
        return nodes, None

    def names_the_ends(row: Row) -> bool:
        given = has_any(row, [params.edge_from]) and has_any(row, [params.edge_to])
        return given or bool(usual_ends(row))

    def holds_a_node(row: Row) -> bool:
        given = nodes.get(params.id)
        columns = [given] if given else [c.name for c in id_candidates(nodes, params)]
        usable = (nodes.cells[name] for name in columns if has_text(nodes.cells[name]))
        indexes = (IdIndex(as_text(column), known) for column in usable)
        cells = pa.array(row[:2])
        return any((index.find(cells) != ABSENT).any() for index in indexes)

    hints = Hints("edges", names_the_ends, holds_a_node, not _is_position(params.edge_from))
    edges = read_table(Path(files["edges"]), hints)
    if edges.name == nodes.name:
        raise UserError(
            f"{nodes.name} would be both the nodes and the edges. Give two files, or a workbook "
            "with sheets named 'nodes' and 'edges'."
        )
    if known is None and not len(edges.cells):
        raise UserError(f"{edges.name} has no edges. Give one pair of node IDs in each row.")
    return nodes, edges


def _is_position(name: str | None) -> bool:
    return bool(re.fullmatch(r"column\d+", fold(name or "")))
