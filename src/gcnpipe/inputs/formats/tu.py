"""The TU format for sets of graphs (Morris et al., 2020): text files in a zip or a folder."""

import zipfile
from pathlib import Path, PurePosixPath

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from gcnpipe.core.errors import UserError
from gcnpipe.data.graph import Graph
from gcnpipe.data.params import PrepareParams
from gcnpipe.inputs.formats import limits
from gcnpipe.inputs.formats.archives import TU_SUFFIX
from gcnpipe.inputs.formats.parse_errors import reading
from gcnpipe.inputs.table import Table
from gcnpipe.inputs.whole_graphs import whole_graphs

PARTS = [
    "A",
    "graph_indicator",
    *(f"{of}_{kind}" for of in ("graph", "node", "edge") for kind in ("labels", "attributes")),
]


def read_tu(path: Path, params: PrepareParams, known: pa.Array | None = None) -> Graph:
    """Graphs and nodes are numbered from 1, by their lines."""
    with reading(path, "a TU archive"):
        files = {part: _numbers(content) for part, content in _contents(path).items()}
    if "A" not in files or files["A"].num_columns != 2:
        raise UserError(f"{path} needs a file NAME_A.txt, with two node numbers on each line.")
    owners, (start, end) = files["graph_indicator"][0], files["A"].columns

    def table(of: str, rows: int, keys: dict[str, object]) -> Table:
        for kind, title in ("labels", "label"), ("attributes", "attribute"):
            part = files.get(f"{of}_{kind}", pa.table({}))
            if part.num_columns and len(part) != rows:
                raise UserError(
                    f"{path}: NAME_{of}_{kind}.txt has {len(part):,} lines, not {rows:,}."
                )
            for number, column in enumerate(part.columns, 1):
                is_name = kind == "labels" and of != "graph"  # such as an element, and no quantity
                cells = pc.binary_join_element_wise("type", column, " ") if is_name else column
                keys[title if part.num_columns == 1 else f"{title} {number}"] = cells
        return Table(f"{path} ({of}s)", pa.table(keys), decimal=".")

    count = len(owners.unique())
    graphs = table("graph", count, {"graph": np.arange(1, count + 1).astype(str)})
    nodes = table(
        "node", len(owners), {"graph": owners, "node": np.arange(1, len(owners) + 1).astype(str)}
    )
    edges = table("edge", len(start), {"from": start, "to": end})
    if not params.label and "label" not in graphs.names and "attribute" in graphs.names:
        params = params.replace(label="attribute")
    keys = {"graphs": "graph", "nodes": "graph"}
    named = params.replace(graph_id=keys, id="node", edge_from="from", edge_to="to")
    return whole_graphs(graphs, nodes, edges, named, known)


def _contents(path: Path) -> dict[str, bytes]:
    def wanted(names: list[str]) -> dict[str, str]:
        shown = [name for name in names if not PurePosixPath(name).name.startswith(".")]
        stems = [name.removesuffix(TU_SUFFIX) for name in shown if name.endswith(TU_SUFFIX)]
        if len(stems) != 1:
            raise UserError(f"{path} holds {len(stems)} sets of graphs. Give one.")
        return {part: name for part in PARTS if (name := f"{stems[0]}_{part}.txt") in names}

    if path.is_dir():
        found = wanted([file.name for file in path.iterdir()])
        return {part: limits.read_bytes(path / name) for part, name in found.items()}
    with zipfile.ZipFile(path) as archive:
        found = wanted(archive.namelist())
        limits.check_zip(path, map(archive.getinfo, found.values()))
        return {part: archive.read(name) for part, name in found.items()}


def _numbers(content: bytes) -> pa.Table:
    """Each cell as text, without the spaces after the commas."""
    names = [str(number) for number in range(content.partition(b"\n")[0].count(b",") + 1)]
    return pyarrow.csv.read_csv(
        pa.BufferReader(content.replace(b" ", b"")),
        pyarrow.csv.ReadOptions(column_names=names, use_threads=False),
        convert_options=pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
    )
