"""Turn a folder into a project, and lose nothing that it already holds."""

import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from gcnpipe.core import layout
from gcnpipe.core.errors import UserError
from gcnpipe.core.files import write_text
from gcnpipe.core.params import read_params, update_params
from gcnpipe.features.text.store import pin
from gcnpipe.project import ignore, upgrade
from gcnpipe.project.template import PIPELINE, outputs, project_files
from gcnpipe.project.tools import git


def check_folder(folder: Path, inputs: Mapping[str, Path]) -> None:
    """Refuse a folder in which the pipeline would replace something: DVC deletes its outputs."""
    if folder.exists() and not folder.is_dir():
        raise UserError(f"{folder} is a file. Name a folder for the project.")
    for name in [PIPELINE, str(layout.LOCK), str(layout.PARAMS), *outputs(inputs)]:
        target = folder / name
        if os.path.lexists(target):
            raise UserError(
                f"{target} exists, and the project would overwrite it. "
                "Move it, or choose another folder."
            )
        for path in inputs.values():
            if target.resolve().is_relative_to(path.resolve()):
                raise UserError(
                    f"the project would write {target} inside its own input, {path}. "
                    "Give the data a folder of its own."
                )


def create_project(
    folder: Path, inputs: Mapping[str, Path], params: Mapping[str, Mapping[str, Any]]
) -> None:
    """Write a DVC project with `inputs` as its data.files. Outside git, start a repository."""
    folder = folder.resolve()
    files = project_files() | {".gitignore": ""}
    own = [name for name in files if not os.path.lexists(folder / name)]
    named = {role: _name_in(folder, path).as_posix() for role, path in inputs.items()}
    data = {"data": {"source": "files", "files": named}} if named else {}

    with _removed_on_error(folder / name for name in [*own, ".git"]):
        for name in own:
            write_text(folder / name, files[name])
        update_params({**data, **params}, folder / layout.PARAMS)
        is_new = not ignore.in_repository(folder)
        if is_new:
            git(folder, "init")
        _add_ignore_rules(folder)
        if is_new:
            _commit(folder, own)


def upgrade_project(folder: Path) -> Path | None:
    """Renew dvc.yaml and add new options to params.yaml. Returns any copy of the old dvc.yaml."""
    pipeline = upgrade.renewed_pipeline(folder / PIPELINE)
    upgrade.add_new_options(folder / layout.PARAMS)
    upgrade.renew_plot_template(folder)
    _add_ignore_rules(folder)
    return upgrade.replace(folder / PIPELINE, pipeline)  # last: `dvc repro` refuses until then


def pin_text_model(folder: Path, name: str) -> str:
    """The model as params.yaml names it: pinned, and relative to the project if it is a folder."""
    if (path := Path(name).expanduser()).is_dir():
        name = _name_in(folder.resolve(), path).as_posix()
    return pin(name, folder)


def _name_in(folder: Path, path: Path) -> Path:
    """`path` relative to the project, so that it holds for a teammate with the same layout."""
    path = path.absolute()
    if ".." in path.parts or not path.is_relative_to(folder):  # a link in the project is kept
        path = path.resolve() if path.is_dir() else path.parent.resolve() / path.name
    if path.drive != folder.drive:
        return path  # Windows has no relative path between drives
    return Path(os.path.relpath(path, folder))


def _add_ignore_rules(folder: Path) -> None:
    files = (read_params(folder / layout.PARAMS).get("data") or {}).get("files") or {}
    rules = ignore.git_rules(folder, map(Path, files.values())) + ignore.exceptions(folder)
    ignore.add_rules(folder / ".gitignore", rules)
    ignore.add_rules(folder / ".dvcignore", project_files()[".dvcignore"])


def _commit(folder: Path, names: list[str]) -> None:
    """`dvc exp run` and the diffs need a first commit."""
    identity = []
    try:
        git(folder, "var", "GIT_COMMITTER_IDENT")
    except UserError:
        identity = ["-c", "user.name=gcnpipe", "-c", "user.email=gcnpipe@localhost"]
    git(folder, "add", "--force", "--", *names)
    git(folder, *identity, "commit", "--no-verify", "--no-gpg-sign", "-m", "Start the project")


@contextmanager
def _removed_on_error(paths: Iterable[Path]) -> Iterator[None]:
    """If the block fails, remove those of `paths` and their folders that it created."""
    new = {step for path in paths for step in [path, *path.parents] if not os.path.lexists(step)}
    try:
        yield
    except BaseException:
        for path in new:
            if path.is_dir():
                shutil.rmtree(path, ignore_errors=True)
            elif path.exists():
                path.unlink()
        raise
