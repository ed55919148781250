"""Mistakes that look like nodes that appear only in the edges, such as misspelt IDs."""

from collections import Counter
from shlex import quote
from unicodedata import normalize

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gcnpipe.data.arrow import as_text
from gcnpipe.data.params import ENDS_IN_ID, PrepareParams, fold
from gcnpipe.inputs.edge_only import EDGE_ONLY_ADVICE
from gcnpipe.inputs.edges import is_few
from gcnpipe.inputs.id_index import ABSENT, IdIndex, id_pattern, written_type
from gcnpipe.inputs.infer.ends import are_paired_names, end_candidates, usual_ends
from gcnpipe.inputs.infer.id_spaces import SecondNodeSet, names_mean_one_kind, other_kind
from gcnpipe.inputs.table import Table

_LINKED_SHARE = 0.8  # the share of the listed nodes that the edges must name
_SAMPLE = 20_000  # IDs or rows


def likely_mistake(edges: Table, ids: pa.Array, new: pa.Array, params: PrepareParams) -> str | None:
    """A sentence on why the `new` IDs may not be more nodes like `ids`, if there is a reason."""
    ends = [str(params.edge_from), str(params.edge_to)]
    mistake = (
        _respelt(ids, new)
        or _unrelated(edges, ends, ids)
        or _unsure_ends(edges, ends, ids, params)
        or _second_kind(edges, ends, ids, new, str(params.id))
        or _other_form(edges, ends, ids)
        or _mistyped(ids, new)
    )
    if mistake:
        _require_one_kind(edges, ends, ids, new, params)
    return mistake


def _require_one_kind(
    edges: Table, ends: list[str], ids: pa.Array, new: pa.Array, params: PrepareParams
) -> None:
    """Stop if one end holds listed nodes, and the other's name or form says that it does not."""
    found = {end: IdIndex(ids).find(edges.cells[end][:_SAMPLE]) != ABSENT for end in ends}
    other, own = sorted(ends, key=lambda end: found[end].mean())
    if params.recorded or not is_few(int((~found[own]).sum()), len(found[own])):
        return
    forms = [set(map(id_pattern, _sample(texts))) for texts in (ids, new)]
    unlike = not (found[other].any() or forms[0] & forms[1] or set.union(*forms) & {None, "#"})
    named = edges.has_header and not usual_ends(ends) and not names_mean_one_kind(own, other)
    keyed = fold(own) == fold(str(params.id)) or ENDS_IN_ID.search(other)
    if (unlike or (named and (keyed or not found[other].any()))) and not _respelt(ids, new):
        raise SecondNodeSet(
            f"{edges.name}: column {other!r} may hold another kind of node, such as "
            f"{new[0].as_py()!r}. If so, give --link {quote(other)}=SET, with a name for them. "
            f"{EDGE_ONLY_ADVICE}"
        )


def _respelt(ids: pa.Array, new: pa.Array) -> str | None:
    """Is one ID written in two ways, which differ in case, accents, spaces or padding?"""
    everyone = pa.concat_arrays([ids, new])
    keys = pc.utf8_lower(pc.utf8_normalize(everyone, "NFKD"))
    keys = pc.replace_substring_regex(keys, r"[\pZ\pC\x{300}-\x{36f}_'\"-]|\.0*$", "")
    keys = pc.replace_substring_regex(keys, r"(^|\D)0+(\d)", r"\1\2")
    first = pc.index_in(keys, keys).to_numpy()[len(ids) :]
    if not len(twice := np.flatnonzero(first != np.arange(len(ids), len(everyone)))):
        return None
    one, other = new[int(twice[0])].as_py(), everyone[int(first[twice[0]])].as_py()
    return f"{one!r} looks like another spelling of {other!r}."


def _unrelated(edges: Table, ends: list[str], ids: pa.Array) -> str | None:
    """Do the two files show too little sign of describing one graph?"""
    index, linked = IdIndex(ids), np.zeros(len(ids) + 1, bool)  # the last is for ABSENT
    for batch in edges.batches(ends):
        for end in ends:
            linked[index.find(batch[end])] = True
    if (count := int(linked[:-1].sum())) < _LINKED_SHARE * len(ids):
        return f"The edges name only {count:,} of its {len(ids):,} nodes."
    if len(ids) >= 10 and written_type(ids) == "int64":
        numbers = ids.cast(pa.int64()).to_numpy()
        if np.ptp(numbers) == len(ids) - 1:
            return (
                f"Its IDs count from {numbers.min()} to {numbers.max()}, like those of a file "
                "that was cut short or belongs to another graph."
            )
    return None


def _unsure_ends(edges: Table, ends: list[str], ids: pa.Array, params: PrepareParams) -> str | None:
    """Where most ends have no row, a column of amounts can fit as well as they do."""
    if params.recorded or usual_ends(ends) or are_paired_names(*ends):
        return None
    for name in end_candidates(edges, params):
        if name not in ends and (IdIndex(ids).find(edges.cells[name][:_SAMPLE]) != ABSENT).any():
            return f"The ends were taken to be {ends}, but {name!r} holds such IDs too."
    return None


def _second_kind(
    edges: Table, ends: list[str], ids: pa.Array, new: pa.Array, id_column: str
) -> str | None:
    """Nodes of one kind, listed or not, turn up at both ends."""
    one, other = (edges.cells[end].unique() for end in ends)
    shares = [float((IdIndex(ids).find(end) != ABSENT).mean()) for end in (one, other)]
    sparser = ends[int(np.argmin(shares))]
    shared = pc.is_in(as_text(one), as_text(other)).true_count
    apart = not shared or (len(edges.cells) >= 20 and 3 * min(shares) < max(shares))
    if apart or (min(len(one), len(other)) >= 20 and min(shares) < 0.8 and max(shares) == 1):
        return _may_be_another(sparser)
    everyone = Table("nodes", pa.table({id_column: pa.concat_arrays([ids, new])}))
    if not usual_ends(ends) and (found := other_kind(everyone, id_column, edges, ends)):
        return _may_be_another(found[0])
    return None


def _may_be_another(name: str) -> str:
    return f"Column {name!r} may hold another kind of node: if so, give --link {quote(name)}=SET."


def _other_form(edges: Table, ends: list[str], ids: pa.Array) -> str | None:
    """Are many ends written as no listed node is, like d17 or 17 beside u17?"""
    listed = set(map(id_pattern, _sample(ids)))
    named = [cell for end in ends for cell in _sample(as_text(edges.cells[end]).drop_null())]
    for form, count in Counter(f for f in map(id_pattern, named) if f not in listed).most_common(1):
        examples = sorted({cell for cell in named if id_pattern(cell) == form})
        if len(examples) > 3 and not is_few(count, len(named) // 2):
            return f"IDs such as {examples[0]!r} are not written like {ids[0].as_py()!r}."
    return None


def _mistyped(ids: pa.Array, new: pa.Array) -> str | None:
    """Are most of the new IDs a letter away from a listed one?"""
    listed = {slip: name for name in _sample(ids) for slip in _deletions(name)}
    names = _sample(new)
    near = {name: listed[slip] for name in names for slip in _deletions(name) if slip in listed}
    if 2 * len(near) <= len(names):
        return None
    name = next(iter(near))
    return f"{name!r} looks like another spelling of {near[name]!r}."


def _deletions(name: str) -> list[str]:
    """The name, and the name without each of its letters. Short codes are all near each other."""
    name = normalize("NFKC", name)
    letters = [place for place, mark in enumerate(name[:40]) if mark.isalpha()]
    return [name, *(name[:i] + name[i + 1 :] for i in letters if len(letters) >= 5)]


def _sample(texts: pa.Array) -> list[str]:
    return list(texts[:: 1 + len(texts) // _SAMPLE].to_pylist())
