import numpy as np
import pandas as pd
import pytest

from gcnpipe import Graph, NodeRegressor
from gcnpipe.reports.blend_findings import BlendFindings


def findings_of(folder, members):
    """On a ring of wells, each as deep as its two neighbours are high."""
    wells = np.arange(150)
    height = np.random.default_rng(0).standard_normal(len(wells))
    depth = np.roll(height, 1) + np.roll(height, -1)
    nodes = pd.DataFrame({"id": wells, "height": height, "depth": depth})
    edges = pd.DataFrame({"source": wells, "target": np.roll(wells, 1)})
    graph = Graph.from_frames(nodes, edges, label="depth")
    NodeRegressor(members=members, epochs=2, runs=1).fit(graph).save(folder)
    return BlendFindings.load(folder / "blend")


def test_the_report_reads_what_training_wrote(tmp_path):
    found = findings_of(tmp_path, ["linear"])
    assert [member.title for member in found.members] == ["linear model", "GNN"]
    assert sum(member.share for member in found.members) == pytest.approx(1)
    assert max(found.columns, key=found.columns.get).endswith("height of neighbours")


def test_a_plain_gnn_has_no_findings(tmp_path):
    assert findings_of(tmp_path, []) is None
