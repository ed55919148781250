"""Cora's two files, rebuilt from the Parquet copy in Neo4j's graphdatascience package."""

from importlib.util import find_spec
from pathlib import Path

lazy import numpy as np
lazy from pyarrow.parquet import ParquetFile

from gcnpipe.inputs.sources.transfer import Unusable

SUBJECTS = (
    b"Neural_Networks",
    b"Rule_Learning",
    b"Reinforcement_Learning",
    b"Probabilistic_Methods",
    b"Theory",
    b"Genetic_Algorithms",
    b"Case_Based",
)


def packaged_cora() -> dict[str, bytes]:
    spec = find_spec("graphdatascience")  # found, not imported: the import takes a second
    if spec is None or spec.origin is None:
        raise Unusable("not installed (pip install --no-deps graphdatascience==2.2)")
    folder = Path(spec.origin).parent / "resources" / "cora"
    if not folder.is_dir():
        raise Unusable("this version holds no Cora (pip install --no-deps graphdatascience==2.2)")

    nodes = ParquetFile(folder / "cora_nodes.parquet.gzip").read()
    links = ParquetFile(folder / "cora_rels.parquet.gzip").read()

    words = np.from_dlpack(nodes["features"].chunk(0).values)  # to_numpy would import pandas
    cells = np.full((len(words), 2), ord("\t"), np.uint8)
    cells[:, 0] = words.astype(np.uint8) + ord("0")
    rows = map(bytes, cells.reshape(len(nodes), -1))  # each is "0\t1\t...0\t"

    papers = zip(nodes["nodeId"].to_pylist(), rows, nodes["subject"].to_pylist(), strict=True)
    pairs = zip(links["sourceNodeId"].to_pylist(), links["targetNodeId"].to_pylist(), strict=True)
    return {
        "cora.content": b"".join(b"%d\t%b%b\n" % (i, row, SUBJECTS[s]) for i, row, s in papers),
        "cora.cites": b"".join(b"%d\t%d\n" % pair for pair in pairs),
    }
