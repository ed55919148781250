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
from gcnpipe.project.tools import dvc, git


def check_folder(folder: Path, inputs: Mapping[str, Path]) -> None:
    """Refuse a folder in which the pipeline would replace something: DVC deletes its outputs."""
    if folder.exists() and not folder.is_dir():
        raise UserError(f"{folder} is a file. Name a folder for the project.")
    for name in [PIPELINE, "dvc.lock", layout.PARAMS, *_outputs(inputs)]:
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
    named = {key: _name_in(folder, path) for key, path in inputs.items()}
    inside = sorted({name for name in named.values() if not Path(name).is_absolute()})
    files = project_files()
    own = [name for name in [*files, ".gitignore"] if not os.path.lexists(folder / name)]
    is_new = not (folder / ".git").exists()

    with _removed_on_error(
        folder / name for name in [*own, ".git", *(f"{name}.dvc" for name in inside)]
    ):
        folder.mkdir(parents=True, exist_ok=True)
        if is_new:
            git(folder, "init")
        # An experiment runs in a copy that holds only what git or DVC tracks. Data goes to DVC.
        loose = [
            name
            for name in inside
            if not (folder / f"{name}.dvc").exists() and not git(folder, "ls-files", "--", name)
        ]
        made = [name for name in _outputs(["*"]) if not Path(name).is_relative_to(layout.METRICS)]
        ignored = [*made, "dvc_plots", *map(_escaped, loose)]
        files[".gitignore"] = ".partial.*\n.venv/\n" + "".join(f"/{name}\n" for name in ignored)
        for name in own:
            write_text(folder / name, files[name])
        if ".gitignore" not in own:
            _exclude(folder, files[".gitignore"])
        data = {"data": {"source": "files", "files": named}} if named else {}
        update_params(data | dict(params), folder / layout.PARAMS)
        if loose:
            dvc(folder, "add", "--no-relink", "--", *loose)
        if is_new:
            _commit(folder, [*own, *(f"{name}.dvc" for name in loose)])


def upgrade_project(folder: Path) -> Path:
    """Renew dvc.yaml and add new options to params.yaml. Returns the copy of the old dvc.yaml."""
    settings = read_params(folder / layout.PARAMS)
    old = (folder / PIPELINE).read_text("utf-8")
    if "gcnpipe.project.software" not in old:
        raise UserError(f"{folder / PIPELINE} was not written by gcnpipe init, so it stays.")
    backup = folder / f"{PIPELINE}.{hashlib.sha256(old.encode()).hexdigest()[:8]}.old"
    write_text(backup, old)
    write_text(folder / PIPELINE, project_files()[PIPELINE])
    missing = {
        section: {key: value for key, value in keys.items() if key not in settings.get(section, {})}
        for section, keys in read_params(TEMPLATE / layout.PARAMS).items()
    }
    update_params(missing, folder / layout.PARAMS)
    return backup


def _outputs(keys: Iterable[str]) -> list[str]:
    """Every path that a project's commands write, given the keys of its data.files."""
    paths = [layout.CHECKPOINTS.as_posix(), layout.STUDIES.as_posix()]
    for entry in YAML(typ="safe").load(project_files()[PIPELINE])["stages"].values():
        stage = entry.get("do", entry)
        for output in [*stage.get("outs", []), *stage.get("metrics", []), *stage.get("plots", [])]:
            path = output if isinstance(output, str) else next(iter(output))
            paths += [path.replace("${key}", key) for key in keys] if "do" in entry else [path]
    return paths


def _name_in(folder: Path, path: Path) -> str:
    """Relative for a file of the project, so that it can move. Experiments cannot follow `../`."""
    path = path.parent.resolve() / path.name
    inside = path.is_relative_to(folder) and not path.is_symlink()
    return (path.relative_to(folder) if inside else path).as_posix()


def _escaped(name: str) -> str:
    return re.sub(r"[\\*?\[\] ]", r"\\\g<0>", name)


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
