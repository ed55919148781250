"""Rules that keep the code readable as tasks are added."""

import ast
from graphlib import TopologicalSorter

import pytest
from source import FILES, PACKAGE, files_of, imports, syntax

from gcnpipe.tasks.task import TARGETS

TARGET_TYPES = {
    base.__name__
    for kind in TARGETS.values()
    for base in kind.target.__mro__
    if base.__module__.startswith("gcnpipe") and base.__name__ != "Target"
}


def test_no_files_import_each_other_in_a_circle():
    needs = {f: {m for name in imports(syntax(f)) for m in files_of(name)[-1:]} for f in FILES}
    order = list(TopologicalSorter(needs).static_order())  # raises at a circle, and names it
    assert order.index(PACKAGE / "models/gnn.py") < order.index(PACKAGE / "steps.py")


def branches_on_the_task(tree):
    """Lines that compare with a task's name, look one up, or test for a target's type."""
    for node in ast.walk(tree):
        match node:
            case ast.Call(ast.Name("isinstance" | "issubclass"), [_, kinds]):
                tested = [kinds]
            case ast.Compare() | ast.MatchValue() | ast.MatchClass():
                tested = [node]
            case ast.Dict(keys):
                tested = list(filter(None, keys))
            case _:
                continue
        for part in (part for each in tested for part in ast.walk(each)):
            match part:
                case ast.Name(word) | ast.Attribute(attr=word) if word in TARGET_TYPES:
                    yield node.lineno
                case ast.Constant(word) if word in TARGETS:
                    yield node.lineno


@pytest.mark.parametrize(
    "line",
    [
        "x = 1 if target.task == 'regression' else 2",
        "x = task in ('multilabel', other)",
        "x = isinstance(target, Classes | int)",
        "x = type(target) is tasks.Quantity",
        "x = {'regression': draw}[task]",
    ],
)
def test_a_branch_on_the_task_is_noticed(line):
    assert list(branches_on_the_task(ast.parse(line))) == [1]


def test_nothing_outside_tasks_branches_on_the_task():
    outside = [file for file in FILES if not file.is_relative_to(PACKAGE / "tasks")]
    found = [
        f"{file}:{line}"
        for file in outside
        for statement in syntax(file).body
        if getattr(statement, "name", "") not in ("NodeClassifier", "NodeRegressor")
        for line in branches_on_the_task(statement)
    ]
    assert not found
