import os
import pickle
from collections import defaultdict

import numpy as np
import pytest
import scipy.sparse as sp

from gcnpipe.core.errors import UserError


@pytest.fixture
def protocol():
    return 4


@pytest.fixture
def folder(tmp_path, protocol):
    """Nodes 0 and 1 train, 2 validates, 5 and 3 test in that order, and 4 is a gap."""
    one_hot = np.eye(2, dtype=np.int32)
    members = {
        "allx": sp.csr_matrix([[1.0], [2.0], [3.0]]),
        "tx": sp.csr_matrix([[6.0], [4.0]]),
        "y": one_hot,
        "ally": np.asfortranarray(one_hot[[0, 1, 0]]),
        "ty": one_hot[[0, 1]],
        "graph": defaultdict(list, {0: [5, 4], 5: [0]}),
    }
    for name, member in members.items():
        (tmp_path / f"ind.tiny.{name}").write_bytes(pickle.dumps(member, protocol))
    (tmp_path / "ind.tiny.test.index").write_text("5\n3\n")
    return tmp_path


@pytest.mark.parametrize("name", ["", "tiny", "ind.tiny", "ind.tiny.y", "ind.tiny.test.index"])
def test_test_rows_go_where_the_index_says(labels_of, read, folder, name):
    graph = read(graph=folder / name)
    assert graph.features.toarray().ravel().tolist() == [1, 2, 3, 4, 0, 6]
    assert labels_of(graph).tolist() == [0, 1, 0, 1, -1, 0]
    assert graph.parts.tolist() == [[0, 0, 1, 2, -1, 2]]
    assert graph.edges.tolist() == [[0, 5], [0, 4], [5, 0]]


@pytest.mark.parametrize("protocol", [2, 3, 4, 5])
def test_every_pickle_protocol(labels_of, read, folder):
    graph = read(graph=folder)
    assert graph.features.toarray().ravel().tolist() == [1, 2, 3, 4, 0, 6]
    assert labels_of(graph).tolist() == [0, 1, 0, 1, -1, 0]


def test_no_pickle_runs_code(read, folder):
    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, (str(folder / "ran"),)

    (folder / "ind.tiny.graph").write_bytes(pickle.dumps(MakesAFolder()))
    with pytest.raises(UserError, match="mkdir, which could run code"):
        read(graph=folder)
    assert not (folder / "ran").exists()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("tx", b"", "cannot be read"),
        ("ty", pickle.dumps(np.array([[None]])), "cannot be read"),
        ("test.index", b"5\n", "do not belong together"),
    ],
)
def test_faults(read, folder, name, content, message):
    (folder / f"ind.tiny.{name}").write_bytes(content)
    with pytest.raises(UserError, match=message):
        read(graph=folder)
