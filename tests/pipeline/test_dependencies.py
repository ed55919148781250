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
from source import FILES, PACKAGE, ROOT, files_of, imports, syntax

from gcnpipe.core.params import read_params
from gcnpipe.settings.settings import Settings

STEPS = PACKAGE / "steps.py"
PARAMS = read_params(ROOT / "params.yaml")
STAGES = {
    name: stage
    for name, stage in read_params(ROOT / "dvc.yaml")["stages"].items()
    if not stage.get("do", stage).get("always_changed")
}


def used_imports(file, script):
    """Of steps.py and stages/links.py, just those that the stage's own functions name."""
    tree = syntax(file)
    if file == PACKAGE / "__init__.py":  # its imports are lazy, and for the Python API
        return []
    if file not in (STEPS, ROOT / "stages/links.py"):
        return imports(tree)
    functions = {node.name: node for node in tree.body if isinstance(node, ast.FunctionDef)}
    taken, waiting = set(), re.findall(rf"\b{file.stem}\.(\w+)\(", script.read_text("utf-8"))
    while waiting:
        if function := functions.pop(waiting.pop(), None):
            nodes = [node for part in function.body for node in ast.walk(part)]
            taken |= {node.id for node in nodes if isinstance(node, ast.Name)}
            waiting += [ast.unparse(node.func) for node in nodes if isinstance(node, ast.Call)]
    taken |= {n.name for n in ast.walk(tree) if isinstance(n, ast.alias) and n.asname in taken}
    return [name for name in imports(tree) if name.rpartition(".")[2] in taken]


@cache
def code_of(stage):
    """The files that a stage may run, unless they hold only a docstring."""
    found, waiting = set(), files_of(STAGES[stage]["cmd"].split()[2]).copy()
    script = waiting[-1]
    while waiting:
        if (file := waiting.pop()) not in found and len(syntax(file).body) > 1:
            found.add(file)
            names = used_imports(file, script)
            waiting += [other for name in names for other in files_of(name)]
    return found


def declared_code(stage):
    return [ROOT / path for path in STAGES[stage]["deps"] if path.startswith(("src/", "stages/"))]


@pytest.mark.parametrize("stage", STAGES)
def test_a_stage_declares_exactly_its_code(stage):
    own, used = declared_code(stage), code_of(stage)
    declared = own + declared_code("software")
    undeclared = [file for file in used if not any(map(file.is_relative_to, declared))]
    assert not undeclared, f"add to the deps of {stage} in dvc.yaml: {undeclared}"
    if stage == "software":  # it stands for what the others share
        assert "requirements.lock" in STAGES[stage]["deps"]
        used = set().union(*map(code_of, STAGES))
    else:
        assert "data/software.json" in STAGES[stage]["deps"]
    assert not [path for path in own if not any(file.is_relative_to(path) for file in used)]


@pytest.mark.parametrize("stage", STAGES)
def test_a_stage_declares_exactly_its_params(stage):
    script = (ROOT / "stages" / f"{stage}.py").read_text("utf-8")
    used = {name.lower() for name in re.findall(r"(\w+)Params\.load\(", script)}
    if "Settings.load(" in script:
        used |= Settings.parse({}).as_dict().keys()
    if "read_params(" in script:
        used |= PARAMS.keys() & set(re.findall(r'"(\w+)"', script))
    assert used == {key.partition(".")[0] for key in STAGES[stage].get("params", [])}


def test_the_library_leaves_reading_params_to_the_stages():
    library = {file for stage in STAGES for file in code_of(stage) if "stages" not in file.parts}
    readers = [
        f for f in library if re.search(r"Params\.load\(|read_params\(", f.read_text("utf-8"))
    ]
    assert readers == [ROOT / "src/gcnpipe/core/params.py"]


@pytest.mark.parametrize("stage", ["normalize", "context", "train", "calibrate"])
def test_what_fits_or_chooses_depends_on_no_test_label(stage):
    labelled = ["data/raw", "data/prepared/labels.npz", "data/split/test.npz", "metrics"]
    for dep in map(Path, STAGES[stage]["deps"]):
        assert not [p for p in labelled if dep.is_relative_to(p) or Path(p).is_relative_to(dep)]


def test_every_imported_package_is_required_and_pinned():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    required = {canonicalize_name(r.name): r for r in map(Requirement, project["dependencies"])}
    optional = {Requirement(line).name for line in project["optional-dependencies"]["text"]}
    homes = packages_distributions()
    for file in FILES:
        for top in {name.split(".")[0] for name in imports(syntax(file))} & homes.keys() - {
            "gcnpipe"
        }:
            assert {*required, *optional} & set(map(canonicalize_name, homes[top])), (file, top)

    lock = (ROOT / "requirements.lock").read_text("utf-8")
    pinned = dict(re.findall(r"^([\w-]+)==(\S+)", lock, re.MULTILINE))
    assert all(pinned[name] in requirement.specifier for name, requirement in required.items())
    assert "://" not in lock
