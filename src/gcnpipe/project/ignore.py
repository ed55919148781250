"""A project's .gitignore: outputs and the user's data stay out of git, and its records go in."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from gcnpipe.core import layout
from gcnpipe.core.errors import UserError
from gcnpipe.core.files import SCRATCH
from gcnpipe.inputs.sources.own import members
from gcnpipe.project.template import outputs, project_files
from gcnpipe.project.tools import git


def git_rules(folder: Path, inputs: Iterable[Path]) -> str:
    """The rules for a project in `folder`, whose data is at `inputs`, relative to it."""
    made = [name for name in outputs(["*"]) if not Path(name).is_relative_to(layout.METRICS)]
    data = []
    for path in (folder / path for path in inputs):
        data += [path] if path.is_dir() else members(path)  # a folder's parts come and go
    names = [path.relative_to(folder) for path in data if path.is_relative_to(folder)]
    inside = [name.as_posix() for name in names if ".." not in name.parts]
    literal = [re.sub(r"[\\*?\[\] ]", r"\\\g<0>", name) for name in inside]
    rules = [f"{SCRATCH}*", ".venv/", *(f"/{name}" for name in [*made, "dvc_plots", *literal])]
    return "".join(f"{rule}\n" for rule in rules)


def exceptions(folder: Path) -> str:
    """Rules that take back what the project must commit from others, such as *.lock or *.csv."""
    records = [name for name in outputs([]) if Path(name).is_relative_to(layout.METRICS)]
    files = map(Path, [*project_files(), ".gitignore", str(layout.LOCK), *records])
    names = {file.as_posix() for file in files}
    folders = {f"{step.as_posix()}/" for name in names for step in Path(name).parents[:-1]}
    # DVC's libgit2 heeds a "!" only after a rule of the same file that it takes back.
    return "".join(f"/{name}\n!/{name}\n" for name in _ignored(folder, sorted(names | folders)))


def in_repository(folder: Path) -> bool:
    """Whether a git repository has room for a project in `folder`. DVC refuses an ignored one."""
    if (folder / ".git").exists():
        return True
    try:
        git(folder, "rev-parse", "--show-toplevel")
    except UserError:
        return False
    return not _ignored(folder.parent, [f"./{folder.name}"])


def add_rules(path: Path, rules: str) -> None:
    """Append the rules that the file lacks. What it holds stays, byte for byte."""
    old = path.read_bytes() if path.exists() else b""
    if new := [rule for rule in os.fsencode(rules).splitlines() if rule not in old.splitlines()]:
        with path.open("ab") as file:
            file.write((b"\n" if old else b"") + b"\n".join(new) + b"\n")


def _ignored(folder: Path, names: list[str]) -> list[str]:
    try:
        return git(folder, "check-ignore", "--", *names).splitlines()
    except UserError:  # git exits with 1 when it ignores none
        return []
