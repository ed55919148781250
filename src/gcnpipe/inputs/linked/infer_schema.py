"""A guess at `prepare.tables`: each table's IDs and links, where the params do not say."""

from collections.abc import Callable, Mapping
from difflib import get_close_matches
from shlex import quote

import pyarrow as pa
from msgspec.structs import replace

from gcnpipe.core.errors import UserError, some
from gcnpipe.data.params import PrepareParams, TableParams, fold
from gcnpipe.inputs.from_edges import find_ends, kinds_of_ends, matching_set
from gcnpipe.inputs.id_index import id_pattern
from gcnpipe.inputs.linked.keys import Keys, Values, id_columns, is_measurement, sampled
from gcnpipe.inputs.linked.link_finder import LinkFinder
from gcnpipe.inputs.linked.name_matching import (
    NameMatch,
    is_code_name,
    is_key_name,
    is_same_word,
    mentions,
    name_match,
    noun,
    unique_name,
)
from gcnpipe.inputs.linked.parts import are_numbered, common_name, concat_parts, same_columns
from gcnpipe.inputs.linked.qualified_names import (
    ColumnRef,
    find_columns,
    find_labels,
    require_columns,
)
from gcnpipe.inputs.table import ROW_INDEX, Table

_NO_LINK = "none"  # as in --link loan.account_id=none


def guess_tables(
    tables: Mapping[str, Table], params: PrepareParams
) -> tuple[dict[str, Table], PrepareParams]:
    """The tables with their parts joined, and params that leave nothing about them open."""
    guess = _SchemaGuesser(dict(tables), params)
    guess.join_parts("nodes", guess.are_node_parts)
    nodes = {n: guess.tables[n] for n, spec in guess.specs.items() if spec.kind == "nodes"}
    if not (nodes or params.is_about_links):
        raise UserError("There is no table of nodes. Give the one with the labels as --nodes.")
    first = None if guess.open else next(iter(nodes), None)
    labels = [] if params.is_about_links else find_labels(params.labels, nodes, first)
    guess.find_ids(labels)
    guess.find_extensions(labels)
    guess.find_links(labels)
    guess.join_parts("edges", guess.are_edge_parts)
    return guess.tables, guess.as_params(labels)


def _is_own_code(column: str, table: str) -> bool:
    return is_code_name(column) and (
        not noun(column) or name_match(column, table) == NameMatch.WHOLLY
    )


class _SchemaGuesser:
    def __init__(self, tables: dict[str, Table], params: PrepareParams) -> None:
        self.tables, self.params, self.specs = tables, params, dict(params.tables)
        self.open = [name for name in tables if self.specs[name].links is None]
        self.keys: dict[str, Keys] = {}
        self.tables |= {name: sampled(tables[name]) for name in self.open}

    def join_parts(self, kind: str, belong: Callable[[str, str], bool]) -> None:
        groups: list[list[str]] = []
        for name in self.open:
            if self.specs[name].kind == kind and not self.specs[name].files:
                table = self.tables[name]
                alike = (g for g in groups if same_columns(self.tables[g[0]], table))
                if group := next((g for g in alike if belong(g[0], name)), None):
                    group.append(name)
                else:
                    groups.append([name])
        for group in (group for group in groups if len(group) > 1):
            name = unique_name(common_name(group), set(self.specs) - set(group))
            self.tables[name] = concat_parts([self.tables.pop(part) for part in group])
            spec = replace(self.specs[group[0]], files=group)
            self.specs = {
                name if old in group else old: spec if old in group else other
                for old, other in self.specs.items()
            }
            self.open = [old for old in self.open if old not in group] + [name]

    def are_node_parts(self, one: str, other: str) -> bool:
        """Authors and venues may both be `id,name`. Then their IDs clash, or differ in form."""
        if are_numbered(one, other):
            return True
        first, second = self.tables[one], self.tables[other]
        named, rest = id_columns(one, first, set())
        column = next(iter(named + rest), None)
        if not first.has_header or column is None or noun(column):
            return first.has_header
        ids = [Values.of(table, str(table.get(column))) for table in (first, second)]
        if ids[0] is None or ids[1] is None:
            return False
        forms = {id_pattern(values.cells[0].as_py()) for values in ids if values}
        return len(forms) == 1 and Keys(first, column).fit(ids[1]).share < 0.5

    def are_edge_parts(self, one: str, other: str) -> bool:
        named = self.tables[one].has_header or are_numbered(one, other)
        targets = [list((self.specs[name].links or {}).values()) for name in (one, other)]
        return named and targets[0] == targets[1]

    def find_ids(self, labels: list[ColumnRef]) -> None:
        stated: dict[str, str] = {}
        if self.params.id is not None:
            found = dict(require_columns(self.params.id, self.tables, "id"))
            subjects = labels[0][0] if labels else None
            stated = {subjects: found[subjects]} if subjects in found else found
        for name, table in self.tables.items():
            spec = self.specs[name]
            if name in stated and spec.kind == "nodes":
                spec = replace(spec, id=stated[name])
            if spec.id is not None:
                spec = replace(spec, id=table.find(spec.id, f"tables.{name}.id"))
            elif name in self.open:
                spec = replace(spec, id=self._id_column(name, {c for t, c in labels if t == name}))
            if name in self.open and spec.kind == "edges" and self._is_referred_to(name, spec.id):
                spec = replace(spec, kind="nodes")
            self.specs[name] = spec
            if spec.kind == "nodes" and spec.is_set and spec.id is not None:
                self.keys[name] = Keys(table, spec.id)

    def _id_column(self, name: str, labels: set[str]) -> str | None:
        table = self.tables[name]
        named, others = id_columns(name, table, labels)
        if self.specs[name].kind == "edges":  # devices.csv may be account_id,device_id
            first = [c for c in named if (found := Values.of(table, c)) and found.all_differ]
            return first[0] if first and len(table.names) > 2 else None
        first = [column for column in table.names if column != ROW_INDEX][:1]
        likely = [c for c in others if c in first or is_key_name(c) or _is_own_code(c, name)]
        if named or (likely and (is_key_name(likely[0]) or not table.has_header)):
            return (named or likely)[0]
        used = (c for c in [*likely, *others] if self._is_referred_to(name, c))
        own = (
            c
            for c in likely
            if is_key_name(c) or name_match(c, name) or not is_measurement(table, c)
        )
        return next(used, None) or next(own, None)

    def _is_referred_to(self, name: str, column: str | None) -> bool:
        """Does another table hold this column's values, under a name for it or beyond chance?"""
        if column is None:
            return False
        keys, is_edges = Keys(self.tables[name], column), self.specs[name].kind == "edges"
        for other, table in self.tables.items():
            for each in table.names if other != name else []:
                named = name_match(each, name, column) == NameMatch.WHOLLY
                if is_edges and (not named or same_columns(table, self.tables[name])):
                    continue
                if named or self.specs[other].kind == "edges":
                    fit = keys.fit(values) if (values := Values.of(table, each)) else None
                    if fit and fit.is_good and (named or not fit.by_chance):
                        return True
        return False

    def find_extensions(self, labels: list[ColumnRef]) -> None:
        """Of two tables with the same IDs, the one that they are named for is the set."""
        stated = self._stated()

        def claim(name: str) -> tuple[bool, int, int]:
            is_own = name_match(self.keys[name].column, name) == NameMatch.WHOLLY
            return is_own, len(self.tables[name].cells), len(self.tables[name].names)

        ranked = sorted(self.keys, key=claim, reverse=True)
        for place, name in reversed(list(enumerate(ranked))):
            column = self.keys[name].column
            if target := stated.get(name, {}).get(column):
                bases = [target] if target != _NO_LINK else []
            elif name in self.open and not claim(name)[0]:
                only_labels = len(self.tables[name].names) - 1 == sum(t == name for t, _ in labels)
                bases = self._bases(name, ranked[:place], only_labels)
            else:
                continue
            if len(bases) > 1:
                options = " or ".join(f"--link {name}.{quote(column)}={base}" for base in bases)
                raise UserError(
                    f"{self.tables[name].where(column)} could hold the IDs of {some(bases)}. "
                    f"Say which table it adds to, with {options}."
                )
            if bases and bases[0] in self.keys and bases[0] != name:
                for other, spec in self.specs.items():
                    if name in (other, spec.extends):
                        self.specs[other] = replace(spec, extends=bases[0])
                del self.keys[name]

    def _bases(self, name: str, others: list[str], only_labels: bool) -> list[str]:
        table, column = self.tables[name], self.keys[name].column
        if (values := Values.of(table, column)) is None:
            return []
        fits = {other: self.keys[other].fit(values) for other in others if other in self.keys}
        good = [other for other, fit in fits.items() if fit.is_good]
        named = [
            t for t in good if is_key_name(column) and name_match(column, t, self.keys[t].column)
        ]
        mentioned = [other for other in good if mentions(name, other)]
        is_addition = only_labels or not table.has_header or mentions(name, "label")
        return (
            named[:1]
            or (mentioned if is_addition else [])
            or [other for other in good if not fits[other].by_chance][:1]
            or (good if only_labels and table.has_header else [])
        )

    def _stated(self) -> dict[str, dict[str, str | None]]:
        """For each table, the columns that options name as links, and their sets if given."""
        stated: dict[str, dict[str, str | None]] = {}
        ends = [("edge_from", self.params.edge_from), ("edge_to", self.params.edge_to)]
        edges = {n: t for n, t in self.tables.items() if self.specs[n].kind == "edges"}
        for option, end in ends:
            for name, column in require_columns(end, edges, option) if end else []:
                stated.setdefault(name, {})[column] = None
        for link in self.params.link:
            whole = "=" not in link or find_columns(link, self.tables)
            wanted, _, target = (link, "", "") if whole else link.rpartition("=")
            sets = [name for name, spec in self.specs.items() if spec.kind != "edges"]
            known = next((name for name in sets if is_same_word(fold(name), fold(target))), None)
            if not known and (close := get_close_matches(target, sets, n=1, cutoff=0.8)):
                raise UserError(
                    f"--link {link}: did you mean {close[0]!r}? For a set with no table, choose "
                    "a name that is less like it."
                )
            for name, column in require_columns(wanted, self.tables, "link"):
                stated.setdefault(name, {})[column] = known or target or None
        return stated

    def find_links(self, labels: list[ColumnRef]) -> None:
        stated, finders = self._stated(), {}
        seen: dict[str, pa.Array] = {}  # the IDs of each set that has no table
        ignored = [name for name, kind in self.params.columns.items() if kind == "ignore"]
        unlinked = [place for name in ignored for place in find_columns(name, self.tables)] + labels
        for name, table in self.tables.items():
            spec, given = self.specs[name], stated.get(name, {})
            if name not in self.open and not given:
                continue
            refused = {column for column, target in given.items() if target == _NO_LINK}
            given = {**(spec.links or {}), **given}
            given = {c: to for c, to in given.items() if c not in {*refused, spec.id}}
            taken = {c for t, c in unlinked if t == name} | refused | {spec.id or ROW_INDEX}
            taken = taken if name in self.open else set(table.names)
            finder = finders[name] = LinkFinder(name, table, self.keys, taken - set(given))
            if spec.kind == "nodes":
                self._link(name, finder.of_nodes(given, spec.extends or name))
            else:
                if not self.keys and name in self.open:
                    both = find_ends(name, table, self.params)
                    kinds = zip(both, kinds_of_ends(name, table, both), strict=True)
                    for end, kind in kinds:
                        given[end] = given.get(end) or matching_set(kind, table, end, seen)
                links = finder.of_edges(given)
                ends = [table.get(self.params.edge_from), table.get(self.params.edge_to)]
                self._link(name, {c: links[c] for c in [*ends, *links] if c and c in links})
        if not any(spec.links for spec in self.specs.values()):
            for name in self.open:
                self._link(name, finders[name].shared_values())

    def _link(self, name: str, links: dict[str, str]) -> None:
        for column, target in links.items():
            if target in self.specs and self.specs[target].extends:
                links[column] = str(self.specs[target].extends)
            elif target not in self.specs or self.specs[target].kind == "edges":
                key = unique_name(
                    target if target not in self.tables else f"{target}_id", self.tables
                )
                links[column], self.specs[key] = key, TableParams("keys")
        kind = self.specs[name].kind if len(links) == 2 else "nodes"
        self.specs[name] = replace(self.specs[name], kind=kind, links=links)

    def as_params(self, labels: list[ColumnRef]) -> PrepareParams:
        if len({name for name, _ in labels}) > 1:
            raise UserError("The label columns lie in several tables. Name those of one.")
        first = labels[0][0] if labels else next(n for n, s in self.specs.items() if s.is_set)
        subjects = self.specs[first].extends or first
        specs = {subjects: self.specs[subjects]} | self.specs
        used = {target for spec in specs.values() for target in (spec.links or {}).values()}
        specs = {name: s for name, s in specs.items() if s.kind != "keys" or name in used}
        for name, table in self.tables.items():
            files = [] if specs[name].files == [name] else specs[name].files
            columns = [column for column in table.names if column != ROW_INDEX]
            specs[name] = replace(
                specs[name], files=files, header=table.has_header, columns=columns
            )
        self._require_connected(specs, subjects)
        names = [column if name == subjects else f"{name}.{column}" for name, column in labels]
        return self.params.replace(
            tables=specs,
            label=names[0] if len(names) == 1 else names or None,
            link=[],
            id=None,
            edge_from=None,
            edge_to=None,
        )

    def _require_connected(self, specs: Mapping[str, TableParams], subjects: str) -> None:
        """A table that no chain of links joins to the subjects could tell nothing about them."""
        groups = [{n, s.extends or n, *(s.links or {}).values()} for n, s in specs.items()]
        reached = {subjects}
        for _ in groups:
            reached = reached.union(*(group for group in groups if group & reached))
        if apart := [name for name in self.open if name not in reached]:
            raise UserError(
                f"Nothing was found to link {some(apart)} with {subjects}. "
                "Name a column of keys with --link TABLE.COLUMN=TABLE, or leave that table out."
            )
        if not any(spec.links for spec in specs.values()):
            raise UserError(
                f"Nothing was found to link the rows of {self.tables[subjects].name}. Give a table "
                "of edges with --edges, or name a column whose values rows share with --link."
            )
