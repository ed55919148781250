"""Turn a folder into a project, and leave whatever it already holds as it is."""

import hashlib
import os
import re
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from gcnpipe.core import layout
from gcnpipe.core.errors import UserError
from gcnpipe.core.files import write_text
from gcnpipe.core.params import read_params, update_params
from gcnpipe.project.template import PIPELINE, TEMPLATE, project_files
from gcnpipe.project.tools import git
from gcnpipe.sources.own import members


def check_folder(folder: Path, inputs: Mapping[str, Path]) -> None:
    """Refuse a folder in which the pipeline would replace something: DVC deletes its outputs."""
    if folder.exists() and not folder.is_dir():
        raise UserError(f"{folder} is a file. Name a folder for the project.")
    for name in [PIPELINE, "dvc.lock", str(layout.PARAMS), *_outputs(inputs)]:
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
    """Write the project, with `inputs` as its data.files, and make it a git and DVC repository."""
    folder = folder.resolve()
    files = project_files() | {".gitignore": _ignore_rules(folder, inputs.values())}
    own = [name for name in files if not os.path.lexists(folder / name)]
    named = {role: _name_in(folder, path).as_posix() for role, path in inputs.items()}
    data = {"data": {"source": "files", "files": named}} if named else {}
    is_new = not (folder / ".git").exists()

    with _removed_on_error(folder / name for name in [*own, ".git"]):
        for name in own:
            write_text(folder / name, files[name])
        update_params({**data, **params}, folder / layout.PARAMS)
        if is_new:
            git(folder, "init")
            _commit(folder, own)
        if ".gitignore" not in own:
            _exclude(folder, files[".gitignore"])


def upgrade_project(folder: Path) -> Path | None:
    """Renew dvc.yaml and add new options to params.yaml. Returns any copy of the old dvc.yaml."""
    settings = read_params(folder / layout.PARAMS)
    old = (folder / PIPELINE).read_text("utf-8")
    if "gcnpipe.project.software" not in old:
        raise UserError(f"{folder / PIPELINE} was not written by gcnpipe init, so it stays.")
    backup = None
    if old != (new := project_files()[PIPELINE]):
        backup = folder / f"{PIPELINE}.{hashlib.sha256(old.encode()).hexdigest()[:8]}.old"
        write_text(backup, old)
        write_text(folder / PIPELINE, new)
    missing = {
        section: {key: keys[key] for key in keys if key not in (settings.get(section) or {})}
        for section, keys in read_params(TEMPLATE / layout.PARAMS).items()
    }
    update_params(missing, folder / layout.PARAMS)
    return backup


def _outputs(keys: Iterable[str]) -> list[str]:
    """Every path that a project's commands write, given the keys of its data.files."""
    others = layout.CHECKPOINTS, layout.STUDIES, layout.NEW_PREDICTIONS, layout.EXPLANATION
    paths = [path.as_posix() for path in others]
    for entry in YAML(typ="safe").load(project_files()[PIPELINE])["stages"].values():
        stage = entry.get("do", entry)
        for output in [*stage.get("outs", []), *stage.get("metrics", []), *stage.get("plots", [])]:
            path = output if isinstance(output, str) else next(iter(output))
            paths += [path.replace("${key}", key) for key in keys] if "do" in entry else [path]
    return paths


def _name_in(folder: Path, path: Path) -> Path:
    """Relative inside the project and absolute outside it, so that the project can move."""
    path = path.resolve() if path.is_dir() else path.parent.resolve() / path.name
    return path.relative_to(folder) if path.is_relative_to(folder) else path


def _ignore_rules(folder: Path, inputs: Iterable[Path]) -> str:
    """Keep the outputs and the user's data out of git."""
    made = [name for name in _outputs(["*"]) if not Path(name).is_relative_to(layout.METRICS)]
    data = [_name_in(folder, member) for path in inputs for member in members(path)]
    inside = [path.as_posix() for path in data if not path.is_absolute()]
    literal = [re.sub(r"[\\*?\[\] ]", r"\\\g<0>", name) for name in inside]
    return ".partial.*\n.venv/\n" + "".join(f"/{name}\n" for name in [*made, "dvc_plots", *literal])


def _exclude(folder: Path, rules: str) -> None:
    """Have git ignore paths without an edit to the user's own .gitignore."""
    path = folder / git(folder, "rev-parse", "--git-path", "info/exclude")
    write_text(path, f"{path.read_text('utf-8') if path.exists() else ''}\n{rules}")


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
