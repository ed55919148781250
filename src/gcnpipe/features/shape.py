"""The columns that a project was made for, and what has changed in them since."""

from gcnpipe.core.errors import UserError, some
from gcnpipe.data.schema import ACCEPT, Content, fold
from gcnpipe.features.columns.column import Columns
from gcnpipe.features.columns.kinds import content

Shape = dict[Content, list[str]]  # the columns' names, by what they hold


def shape_of(columns: Columns) -> Shape:
    shape: Shape = {}
    for name, column in columns.all.items():
        shape.setdefault(content(column), []).append(name)
    return shape


def changes(recorded: Shape, found: Shape) -> dict[str, str]:
    """For each column that came, went or holds something else, a clause that says so."""
    before, now = (
        {fold(name): (name, held) for held, names in shape.items() for name in names}
        for shape in (recorded, found)
    )
    changed = {name: f"{name!r} is gone" for key, (name, _) in before.items() if key not in now}
    for key, (name, held) in now.items():
        if key not in before:
            changed[name] = f"{name!r} is new"
        elif held != before[key][1]:
            changed[name] = f"{name!r} held {before[key][1]} and now holds {held}"
    return changed


def require_shape(recorded: Shape, found: Shape) -> None:
    if changed := changes(recorded, found):
        raise UserError(
            "The nodes' columns are not the ones that this project was made for: "
            f"{some(list(changed.values()), 5, '; ')}. {ACCEPT}"
        )
