"""`gcnpipe init`: a new project, for Cora or for the user's own graph."""

import shlex
import shutil
from pathlib import Path
from typing import Annotated, Any

import typer

from gcnpipe.cli.options import file_option
from gcnpipe.core.errors import UserError
lazy from gcnpipe.core.params import update_params
lazy from gcnpipe.inputs.linked.files import name_files
lazy from gcnpipe.project import examine
lazy from gcnpipe.project.create import (
    check_folder,
    create_project,
    pin_text_model,
    upgrade_project,
)
lazy from gcnpipe.project.earlier_readings import earlier_readings
lazy from gcnpipe.project.tools import SCRIPTS
lazy from gcnpipe.tasks.params import FoldsParams


def _column(text: str) -> Any:
    return typer.Option(help=text, metavar="COLUMN")


def _label(text: str, *names: str) -> Any:
    return typer.Option(*names, help=f"{text} May be repeated.", metavar="LABEL")


def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="It may already hold your data.")],
    nodes: Annotated[list[Path] | None, file_option("A table of nodes. May be repeated.")] = None,
    edges: Annotated[list[Path] | None, file_option("A table of edges. May be repeated.")] = None,
    features: Annotated[
        Path | None, file_option("A matrix, a table, or JSON lists of indices.")
    ] = None,
    graph: Annotated[
        Path | None, file_option("GraphML, GEXF, GML, LINQS, TU, .npz or Planetoid.")
    ] = None,
    graphs: Annotated[
        Path | None, file_option("A row for each of many graphs, with its label.")
    ] = None,
    graph_id: Annotated[
        list[str] | None,
        typer.Option(metavar="TABLE=COLUMN", help="Such as nodes=molecule. May be repeated."),
    ] = None,
    folds: Annotated[
        str | None, typer.Option(metavar="K|FILE", help="Cross-validate; FILE has IDs and folds.")
    ] = None,
    label: Annotated[
        list[str] | None, _column("What to predict. Repeat it for 0/1 columns.")
    ] = None,
    task: Annotated[
        str | None,
        typer.Option(help="classification, multilabel, regression or links; found if left out."),
    ] = None,
    relation: Annotated[
        str | None, typer.Option(metavar="NAME", help="Links: a table of edges, or COLUMN=VALUE.")
    ] = None,
    directed: Annotated[
        bool | None,
        typer.Option("--directed/--undirected", help="Links: have they a direction? Else found."),
    ] = None,
    id: Annotated[str | None, _column("The nodes' IDs; found if left out.")] = None,
    link: Annotated[
        list[str] | None,
        _column(
            "Links rows that share a value; COLUMN=TABLE holds that table's IDs. May be repeated."
        ),
    ] = None,
    time: Annotated[
        list[str] | None, _column("When a row came to be; splits by time. May be repeated.")
    ] = None,
    unlabelled: Annotated[list[str] | None, _label("Means unknown.")] = None,
    classes: Annotated[list[str] | None, _label("A class, as it is spelt.", "--class")] = None,
    split: Annotated[str | None, _column("Says train, validation or test.")] = None,
    ignore: Annotated[list[str] | None, _column("Not a feature. May be repeated.")] = None,
    keep: Annotated[list[str] | None, _column("A feature, though it seems a leak.")] = None,
    column: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=KIND", help="Such as zip=category. May be repeated."),
    ] = None,
    text_model: Annotated[
        str | None, typer.Option(metavar="NAME", help="Embeds text: a Hugging Face name or folder.")
    ] = None,
    date_order: Annotated[str | None, typer.Option(help="day_first or month_first.")] = None,
    encoding: Annotated[
        list[str] | None,
        typer.Option(metavar="TABLE=CODEC", help="Such as nodes=cp1252. May be repeated."),
    ] = None,
    edge_from: Annotated[str | None, _column("Where an edge starts; found if left out.")] = None,
    edge_to: Annotated[str | None, _column("Where an edge ends; found if left out.")] = None,
    weight: Annotated[str | None, _column("The edges' weights.")] = None,
    edge_only_nodes: Annotated[
        bool, typer.Option("--edge-only-nodes", help="Take every node with no row as unlabelled.")
    ] = False,
    accept: Annotated[
        bool, typer.Option("--accept", help="Fit an existing project to new columns or classes.")
    ] = False,
    upgrade: Annotated[
        bool, typer.Option("--upgrade", help="Fit an existing project to this version of gcnpipe.")
    ] = False,
) -> None:
    """Make DIR a project for your graph, or for Cora if you name no files."""
    files, tables = name_files(nodes or [], edges or [])
    others = {"features": features, "graph": graph, "graphs": graphs}
    others["folds"] = Path(folds) if folds and not folds.isdecimal() else None
    files |= {role: path.expanduser() for role, path in others.items() if path}
    kinds = dict.fromkeys(time or [], "time") | dict.fromkeys(ignore or [], "ignore")
    named = {
        "label": label[0] if label and len(label) == 1 else label,
        "task": task,
        "relation": relation,
        "id": id,
        "unlabelled": unlabelled,
        "classes": classes,
        "split": split,
        "columns": _pairs("--column", column) | kinds,
        "graph_id": _pairs("--graph-id", graph_id),
        "tables": tables,
        "link": link,
        "keep": keep,
        "text_model": text_model,
        "date_order": date_order and date_order.replace("-", "_"),
        "encodings": _pairs("--encoding", encoding),
        "edge_from": edge_from,
        "edge_to": edge_to,
        "weight": weight,
        "edge_only_nodes": "add" if edge_only_nodes else None,
    }
    options: dict[str, Any] = {key: value for key, value in named.items() if value}
    options |= {} if directed is None else {"directed": directed}
    if options and not (files or accept):
        raise UserError("columns are named, but no files. Add --nodes FILE --edges FILE.")
    if files and (upgrade or accept):
        raise UserError("--upgrade and --accept take no files. To change them, edit params.yaml.")

    if folds and upgrade and not accept:
        raise UserError("--upgrade takes no --folds. Set folds.count in params.yaml.")

    if text_model:
        options["text_model"] = pin_text_model(folder, text_model)
    if upgrade:
        _upgrade(folder)
    if accept:
        examine.accept(folder, options, folds)
        print(f"Recorded the data's shape in {folder / 'params.yaml'}.")
    if not (upgrade or accept):
        check_folder(folder, files)
        if files:
            sections = examine.examine(files, options, folds)
        else:
            sections = {"folds": FoldsParams.parse({"count": folds}).as_dict()} if folds else {}
        create_project(folder, files, sections)
        print(f"Made the project. Its settings are in {folder / 'params.yaml'}.")

    print("Next:")
    if Path(shutil.which("python") or "").parent != SCRIPTS:  # the stages run whichever is first
        print(f'  export PATH={shlex.quote(str(SCRIPTS))}:"$PATH"')
    is_here = folder.resolve() == Path.cwd().resolve()
    print("  dvc repro" if is_here else f"  cd {shlex.quote(str(folder))} && dvc repro")


def _pairs(option: str, given: list[str] | None) -> dict[str, str]:
    pairs = [pair.rpartition("=") for pair in given or []]
    if odd := [value for name, _, value in pairs if not name]:
        raise UserError(f"{option} {odd[0]} needs a name before it, as in NAME={odd[0]}.")
    return {name: value for name, _, value in pairs}


def _upgrade(folder: Path) -> None:
    readings = earlier_readings(folder)
    old = upgrade_project(folder)
    print(f"Renewed dvc.yaml; the old one is now {old}." if old else "dvc.yaml is up to date.")
    if readings:
        update_params(readings, folder / "params.yaml")
        print("Weights are read as before: see normalize.weight_unit.")
        print(
            "Labels are read as before: see prepare.classes."
            if readings["prepare"]["classes"]
            else "The labels could not be read yet. The first run will say which of them it takes "
            "to mean unlabelled, or to be one class; list them in prepare.classes to keep them."
        )
        print("To have a new column or class stop a run, do `gcnpipe init . --accept` once.")
