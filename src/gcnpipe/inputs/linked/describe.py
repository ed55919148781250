"""The schema that was read, as lines for a person to check."""

import numpy as np

from gcnpipe.data.linked import Linked
from gcnpipe.data.params import PrepareParams


def schema_lines(linked: Linked, params: PrepareParams) -> list[str]:
    sets, relations = linked.schema.node_sets, linked.schema.relations
    lines = ["Sets of nodes (prepare.tables):"]
    for name, size in zip(sets, np.bincount(linked.node_sets, minlength=len(sets)), strict=True):
        table = params.tables[name]
        ids = f"ID column {table.id}" if table.id else "no ID column, so rows are numbered from 0"
        facts = [f"{size:,} nodes", "no table" if table.kind == "keys" else ids]
        facts += [f"with the columns of {n}" for n, t in params.tables.items() if t.extends == name]
        is_subject = name == sets[0] and not params.is_about_links
        lines.append(f"  {name}: {', '.join(facts)}" + "; predicted for" * is_subject)
    lines.append("Relations (--link TABLE.COLUMN=SET changes one):")
    sizes = np.bincount(linked.edge_sets, minlength=len(relations))
    for link, size in zip(relations, sizes, strict=True):
        ends = [sets[link.source], sets[link.target]]
        if link.name in params.tables:
            columns = params.tables[link.name].links or {}
            ends = [f"{end} ({column})" for end, column in zip(ends, columns, strict=True)]
        lines.append(f"  {link.name}: {' -> '.join(ends)}, {size:,} edges")
    for name, table in params.tables.items():
        if len(table.files) > 1:
            parts = ", ".join(table.files)
            lines.append(f"Read as one table, {name}: {parts}. NAME=FILE keeps a file apart.")
    return lines + [f"Split column: {params.split}"] * bool(params.split)
