"""Tables in JSON: an object on each line, or one array of objects."""

import json
import re
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow as pa

from gcnpipe.core.errors import UserError
from gcnpipe.graph.matrices import to_arrow
from gcnpipe.graph.table import Table
from gcnpipe.readers import limits
from gcnpipe.readers.damage import reading

JSON_START = re.compile(rb'\s*(\[\s*)?\{\s*["}]')
_REMEDY = 'Give one object on each line, such as {"id": 7, "label": "yes"}.'


def read_records(path: Path, content: bytes) -> Table:
    """Arrow's own JSON reader would round long IDs and refuse a column of mixed types."""
    limits.check_size(path, len(content), limits.MAX_DOCUMENT_BYTES)
    with reading(path, "JSON"):
        records = json.loads(content) if content.lstrip()[:1] == b"[" else _lines(path, content)
    if not all(isinstance(record, dict) for record in records) or _is_document(records):
        raise UserError(f"{path} is JSON, but not a table. {_REMEDY}")
    names = list(dict.fromkeys(chain.from_iterable(records)))
    limits.check_columns(path, len(names))
    limits.check_size(path, len(names) * len(records))
    columns = [to_arrow([record.get(name) for record in records]) for name in names]
    return Table(str(path), pa.table(columns, names))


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
