"""The columns that a project was made for, and what has changed in them since."""

from gcnpipe.core.errors import UserError, some
from gcnpipe.data.graph import Graph
from gcnpipe.data.params import ACCEPT, Content, PrepareParams, fold
from gcnpipe.features.columns.column import Columns
from gcnpipe.features.columns.kinds import content

Shape = dict[Content, list[str]]  # the columns' names, by what they hold


def shape_of(graph: Graph, columns: Columns) -> Shape:
    shape: Shape = {}
    for name in columns.all:
        shape.setdefault(content(columns.as_listed(name)), []).append(name)
    return shape | graph.by_name


def changes(params: PrepareParams, found: Shape) -> dict[str, str]:
    """For each column that came, went or holds something else, a clause that says so.

    A column that the params ignore may hold anything.
    """
    if params.shape is None:
        return {}
    ignored = {fold(name) for name, kind in params.columns.items() if kind == "ignore"}
    before, now = (
        {fold(name): (name, held) for held, names in shape.items() for name in names}
        for shape in (params.shape, found)
    )
    changed = {name: f"{name!r} is gone" for key, (name, _) in before.items() if key not in now}
    for key, (name, held) in now.items():
        if key in ignored:
            continue
        if key not in before:
            changed[name] = f"{name!r} is new"
        elif held != before[key][1]:
            changed[name] = f"{name!r} held {before[key][1]} and now holds {held}"
    return changed


def require_shape(params: PrepareParams, found: Shape) -> None:
    if changed := changes(params, found):
        raise UserError(
            "The columns are not the ones that this project was made for: "
            f"{some(list(changed.values()), 5, '; ')}. {ACCEPT}"
        )
