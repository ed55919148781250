"""What an upgrade writes into params.yaml, so that a project of 0.2.0 reads its data as before."""

from pathlib import Path

from gcnpipe.core import layout
from gcnpipe.core.errors import UserError
from gcnpipe.core.files import read_json
from gcnpipe.core.params import read_params
from gcnpipe.data.params import PrepareParams
from gcnpipe.inputs.read import read_graph
from gcnpipe.project.examine import Sections, data_files
from gcnpipe.tasks.markers import LabelCells


def earlier_readings(folder: Path) -> Sections:
    """For a project that predates the guesses at labels and weights: how it has read them."""
    path, summary = folder / layout.PARAMS, folder / layout.DATA_SUMMARY
    params = read_params(path)
    if "classes" in (params.get("prepare") or {}):
        return {}
    classes = list(read_json(summary)["class_counts"]) if summary.exists() else _as_written(folder)
    return {
        "prepare": {"task": "classification", "classes": classes, "edge_columns": {}},
        "normalize": {"weight_unit": 1.0},
    }


def _as_written(folder: Path) -> list[str]:
    """Every spelling in the label column, as each was a class; or none if it cannot be read."""
    path = folder / layout.PARAMS
    try:
        params = PrepareParams.load(path)
        labels = read_graph(data_files(folder), params).label_columns
        return sorted(LabelCells.of(labels.first, params, labels.where()).sizes) if labels else []
    except UserError, OSError:
        return []
