import pytest

from gcnpipe.core.errors import UserError
from gcnpipe.sources.own import checksums

FILES = ["ind.cora.x", "ind.cora.graph", "ind.other.x", "a.content", "a.cites", "set/y.npz"]


@pytest.mark.parametrize(
    ("path", "noticed"),
    [
        ("ind.cora", FILES[:2]),
        ("cora", FILES[:2]),
        ("ind.cora.x", FILES[:2]),
        ("a.content", FILES[3:5]),
        ("set", FILES[5:]),
        ("set/y.npz", FILES[5:]),
    ],
)
def test_an_edit_to_any_file_of_a_graph_changes_its_checksums(tmp_path, path, noticed):
    (tmp_path / "set").mkdir()
    for name in FILES:
        (tmp_path / name).write_text("before")
    for name in FILES:
        before = checksums(tmp_path / path)
        (tmp_path / name).write_text("after")
        assert (checksums(tmp_path / path) != before) == (name in noticed)


def test_a_missing_file_names_the_setting(tmp_path):
    with pytest.raises(UserError, match=r"nodes\.csv not found.*data\.files"):
        checksums(tmp_path / "nodes.csv")
