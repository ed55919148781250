"""A graph from tables whose IDs and links the params name."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pyarrow as pa

from gcnpipe.core.errors import UserError, some
from gcnpipe.data.arrays import Array
from gcnpipe.data.graph import Graph, LabelColumns
from gcnpipe.data.linked import MOST_SETS, EdgeType, Linked, Schema
from gcnpipe.data.params import Kind, PrepareParams
from gcnpipe.inputs.edge_only import edge_only_ids
from gcnpipe.inputs.given_split import MASK_NAMES, find_split, parts_from_table
from gcnpipe.inputs.id_index import ABSENT, IdIndex, in_id_order, written_type
from gcnpipe.inputs.linked.foreign_keys import KeyColumn, column_relations, read_edges
from gcnpipe.inputs.linked.node_sets import NO_IDS, graph_ids, rows_and_ids, split_known
from gcnpipe.inputs.linked.qualified_names import find_columns, find_labels, require_columns
from gcnpipe.inputs.node_table import feature_columns, id_type
from gcnpipe.inputs.table import ROW_INDEX, Table, in_memory


def build_graph(
    tables: Mapping[str, Table], params: PrepareParams, known: pa.Array | None
) -> Graph:
    """With `known`, any of the tables may be missing."""
    builder = _Builder(dict(tables), params, known)
    builder.read_nodes()
    builder.fill_extensions()
    builder.add_keys()
    builder.align_rows()
    return builder.graph()


def schema_of(params: PrepareParams) -> Schema:
    sets = [name for name, table in params.tables.items() if table.is_set]
    relations = []
    for name, table in params.tables.items():
        links = {column: sets.index(target) for column, target in (table.links or {}).items()}
        if table.kind == "edges":
            relations.append(EdgeType(name, *links.values()))
        for relation, columns in _column_relations(name, params).items():
            relations.append(
                EdgeType(relation, sets.index(table.extends or name), links[columns[0]])
            )
    if max(len(sets), len(relations)) > MOST_SETS:
        raise UserError(
            f"There are {len(sets)} sets of nodes and {len(relations)} relations, and the limit "
            f"for each is {MOST_SETS}. Leave out some tables or links."
        )
    return Schema(sets, relations)


def _column_relations(name: str, params: PrepareParams) -> dict[str, list[str]]:
    table = params.tables[name]
    return column_relations(name, table.links or {}) if table.kind == "nodes" else {}


class _Builder:
    def __init__(self, tables: dict[str, Table], params: PrepareParams, known: pa.Array | None):
        self.tables, self.params, self.specs = tables, params, params.tables
        self.is_update, self.known = known is not None, 0 if known is None else len(known)
        self.schema = schema_of(params)
        self.sets = split_known(self.schema.node_sets, known)
        self.subjects = self.schema.node_sets[0]
        self.row_ids: dict[str, pa.Array] = {}  # of each node table
        self.dropped = {"edges_to_absent_nodes": 0, "repeated_node_rows": 0}
        self.warnings: list[str] = []
        self.links = {name: self._links(name) for name in tables}

    def _links(self, name: str) -> dict[str, tuple[str, str]]:
        """For each link column of the params, its spelling in the table and its set."""
        table, spec, links = self.tables[name], self.specs[name], {}
        for column, target in (spec.links or {}).items():
            if self.is_update and spec.kind == "nodes" and not table.get(column):
                self.warnings.append(f"{table.name} has no column {column!r}, so no such links")
            else:
                links[column] = table.find(column, f"tables.{name}.links"), target
            if self.specs[target].kind == "nodes" and self.specs[target].id is None:
                raise UserError(
                    f"{table.where(column)} links to {target}, which has no ID column. "
                    f"Name one with --id {target}.COLUMN (prepare.tables.{target}.id)."
                )
        return links

    def _id_column(self, name: str) -> str | None:
        column = self.specs[name].id
        return None if column is None else self.tables[name].find(column, f"tables.{name}.id")

    def _members(self, set_name: str) -> list[str]:
        """The set's own table and those that extend it, if they are at hand."""
        names = [set_name, *(n for n, spec in self.specs.items() if spec.extends == set_name)]
        return [name for name in names if name in self.tables]

    def read_nodes(self) -> None:
        for set_name, nodes in self.sets.items():
            for name in self._members(set_name):
                table, column = in_memory(self.tables[name]), self._id_column(name)
                self.tables[name], ids = rows_and_ids(
                    table, column, nodes.known, name == self.subjects
                )
                self.row_ids[name] = ids
                if repeated := len(table.cells) - len(ids):
                    self.dropped["repeated_node_rows"] += repeated
                    line = f"Rows of {table.name} left out, as they repeat another: {repeated:,}"
                    self.warnings.append(line)
            nodes.ids = self.row_ids.get(set_name, NO_IDS)

    def fill_extensions(self) -> None:
        """In an update, a table that adds columns may be left out. Then new nodes' are blank."""
        for name, spec in self.specs.items():
            if spec.extends in self.tables and name not in self.tables:
                blank = pa.table(dict.fromkeys([*spec.columns, str(spec.id)], NO_IDS))
                self.tables[name], self.row_ids[name] = Table(name, blank, decimal="."), NO_IDS
                kinds, nodes = self.params.columns, self.sets[str(spec.extends)]
                free = [c for c in self._free_columns(name) if kinds.get(f"{name}.{c}") != "ignore"]
                if free and (IdIndex(nodes.known).find(nodes.ids) != ABSENT).any():
                    raise UserError(
                        f"A known row of {spec.extends} would lose its columns in {name}: "
                        f"{some(free)}. Give those rows of {name} too."
                    )
                if free:
                    self.warnings.append(f"{name} was not given, so these are blank: {some(free)}")

    def add_keys(self) -> None:
        """Make nodes of the keys that have no table, and number every set's nodes."""
        free = self.known
        adding = self.params.edge_only_nodes == "add" and not self.is_update
        for set_name, nodes in self.sets.items():
            has_table = self.specs[set_name].kind == "nodes"
            found = [NO_IDS]
            for name, links in self.links.items() if adding or not has_table else []:
                if columns := [column for column, to in links.values() if to == set_name]:
                    found.append(edge_only_ids(self.tables[name], columns, nodes.every_id))
            added = in_id_order(pa.concat_arrays(found).unique())
            if has_table and len(added):
                line = f"Nodes of {set_name} with no row, such as {added[0].as_py()!r}"
                self.warnings.append(f"{line}, given blank columns: {len(added):,}")
            nodes.ids = pa.concat_arrays([nodes.ids, added])
            free = nodes.number_from(free)

    def align_rows(self) -> None:
        """Give each node table a row for each node of its set, blank where it has none."""
        for set_name, nodes in self.sets.items():
            for name in self._members(set_name):
                table = self.tables[name]
                if name == set_name and len(table.cells) == len(nodes.ids):
                    continue
                rows = IdIndex(self.row_ids[name]).find(nodes.ids)
                if name != set_name:
                    self._check_extension(name, int(np.count_nonzero(rows != ABSENT)))
                cells = table.cells.take(pa.array(rows, mask=rows == ABSENT))
                self.tables[name] = replace(table, cells=cells)

    def _check_extension(self, name: str, used: int) -> None:
        table, base = self.tables[name], str(self.specs[name].extends)
        keys = KeyColumn(name, table, str(self._id_column(name)), self.sets[base])
        keys.find(table.cells)
        self.warnings += keys.check(self.is_update)
        if (alone := keys.filled - keys.absent - used) > 0:
            line = f"Rows of {name} left out, as their rows of {base} did not come with them"
            self.warnings.append(f"{line}: {alone:,}")

    def graph(self) -> Graph:
        self._find_split()
        sets = list(self.sets.values())
        pairs, edge_columns = zip(*self._relations(), strict=True)
        linked = Linked(
            self.schema,
            np.repeat(np.arange(len(sets), dtype=np.int8), [len(nodes.ids) for nodes in sets]),
            np.repeat(np.arange(len(pairs), dtype=np.int8), list(map(len, pairs))),
            [self._node_columns(name) for name in self.sets],
            list(edge_columns),
            self._restated(),
        )
        graph = Graph(
            ids=graph_ids(sets),
            edges=np.concatenate(pairs, dtype=np.int32),
            params=self.params,
            linked=linked,
            known=self.known,
            dropped=self.dropped,
            warnings=self.warnings,
        )
        if self.subjects in self.tables:
            table, column = self.tables[self.subjects], self._id_column(self.subjects)
            graph = replace(graph, id_type=id_type(table, column, sets[0].ids))
        else:
            graph = replace(graph, id_type=written_type(sets[0].ids))
        if self.is_update:
            return replace(graph, row_nodes=np.concatenate([nodes.numbers for nodes in sets]))
        return graph if self.params.is_about_links else self._with_labels(graph)

    def _relations(self) -> list[tuple[Array, pa.Table | None]]:
        """Each relation's pairs and columns, in the schema's order."""
        relations = []
        for name, spec in self.specs.items():
            if spec.kind == "edges":
                relations.append(self._edge_table(name))
            for columns in _column_relations(name, self.params).values():
                given = [column for column in columns if column in self.links.get(name, {})]
                pairs = [self._link_column(name, column) for column in given]
                relations.append((np.concatenate([np.empty((0, 2), np.int32), *pairs]), None))
        return relations

    def _restated(self) -> tuple[int, ...]:
        came = {
            relation
            for name, links in self.links.items()
            for relation, columns in _column_relations(name, self.params).items()
            if set(columns) <= set(links)
        }
        return tuple(n for n, link in enumerate(self.schema.relations) if link.name in came)

    def _key_column(self, name: str, column: str) -> KeyColumn:
        spelling, target = self.links[name][column]
        return KeyColumn(name, self.tables[name], spelling, self.sets[target])

    def _edge_table(self, name: str) -> tuple[Array, pa.Table | None]:
        if name not in self.tables:
            return np.empty((0, 2), np.int32), None
        ends = [self._key_column(name, column) for column in self.links[name]]
        pairs, cells, rows = read_edges(ends, self._free_columns(name))
        self.warnings += [line for end in ends for line in end.check(self.is_update)]
        self.dropped["edges_to_absent_nodes"] += rows - len(pairs)
        if blank := max(rows - end.filled for end in ends):
            self.warnings.append(f"Rows of {name} left out, as an end is blank: {blank:,}")
        return pairs, None if cells is None else self._features(name, cells)

    def _link_column(self, name: str, column: str) -> Array:
        keys = self._key_column(name, column)
        found = keys.find(self.tables[name].cells)
        self.warnings += keys.check(self.is_update)
        self.dropped["edges_to_absent_nodes"] += keys.absent
        own = self.sets[self.specs[name].extends or name].numbers
        return np.stack([own, found], 1)[found != ABSENT].astype(np.int32)

    def _title(self, name: str, column: str) -> str:
        return column if name == self.subjects else f"{name}.{column}"

    def _free_columns(self, name: str) -> list[str]:
        """Those that are no key, label or split."""
        table, spec = self.tables[name], self.specs[name]
        taken = {ROW_INDEX, *map(table.get, [spec.id, *(spec.links or [])])}
        if self.subjects in (name, spec.extends):
            roles = [*self.params.labels, *filter(None, [self.params.split]), *MASK_NAMES]
            taken |= {column for role in roles for _, column in find_columns(role, {name: table})}
        return [column for column in table.names if column not in taken]

    def _features(self, name: str, cells: pa.Table) -> pa.Table | None:
        """The columns under the graph's names for them, with text parsed where it is numbers."""
        table = self.tables[name]
        kinds: dict[str, Kind] = {}
        for wanted, kind in self.params.columns.items():
            if name == self.subjects or not self._is_of_subjects(wanted):
                kinds |= {column: kind for _, column in find_columns(wanted, {name: table})}
        source = Table(table.name, cells, decimal=table.decimal)
        parsed = feature_columns(source, PrepareParams(columns=kinds))
        if parsed is None:
            return None
        return parsed.rename_columns([self._title(name, c) for c in parsed.column_names])

    def _is_of_subjects(self, column: str) -> bool:
        own = self.tables.get(self.subjects)
        return column in self.specs[self.subjects].columns or bool(own and own.get(column))

    def _node_columns(self, set_name: str) -> pa.Table | None:
        if set_name not in self.tables:
            return None
        columns: dict[str, pa.ChunkedArray] = {}
        for name in self._members(set_name):
            cells = self._features(name, self.tables[name].cells.select(self._free_columns(name)))
            if cells is not None:
                columns |= dict(zip(cells.column_names, cells.columns, strict=True))
        return pa.table(columns) if columns else None

    def _subject_tables(self) -> dict[str, Table]:
        return {name: self.tables[name] for name in self._members(self.subjects)}

    def _find_split(self) -> None:
        params = self.params
        if self.is_update or params.split or params.recorded or params.is_about_links:
            return
        for name, table in self._subject_tables().items():
            free = replace(table, cells=table.cells.select(self._free_columns(name)))
            if column := find_split(free, self.params):
                self.params = self.params.replace(split=self._title(name, column))
                return

    def _with_labels(self, graph: Graph) -> Graph:
        tables = self._subject_tables()
        labels = find_labels(self.params.labels, tables, self.subjects)
        name, table = labels[0][0], tables[labels[0][0]]
        columns = [column for _, column in labels]
        keys = {self._id_column(name), *(column for column, _ in self.links[name].values())}
        if keyed := keys.intersection(columns):
            raise UserError(f"{table.where(str(keyed.pop()))} cannot be both a key and the label.")
        masked = next((each for each in tables.values() if any(map(each.get, MASK_NAMES))), table)
        if self.params.split:
            holder, column = require_columns(self.params.split, tables, "split")[0]
            parts = parts_from_table(tables[holder], column)
        else:
            parts = parts_from_table(masked, None)
        masks = list(filter(None, map(masked.get, MASK_NAMES)))
        return replace(
            graph,
            label_columns=LabelColumns(table.cells.select(columns), table.name, table.decimal),
            parts=parts,
            by_name={"masks": masks} if masks else {},
        )
