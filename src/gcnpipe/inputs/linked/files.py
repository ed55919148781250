"""Which table each file belongs to, and how to read it."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any
from unicodedata import normalize

from gcnpipe.core.errors import UserError, some, suggest
from gcnpipe.data.arrow import as_text, has_text
from gcnpipe.data.params import TABLE_NAME, PrepareParams, TableParams, fold
from gcnpipe.inputs.formats.any_table import read_table
from gcnpipe.inputs.id_index import id_pattern
from gcnpipe.inputs.infer.ends import usual_ends
from gcnpipe.inputs.infer.header import Hints, Row, has_any
from gcnpipe.inputs.linked.name_matching import is_key_name, mentions, unique_name
from gcnpipe.inputs.table import Table, is_position

_RESERVED = ["features", "graph", "none", "null", "true", "false"]
_FURTHER = "#"  # in an update, payments#2 is a second file of payments


def name_files(nodes: list[Path], edges: list[Path]) -> tuple[dict[str, Path], dict[str, Any]]:
    """data.files and a first prepare.tables. One table of each kind goes by its role."""
    given = [("nodes", *_named(path)) for path in nodes] + [("edges", *_named(p)) for p in edges]
    if len(nodes) <= 1 and len(edges) <= 1 and not any(name for _, name, _ in given):
        return {kind: path for kind, _, path in given}, {}
    files: dict[str, Path] = {}
    tables: dict[str, Any] = {}
    for kind, name, path in given:
        if path.resolve() in map(Path.resolve, files.values()) and not name:
            raise UserError(f"{path} is given twice. Give each table once.")
        key = unique_name(name or table_name(path), [*files, *_RESERVED])
        files[key] = path
        if name:  # a named table is a part of no other
            tables.setdefault(name, {"kind": kind, "files": []})["files"].append(key)
        else:
            tables[key] = {"kind": kind}
    return files, tables


def table_name(path: Path) -> str:
    stem = Path(path.name.removesuffix(".gz")).stem
    return unique_name(normalize("NFKD", stem).encode("ascii", "ignore").decode(), _RESERVED)


def match_tables(nodes: list[Path], edges: list[Path], params: PrepareParams) -> dict[str, Path]:
    """The files of an update, keyed for `read_graph`. Each is a FILE or a TABLE=FILE."""
    tables = {name: table for name, table in params.tables.items() if table.kind != "keys"}
    files: dict[str, Path] = {}
    for kind, given in [*(("nodes", path) for path in nodes), *(("edges", p) for p in edges)]:
        name, path = _named(given)
        if name and name not in tables:
            raise UserError(f"{given}: there is no table {name!r}. {suggest(name, tables)}")
        name = name or _table_of(path, kind, tables, params)
        files[f"{name}{_FURTHER}{len(files)}" if name in files else name] = path
    return files


def keys_of(name: str, table: TableParams, files: Mapping[str, Path], update: bool) -> list[str]:
    """The keys of the table's files."""
    if table.kind == "keys":
        return []
    if update:
        return [key for key in files if key.partition(_FURTHER)[0] == name or key in table.files]
    for key in table.files or [name]:
        if key not in files:
            raise UserError(f"prepare.tables.{name} has no file. Add {key!r} to data.files.")
    return table.files or [name]


def read_file(
    path: Path, key: str, table: TableParams, params: PrepareParams, encoding: str | None
) -> Table:
    """A header is taken as `table` records it, or else guessed."""
    hints = Hints(table.kind, in_comment=True, encoding=encoding, key=key)
    headless = replace(hints, is_data=lambda row: True, in_comment=False)
    if not table.header:
        return read_table(path, headless)
    names = [table.id, *(table.links or []), *table.columns, params.id, *params.labels]
    names = [name for name in names if name and not is_position(name)]

    def is_header(row: Row) -> bool:
        keyed = any(
            fold(cell) == "id" or (is_key_name(cell) and not id_pattern(cell)) for cell in row
        )
        return has_any(row, names) or bool(usual_ends(row)) or keyed

    found = read_table(path, replace(hints, is_header=is_header))
    if table.links is None and not is_header(found.names) and _starts_with_data(found):
        return read_table(path, headless)
    return found


def _starts_with_data(table: Table) -> bool:
    """Is the first name written like the cells under it, as u1 over u2 and u3?"""
    if not (table.has_header and table.decimal and len(table.cells) and has_text(table.cells[0])):
        return False
    forms = set(map(id_pattern, as_text(table.cells[0][:20]).drop_null().to_pylist()))
    return forms == {id_pattern(table.names[0])} != {None}


def _named(given: Path) -> tuple[str | None, Path]:
    """A file that exists is a file, whatever its name."""
    name, equals, path = str(given).partition("=")
    if equals and TABLE_NAME.fullmatch(name) and not Path(given).exists():
        return name, Path(path).expanduser()
    return None, Path(given).expanduser()


def _table_of(path: Path, kind: str, tables: dict[str, TableParams], params: PrepareParams) -> str:
    """The table with the most like columns. The option, and then the file's name, break a tie."""
    stem, scores, errors = table_name(path), {}, []
    read: dict[tuple[bool, str | None], Table] = {}
    every_name = [column for table in tables.values() if table.header for column in table.columns]
    for name, table in tables.items():
        encoding = params.encodings.get((table.files or [name])[0])
        if (way := (table.header, encoding)) not in read:
            like = TableParams("edges", header=table.header, columns=every_name)
            try:
                read[way] = read_file(path, name, like, params, encoding)
            except UserError as error:  # another table's encoding may suit it
                errors.append(error)
                continue
        if likeness := _likeness(read[way], table):
            begins = re.match(rf"{name}(\b|_|\d)", stem, re.IGNORECASE)
            named = len(name) if begins else int(mentions(stem, name))
            scores[name] = (table.header, likeness, table.kind == kind, named)
    if errors and all(likeness < 0.5 for _, likeness, *_ in scores.values()):
        raise errors[0]
    best = [name for name, score in scores.items() if score == max(scores.values())]
    if len(best) == 1:
        return best[0]
    if best:
        raise UserError(
            f"{path} fits the tables {some(best)} alike. Name one: --{kind} {best[0]}={path}."
        )
    raise UserError(
        f"{path} has the columns {some(next(iter(read.values())).names)}, and so lacks the keys of "
        f"each table: {some(list(tables))}. Name its columns as they were in training."
    )


def _likeness(found: Table, table: TableParams) -> float:
    """The share of their columns that they have in common, or 0 if a key is missing."""
    keys = list(table.links or []) if table.kind == "edges" else [table.id] if table.id else []
    if not all(map(found.get, keys)):
        return 0.0
    has, wants = (set(map(fold, names)) for names in (found.names, [*table.columns, *keys]))
    return len(has & wants) / max(len(has | wants), 1)
