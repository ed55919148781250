"""Node and edge tables, in whichever format their first bytes show."""

from collections.abc import Callable, Mapping
from pathlib import Path

import pyarrow as pa

from gcnpipe.core.errors import UserError
from gcnpipe.graph.arrow import as_text
from gcnpipe.graph.columns import PrepareParams, fold
from gcnpipe.graph.ends import usual_ends
from gcnpipe.graph.ids import ABSENT, IdIndex
from gcnpipe.graph.roles import id_candidates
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
    names = [params.id, params.label] if known is None else [params.id, *params.columns]
    by_position = known is None and fold(params.label or "").removeprefix("column").isdecimal()
    hints = Hints(
        "nodes",
        is_header=lambda row: has_any(row, names),
        is_data=lambda row: by_position and not str(params.label).isdecimal(),
    )
    nodes = read_table(Path(files["nodes"]), hints)
    if "edges" not in files:
        return nodes, None

    def names_the_ends(row: Row) -> bool:
        given = has_any(row, [params.edge_from]) and has_any(row, [params.edge_to])
        return given or bool(usual_ends(row))

    def holds_a_node(row: Row) -> bool:
        given = nodes.get(params.id)
        ranked = [(0, given)] if given else id_candidates(nodes, params)
        indexes = (IdIndex(as_text(nodes.cells[name]), known) for _, name in ranked)
        cells = pa.array(row[:2])
        return any((index.find(cells) != ABSENT).any() for index in indexes)

    edges = read_table(Path(files["edges"]), Hints("edges", names_the_ends, holds_a_node))
    if known is None and not len(edges.cells):
        raise UserError(f"{edges.name} has no edges. Give one pair of node IDs in each row.")
    return nodes, edges
