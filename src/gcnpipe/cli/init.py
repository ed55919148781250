"""`gcnpipe init`: a new project, for Cora or for the user's own graph."""

import shlex
import shutil
from pathlib import Path
from typing import Annotated, Any

import typer

from gcnpipe.core.errors import UserError


def _file(text: str) -> Any:
    return typer.Option(help=text, metavar="FILE")


def _column(text: str) -> Any:
    return typer.Option(help=text, metavar="COLUMN")


def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="It may already hold your data.")],
    nodes: Annotated[Path | None, _file("A table with a row for each node.")] = None,
    edges: Annotated[Path | None, _file("A table with a row for each edge.")] = None,
    features: Annotated[Path | None, _file("A matrix, or JSON lists of indices.")] = None,
    graph: Annotated[Path | None, _file("A whole graph: LINQS, .npz or Planetoid.")] = None,
    label: Annotated[str | None, _column("What to predict.")] = None,
    id: Annotated[str | None, _column("The nodes' IDs; found if left out.")] = None,
    unlabelled: Annotated[
        list[str] | None, typer.Option(metavar="LABEL", help="Means unknown. May be repeated.")
    ] = None,
    split: Annotated[str | None, _column("Says train, validation or test.")] = None,
    ignore: Annotated[list[str] | None, _column("Not a feature. May be repeated.")] = None,
    edge_from: Annotated[str | None, _column("Where an edge starts; found if left out.")] = None,
    edge_to: Annotated[str | None, _column("Where an edge ends; found if left out.")] = None,
    weight: Annotated[str | None, _column("The edges' weights.")] = None,
    upgrade: Annotated[
        bool, typer.Option("--upgrade", help="Fit an existing project to this version of gcnpipe.")
    ] = False,
) -> None:
    """Make DIR a project for your graph, or for Cora if you name no files."""
    from gcnpipe.project.create import check_folder, create_project, upgrade_project
    from gcnpipe.project.tools import SCRIPTS

    given = {"nodes": nodes, "edges": edges, "features": features, "graph": graph}
    files = {role: path.expanduser() for role, path in given.items() if path}
    named = {"label": label, "id": id, "unlabelled": unlabelled, "split": split, "weight": weight}
    named |= {"edge_from": edge_from, "edge_to": edge_to}
    options: dict[str, Any] = {key: value for key, value in named.items() if value}
    if ignore:
        options["columns"] = dict.fromkeys(ignore, "ignore")
    if options and not files:
        raise UserError("columns are named, but no files. Add --nodes FILE --edges FILE.")

    if upgrade:
        if files:
            raise UserError("--upgrade takes no files. To change them, edit params.yaml.")
        old = upgrade_project(folder)
        print(f"Renewed dvc.yaml; the old one is now {old}." if old else "dvc.yaml is up to date.")
    else:
        check_folder(folder, files)
        create_project(folder, files, _examine(files, options) if files else {})
        print(f"Made the project. Its settings are in {folder / 'params.yaml'}.")

    print("Next:")
    if Path(shutil.which("python") or "").parent != SCRIPTS:  # the stages run whichever is first
        print(f'  export PATH={shlex.quote(str(SCRIPTS))}:"$PATH"')
    print(f"  cd {shlex.quote(str(folder))} && dvc repro")


def _examine(files: dict[str, Path], options: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """Read the graph, print what was found, and return the settings that suit it."""
    from gcnpipe.graph.columns import PrepareParams
    from gcnpipe.project.choices import choose
    from gcnpipe.readers.read import read_graph, resolve

    params = resolve(files, PrepareParams.parse(options))
    choices = choose(read_graph(files, params), params)
    print(*choices.notes, sep="\n")
    return choices.params | {"prepare": params.as_dict() | choices.params.get("prepare", {})}
