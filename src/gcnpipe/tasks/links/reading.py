"""Which of a graph's edges are the links to predict, and which of their columns play a part."""

from shlex import quote

import numpy as np
import pyarrow as pa
from msgspec.structs import replace

from gcnpipe.core.errors import UserError, some, suggest
from gcnpipe.data.arrays import Array
from gcnpipe.data.examples import Examples
from gcnpipe.data.graph import Graph
from gcnpipe.data.pairs import pair_keys
from gcnpipe.data.params import LINKS, PrepareParams, fold
from gcnpipe.data.predicted_relation import PredictedRelation
from gcnpipe.inputs.given_split import NO_PART, find_split, parts_from_words
from gcnpipe.inputs.spelling import distinct
from gcnpipe.inputs.table import Table
from gcnpipe.tasks.labelled import Labelled
from gcnpipe.tasks.links.target import Links

MOST_KINDS = 20  # values in a column that says what kind of edge each is
RETURNED = 0.1, 0.9  # links have a direction if a share between these is returned


def read_links(graph: Graph) -> Labelled:
    """No node has a label. The params say how the edges were read."""
    if graph.is_many:
        raise UserError("Links are predicted in one graph. Leave out --graphs, or --task links.")
    params, tables = graph.params, _edge_tables(graph)
    number, column, value = _choose(graph, tables)
    table = tables[number]
    rows = np.flatnonzero(graph.linked.edge_sets == number) if graph.linked else slice(None)
    relation = PredictedRelation(marked=column is not None)
    if graph.linked:
        link = graph.linked.schema.relations[number]
        relation = PredictedRelation(False, link.source, link.target, number, relation.marked)

    pairs = graph.edges[rows]
    if column is not None:
        codes, words = distinct(table.cells[column], table.where(column))
        pairs = pairs[codes == words.index(value)]
    directed = not relation.is_two_sided and params.directed
    if directed is None:
        directed = RETURNED[0] <= _share_returned(pairs) <= RETURNED[1]
    relation = replace(relation, directed=directed)

    kinds = dict(params.edge_columns or {}) | ({column: "type"} if column else {})
    if split := _split_column(table, params):
        kinds[split] = "split"
    name = f"{column}={value}" if column else table.name if graph.linked else None
    params = params.replace(
        task=LINKS, relation=name, directed=directed, split=None, edge_columns=kinds
    )
    parts = None
    if split:
        parts = np.full((1, len(graph.edges)), NO_PART, np.int8)
        parts[:, rows] = parts_from_words(table.cells[split], table.where(split))
    nobody = Examples(np.empty(0, np.int32), np.empty(0, np.int32))
    notes = [f"Task: links; {_in_words(graph, relation, name)}"]
    return Labelled(Links(relation=relation), nobody, params, notes=notes, edge_parts=parts)


def _edge_tables(graph: Graph) -> list[Table]:
    """For each relation, its name and its columns."""
    if not graph.linked:
        return [Table("the edges", graph.edge_columns or pa.table({}))]
    named = zip(graph.linked.schema.relations, graph.linked.edge_columns, strict=True)
    return [Table(link.name, columns or pa.table({})) for link, columns in named]


def _choose(graph: Graph, tables: list[Table]) -> tuple[int, str | None, str]:
    """The table that `prepare.relation` means, and any column and value that narrow it down."""
    wanted, specs = graph.params.relation, graph.params.tables
    whole = {table.name: (number, None, "") for number, table in enumerate(tables)}
    if wanted is None:
        own = [name for name in whole if not specs or name in specs] or list(whole)
        if len(own) > 1:
            choices = " or ".join(f"--relation {quote(name)}" for name in own)
            raise UserError(f"There are several relations. Say which to predict: {choices}.")
        return whole[own[0]]
    options: dict[str, tuple[int, str | None, str]] = dict(whole) if graph.linked else {}
    for number, table in enumerate(tables):
        for name in table.names:
            if len(table.cells[name].unique()) <= MOST_KINDS:
                words = filter(None, distinct(table.cells[name], table.where(name))[1])
                options |= {f"{name}={word}": (number, name, word) for word in words}
    spellings = {key: {key, key.partition(".")[2], found[2]} for key, found in options.items()}
    meant = [key for key in options if fold(wanted) in map(fold, spellings[key])]
    if wanted not in options and len(meant) != 1:
        remedy = f"It could mean {some(meant)}." if meant else suggest(wanted, options)
        raise UserError(
            f"--relation (prepare.relation) cannot be {wanted!r}. It names a table of edges, or a "
            f"kind of edge as COLUMN=VALUE. {remedy if options else 'Here, leave it out.'}"
        )
    return options[wanted if wanted in options else meant[0]]


def _share_returned(pairs: Array) -> float:
    keys = np.unique(pair_keys(pairs[pairs[:, 0] != pairs[:, 1]]))
    return float(np.isin(keys, pair_keys(pairs[:, ::-1])).sum() / max(len(keys), 1))


def _split_column(table: Table, params: PrepareParams) -> str | None:
    recorded = [name for name, kind in (params.edge_columns or {}).items() if kind == "split"]
    if name := params.split or next(iter(recorded), None):
        return table.get(f"{table.name}.{name}") or table.find(name, "split")
    return None if params.recorded else find_split(table, params)


def _in_words(graph: Graph, relation: PredictedRelation, name: str | None) -> str:
    of = f"those of {name}, " if name else ""
    if graph.linked and relation.is_two_sided:
        sets = graph.linked.schema.node_sets
        return f"{of}from {sets[relation.source]} to {sets[relation.target]}"
    if relation.directed:
        return f"{of}with a direction (--undirected ignores it)"
    return f"{of}with no direction (--directed gives them one)"
