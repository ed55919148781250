"""A project's params and results, from the workspace or from git. Neither needs DVC's cache."""

from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

from gcnpipe.core import layout
from gcnpipe.core.errors import UserError
from gcnpipe.core.files import require, write_text
from gcnpipe.core.params import read_params
from gcnpipe.evaluation.gate import flatten
from gcnpipe.evaluation.record import Record, Revision
from gcnpipe.project.status import require_current_metrics
from gcnpipe.project.tools import git
from gcnpipe.tasks.splits import NOTHING_TO_JUDGE


def workspace() -> Revision:
    revision = _read("workspace", Path())
    require_current_metrics()
    return revision


def from_git(name: str) -> Revision:
    # From here on git sees only the hash, so that `name` can never act as an option.
    commit = _git("rev-parse", "--verify", "--end-of-options", f"{name}^{{commit}}")
    if not commit.isalnum():
        raise UserError(
            f"{name!r} is not a commit of this git repository. Check its spelling; in a fresh "
            "or shallow clone, fetch the branch and name it as in origin/main."
        )
    with TemporaryDirectory() as folder:
        for path in (layout.PARAMS, layout.RECORDS):
            blob = _git("cat-file", "blob", f"{commit}:./{path.as_posix()}")
            if not blob:
                raise UserError(
                    f"{name!r} has no {path}. On that revision, run `dvc repro evaluate` and "
                    "commit params.yaml, dvc.lock and metrics/."
                )
            write_text(folder / path, blob)
        return _read(name, Path(folder))


def _read(name: str, root: Path) -> Revision:
    params = flatten(read_params(root / layout.PARAMS))
    try:
        records = msgspec.json.decode(
            require(root / layout.RECORDS).read_bytes(), type=list[Record]
        )
    except msgspec.DecodeError as error:
        raise UserError(
            f"{layout.RECORDS} in {name!r} is damaged, or from another version of gcnpipe "
            f"({error}). Run `dvc repro --force evaluate` there."
        ) from None
    if not records:
        raise UserError(f"in {name!r}, {NOTHING_TO_JUDGE}")
    return Revision(name, params, {record.part: record for record in records})


def _git(*arguments: str) -> str:
    """What git prints, or nothing if it fails."""
    try:
        return git(Path(), *arguments)
    except UserError:
        return ""
