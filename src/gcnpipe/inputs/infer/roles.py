"""Which columns hold the IDs, the label, the split and the edges, where params do not say."""

import pyarrow as pa

from gcnpipe.core.errors import UserError, suggest
from gcnpipe.data.schema import PrepareParams
from gcnpipe.inputs.given_split import find_split
from gcnpipe.inputs.id_index import as_ids
from gcnpipe.inputs.infer.ends import choose_ends, end_candidates, find_weight, named_ends
from gcnpipe.inputs.infer.id_column import id_by_fit, id_by_name
from gcnpipe.inputs.table import ROW_INDEX, Table

_LABEL_NAMES = ["label", "labels", "class", "target", "y"]


def find_roles(
    nodes: Table, edges: Table | None, params: PrepareParams, known: pa.Array | None = None
) -> PrepareParams:
    """`params`, naming the columns as the tables spell them. No `id` means row numbers."""
    if not len(nodes.cells):
        raise UserError(f"{nodes.name} has no rows. Give each node one.")
    if known is None:
        labels, split = _find_labels(nodes, params), _find_split(nodes, params)
    else:
        labels, split = list(filter(None, map(nodes.get, params.labels))), nodes.get(params.split)
    label = labels[0] if len(labels) == 1 else labels or None
    name = None if params.id is None else nodes.find(params.id, "id")
    if name is not None:
        as_ids(nodes.cells[name][:1], nodes.where(name))  # refuses a type that cannot be an ID
        if name in labels:
            raise UserError(f"{nodes.where(name)} cannot be both the ID and the label.")
    params = params.replace(id=name, label=label, split=split)
    if edges is None or not len(edges.cells):
        guessed = None if name or params.recorded else id_by_name(nodes, params, known)
        return params.replace(id=name or guessed)
    ends = named_ends(edges, params, new=known is not None)
    name, fit = id_by_fit(nodes, edges, ends or end_candidates(edges, params), params, known)
    ends = ends or choose_ends(edges, fit, new=known is not None)
    weight = find_weight(edges, params, ends)
    return params.replace(id=name, edge_from=ends[0], edge_to=ends[1], weight=weight)


def _find_labels(nodes: Table, params: PrepareParams) -> list[str]:
    names = params.labels
    if len(names) == 1 and not nodes.get(names[0]):  # --label news,sport
        names = [name.strip() for name in names[0].split(",")]
    if names:
        return list(dict.fromkeys(nodes.find(name, "label") for name in names))
    found = [name for usual in _LABEL_NAMES if (name := nodes.get(usual))]
    if len(found) != 1:
        raise UserError(
            f"Name the column of {nodes.name} to predict, with --label, prepare.label or label=. "
            "In Python, new nodes take known=classifier.ids_ instead. "
            + suggest("", [name for name in nodes.names if name != ROW_INDEX])
        )
    return found


def _find_split(nodes: Table, params: PrepareParams) -> str | None:
    if params.split is not None:
        return nodes.find(params.split, "split")
    return None if params.recorded else find_split(nodes, params)
