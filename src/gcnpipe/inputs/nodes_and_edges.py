"""A file of nodes and a file of edges. The nodes' IDs help to tell if the edges have a header."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from gcnpipe.core.errors import UserError
from gcnpipe.data.arrow import as_text, has_text
from gcnpipe.data.params import PrepareParams, fold
from gcnpipe.inputs.edges import no_edges
from gcnpipe.inputs.formats.any_table import read_table
from gcnpipe.inputs.id_index import ABSENT, IdIndex, id_pattern
from gcnpipe.inputs.infer.ends import usual_ends
from gcnpipe.inputs.infer.header import Hints, Row, has_any
from gcnpipe.inputs.infer.id_column import Rank, id_candidates
from gcnpipe.inputs.table import Table, is_position


def read_tables(
    files: Mapping[str, Path], params: PrepareParams, known: pa.Array | None = None
) -> tuple[Table, Table | None]:
    names = (
        [params.id, *(params.labels or ["label"])]
        if known is None
        else [params.id, *params.columns]
    )
    # A label such as column3 that no header holds says that there is no header.
    by_position = known is None and any(is_position(fold(name)) for name in params.labels)
    hints = Hints(
        "nodes", lambda row: has_any(row, names), lambda row: by_position, not by_position
    )
    nodes = read_table(Path(files["nodes"]), replace(hints, encoding=params.encodings.get("nodes")))
    if params.id is None and any(Path(files["nodes"]).glob("*=*/")):
        _require_ids(nodes, params)
    if "edges" not in files or not len(nodes.cells):
        return nodes, None

    def names_the_ends(row: Row) -> bool:
        given = has_any(row, [params.edge_from]) and has_any(row, [params.edge_to])
        return given or bool(usual_ends(row))

    def holds_a_node(row: Row) -> bool:
        given = nodes.get(params.id)
        columns = [given] if given else [c.name for c in id_candidates(nodes, params)]
        usable = (nodes.cells[name] for name in columns if has_text(nodes.cells[name]))
        indexes = [IdIndex(as_text(column), known) for column in usable]
        cells = pa.array(row[:2])
        forms = {id_pattern(index.ids[0].as_py() or "") for index in indexes} - {None}
        alike = known is None and forms.issuperset(map(id_pattern, row[:2]))  # they may have no row
        return alike or any((index.find(cells) != ABSENT).any() for index in indexes)

    in_comment = not is_position(fold(params.edge_from or ""))
    hints = Hints("edges", names_the_ends, holds_a_node, in_comment)
    edges = read_table(Path(files["edges"]), replace(hints, encoding=params.encodings.get("edges")))
    if edges.name == nodes.name:
        raise UserError(
            f"{nodes.name} would be both the nodes and the edges. Give two files, or a workbook "
            "with sheets named 'nodes' and 'edges'."
        )
    if known is None and not len(edges.cells):
        raise no_edges(edges)
    return nodes, edges


def _require_ids(nodes: Table, params: PrepareParams) -> None:
    """Partitioning puts rows in another order, so row numbers would name the wrong nodes."""
    for candidate in id_candidates(nodes, params):
        ids = candidate.ids(nodes)
        distinct = len(ids.unique()) == len(ids)
        whole = not pc.match_substring_regex(ids, r"^-?\d*\.\d+$").true_count
        if candidate.rank == Rank.NAMED_ID or (distinct and whole):
            return
    raise UserError(
        f"{nodes.name} has no column of IDs, and its partitions have reordered its rows. "
        "Save it again with the IDs as a column, or name that column with --id or prepare.id."
    )
