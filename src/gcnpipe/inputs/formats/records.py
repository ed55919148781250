"""Tables in JSON: an object on each line, or one array of objects.

Values become text, and then follow the rules of a CSV file.
"""

import json
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow as pa

from gcnpipe.core.errors import UserError
from gcnpipe.inputs.formats import limits
from gcnpipe.inputs.formats.parse_errors import reading
from gcnpipe.inputs.infer.header import text_table
from gcnpipe.inputs.table import Table

JSON_START = re.compile(rb'\s*(\[\s*)?\{\s*["}]')
_REMEDY = 'Give one object on each line, such as {"id": 7, "label": "yes"}.'


def read_records(path: Path, content: bytes) -> Table:
    """Arrow's own JSON reader would round long IDs and refuse a column of mixed types."""
    limits.check_size(path, len(content), limits.MAX_DOCUMENT_BYTES)
    with reading(path, "JSON"):
        records = json.loads(content) if content.lstrip()[:1] == b"[" else _lines(path, content)
    if not all(isinstance(record, dict) for record in records) or _is_document(records):
        raise UserError(f"{path} is JSON, but not a table. {_REMEDY}")
    rows = [dict(_cells(record)) for record in records]
    names = list(dict.fromkeys(chain.from_iterable(rows)))
    limits.check_columns(path, len(names))
    limits.check_size(path, len(names) * len(rows))
    with reading(path, "JSON"):
        columns = [pa.array([row.get(name) for row in rows], pa.string()) for name in names]
    return text_table(str(path), columns, names, ".")


def _cells(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    """Each name and value. {"home": {"floor": 2}} gives home.floor and 2."""
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _cells(value, f"{prefix}{key}.")
        elif isinstance(value, list):
            yield prefix + key, json.dumps(value, ensure_ascii=False)
        elif value is not None and value == value:  # NaN is missing too
            yield prefix + key, str(value)


def _lines(path: Path, content: bytes) -> list[Any]:
    records = []
    for number, line in enumerate(content.splitlines(), 1):
        try:
            if line.strip():
                records.append(json.loads(line))
        except json.JSONDecodeError as error:
            fault = f"line {number} is not a whole JSON object ({error.msg})"
            raise UserError(f"{path}: {fault}. {_REMEDY}") from None
    return records


def _is_document(records: list[dict[str, Any]]) -> bool:
    """One object that holds whole tables or columns, such as {"nodes": [...], "links": [...]}."""
    return len(records) == 1 and all(isinstance(cell, list | dict) for cell in records[0].values())
