"""The project's own code, as syntax trees."""

import ast
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PACKAGE = ROOT / "src/gcnpipe"
FILES = sorted([*PACKAGE.rglob("*.py"), *ROOT.glob("stages/*.py")])


@cache
def syntax(file):
    return ast.parse(file.read_bytes())


def imports(*trees):
    """The dotted names that are imported anywhere in these, functions included."""
    for node in (node for tree in trees for node in ast.walk(tree)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"a relative import: {ast.unparse(node)}"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@cache
def files_of(name):
    """The project's files that importing `name` runs, the module itself last."""
    path, found = ROOT / "src" if name.startswith("gcnpipe") else ROOT, []
    for part in name.split("."):
        path /= part
        found += [f for f in (path / "__init__.py", path.with_suffix(".py")) if f.is_file()]
    return found
