"""dvc.yaml against the code: DVC follows no imports, so an undeclared input goes stale silently."""

import ast
import re
import tomllib
from functools import cache
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from gcnpipe.core.params import read_params

ROOT = Path(__file__).resolve().parents[2]
PARAMS = read_params(ROOT / "params.yaml")
STAGES = {
    name: stage
    for name, stage in read_params(ROOT / "dvc.yaml")["stages"].items()
    if not stage.get("do", stage).get("always_changed")
}


@cache
def syntax(file):
    """The file's nodes, without what only a type checker sees."""
    tree = ast.parse(file.read_bytes())
    tree.body = [node for node in tree.body if not ast.unparse(node).startswith("if TYPE_CHECKING")]
    return list(ast.walk(tree))


def imports(file):
    for node in syntax(file):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{file} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def files_of(name):
    """The repository's files that importing `name` runs, unless they hold only a docstring."""
    path = ROOT / "src" if name.startswith("gcnpipe") else ROOT
    for part in name.split("."):
        path /= part
        for file in (path / "__init__.py", path.with_suffix(".py")):
            if file.is_file() and len(syntax(file)[0].body) > 1:
                yield file


def code_of(stage):
    found, waiting = set(), list(files_of(STAGES[stage]["cmd"].split()[2]))
    while waiting:
        if (file := waiting.pop()) not in found:
            found.add(file)
            waiting += [other for name in imports(file) for other in files_of(name)]
    return found


@pytest.mark.parametrize("stage", STAGES)
def test_a_stage_declares_exactly_its_code(stage):
    deps = STAGES[stage]["deps"]
    declared = [ROOT / path for path in deps if path.startswith(("src/", "stages/"))]
    used = code_of(stage)
    undeclared = [file for file in used if not any(map(file.is_relative_to, declared))]
    assert not undeclared, f"add to the deps of {stage} in dvc.yaml: {undeclared}"
    assert not [path for path in declared if not any(file.is_relative_to(path) for file in used)]
    assert "requirements.lock" in deps


@pytest.mark.parametrize("stage", STAGES)
def test_a_stage_declares_exactly_its_params(stage):
    script = (ROOT / "stages" / f"{stage}.py").read_text("utf-8")
    used = {name.lower() for name in re.findall(r"(\w+)Params\.load\(", script)}
    if "read_params(" in script:
        used |= PARAMS.keys() & set(re.findall(r'"(\w+)"', script))
    assert used == set(STAGES[stage].get("params", []))


def test_the_library_leaves_reading_params_to_the_stages():
    library = {file for stage in STAGES for file in code_of(stage) if "stages" not in file.parts}
    readers = [
        f for f in library if re.search(r"Params\.load\(|read_params\(", f.read_text("utf-8"))
    ]
    assert readers == [ROOT / "src/gcnpipe/core/params.py"]


@pytest.mark.parametrize("stage", ["normalize", "train", "calibrate"])
def test_what_fits_or_chooses_depends_on_no_test_label(stage):
    labelled = ["data/raw", "data/prepared/labels.npz", "data/split/test.npz", "metrics"]
    for dep in map(Path, STAGES[stage]["deps"]):
        assert not [p for p in labelled if dep.is_relative_to(p) or Path(p).is_relative_to(dep)]


def test_every_imported_package_is_required_and_pinned():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    required = {canonicalize_name(r.name): r for r in map(Requirement, project["dependencies"])}
    homes = packages_distributions()
    for file in [*ROOT.glob("src/**/*.py"), *ROOT.glob("stages/*.py")]:
        for top in {name.split(".")[0] for name in imports(file)} & homes.keys() - {"gcnpipe"}:
            assert required.keys() & set(map(canonicalize_name, homes[top])), (file, top)

    lock = (ROOT / "requirements.lock").read_text("utf-8")
    pinned = dict(re.findall(r"^([\w-]+)==(\S+)", lock, re.MULTILINE))
    assert all(pinned[name] in requirement.specifier for name, requirement in required.items())
    assert "://" not in lock
