"""The three tables of many small graphs, as people save them."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from gcnpipe.core.errors import UserError
from gcnpipe.data.params import PrepareParams
from gcnpipe.inputs.read import read_graph

EXAMPLE = Path(__file__).parents[2] / "examples/molecules"
MOLECULES, ATOMS, BONDS = (
    pd.read_csv(EXAMPLE / f"{name}.csv").assign(molecule=lambda t: t["molecule"].str[3:].map(int))
    for name in ("molecules", "atoms", "bonds")
)


@pytest.fixture
def read(tmp_path):
    def read(graphs=MOLECULES, nodes=ATOMS, edges=BONDS, known=None, float_format=None):
        files = {role: tmp_path / f"{role}.csv" for role in ("graphs", "nodes", "edges")}
        for path, table in zip(files.values(), [graphs, nodes, edges], strict=True):
            table.to_csv(path, index=False, float_format=float_format)
        return read_graph(files, PrepareParams(label="toxic"), known)

    return read


def with_cell(table, column, value):
    """The table with another value in its second row."""
    return table.assign(**{column: table[column].mask(table.index == 1, value)})


@pytest.mark.parametrize("float_format", ["%.1f", "%.18e"])
@pytest.mark.parametrize(
    "tables",
    [
        {"edges": BONDS.astype(float)},
        {"edges": BONDS.astype({"atom_2": float})},
        {"nodes": ATOMS.astype({"molecule": float, "atom": float})},
    ],
)
def test_ids_that_were_saved_as_floats_name_the_same_nodes(read, tables, float_format):
    clean, found = read(), read(**tables, float_format=float_format)
    assert found.ids.equals(clean.ids) and np.array_equal(found.edges, clean.edges)


def test_the_edges_own_id_is_not_taken_for_the_graphs(read):
    first = BONDS["molecule"].map(ATOMS.reset_index().groupby("molecule")["index"].min())
    ends = {"source": first + BONDS["atom_1"], "target": first + BONDS["atom_2"]}
    found = read(
        MOLECULES.rename(columns={"molecule": "id"}),
        ATOMS.assign(atom=ATOMS.index + 1).rename(columns={"atom": "id"}),
        pd.DataFrame({"id": BONDS.index + 1, **ends}),
    )
    assert np.array_equal(found.edges, read().edges)


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ({"edges": with_cell(BONDS, "molecule", 999)}, r"row 2 names '999'.*graphs\.csv\. Add"),
        ({"edges": BONDS.assign(molecule=BONDS["molecule"] + 500)}, r"'501'.*graphs\.csv"),
        ({"graphs": MOLECULES[:150]}, r"nodes\.csv, column 'molecule'.* names '151'"),
        ({"nodes": ATOMS[ATOMS["molecule"] < 99]}, "graph '99' has no row"),
        ({"edges": with_cell(BONDS, "atom_2", 77)}, r"'77'.*nodes\.csv for the graph '1'"),
        ({"edges": with_cell(BONDS, "atom_2", None)}, "'atom_2': data row 2 is blank"),
        ({"edges": with_cell(BONDS, "molecule", None)}, "'molecule': data row 2 is blank"),
        ({"nodes": with_cell(ATOMS, "atom", None)}, "'atom': data row 2 is blank"),
        ({"nodes": with_cell(ATOMS, "atom", 1)}, "rows 1 and 2 are both the node '1/1'"),
        ({"edges": BONDS[:0]}, r"edges\.csv has no edges"),
        ({"edges": pd.DataFrame()}, r"edges\.csv has no edges"),
    ],
)
def test_the_row_at_fault_is_named(read, tables, message):
    with pytest.raises(UserError, match=message):
        read(**tables)


def test_new_graphs_need_no_edges(read):
    new = read(edges=BONDS[:0], known=read().ids)
    assert len(new.edges) == len(ATOMS)  # each only joins a node to its graph
