"""Which columns hold the IDs, the label, the split and the edges, where params do not say."""

import pyarrow as pa

from gcnpipe.core.errors import UserError, suggest
from gcnpipe.data.params import PrepareParams
from gcnpipe.inputs.given_split import find_split
from gcnpipe.inputs.id_index import IdIndex, as_ids
from gcnpipe.inputs.infer.ends import (
    are_misnamed,
    choose_ends,
    end_candidates,
    find_weight,
    fit_edges,
    stated_ends,
    usual_ends,
)
from gcnpipe.inputs.infer.id_column import Candidate, Rank, id_by_fit, id_by_name
from gcnpipe.inputs.infer.id_spaces import require_one_kind
from gcnpipe.inputs.table import ROW_INDEX, Table

LABEL_NAMES = ["label", "labels", "class", "target", "y"]


def find_roles(
    nodes: Table, edges: Table | None, params: PrepareParams, known: pa.Array | None = None
) -> PrepareParams:
    """`params`, naming the columns as the tables spell them. No `id` means row numbers."""
    if not len(nodes.cells):
        raise UserError(f"{nodes.name} has no rows. Give each node one.")
    if params.is_about_links:  # its split is a column of the edges
        labels: list[str] = []
        split = params.split
    elif known is None:
        labels, split = find_labels(nodes, params), find_split_column(nodes, params)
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
    name, ends = _find_id_and_ends(nodes, edges, params, known)
    weight = find_weight(edges, params, ends)
    return params.replace(id=name, edge_from=ends[0], edge_to=ends[1], weight=weight)


def _find_id_and_ends(
    nodes: Table, edges: Table, params: PrepareParams, known: pa.Array | None
) -> tuple[str | None, list[str]]:
    if ends := stated_ends(edges, params, new=known is not None):
        return id_by_fit(nodes, edges, ends, params, known)[0], ends
    usual, candidates = usual_ends(edges.names), end_candidates(edges, params)
    if usual:
        name, _ = id_by_fit(nodes, edges, usual, params, known)
        ids = Candidate(Rank.NAMED_ID, name).ids(nodes, known)
        fit = fit_edges(edges, candidates, IdIndex(ids, known))
        if not are_misnamed(edges, usual, fit, len(ids)):
            return name, usual
    name, fit = id_by_fit(nodes, edges, candidates, params, known)
    if usual and (ends := usual_ends(fit.ends)):
        return name, ends
    ends = choose_ends(edges, fit)
    if fit.is_good and known is None:  # new nodes do have a range of their own
        require_one_kind(nodes, name, edges, ends)
    return name, ends


def find_labels(nodes: Table, params: PrepareParams) -> list[str]:
    names = params.labels
    if len(names) == 1 and not nodes.get(names[0]):  # --label news,sport
        names = [name.strip() for name in names[0].split(",")]
    if names:
        return list(dict.fromkeys(nodes.find(name, "label") for name in names))
    found = [name for usual in LABEL_NAMES if (name := nodes.get(usual))]
    if len(found) != 1:
        raise UserError(
            f"Name the column of {nodes.name} to predict, with --label, prepare.label or label=. "
            "To predict links, say --task links. In Python, new nodes take "
            "known=classifier.ids_ instead. "
            + suggest("", [name for name in nodes.names if name != ROW_INDEX])
        )
    return found


def find_split_column(nodes: Table, params: PrepareParams) -> str | None:
    if params.split is not None:
        return nodes.find(params.split, "split")
    return None if params.recorded else find_split(nodes, params)
