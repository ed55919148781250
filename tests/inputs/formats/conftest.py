import pytest

from gcnpipe.data.params import PrepareParams
from gcnpipe.inputs.read import read_graph


@pytest.fixture
def read(tmp_path):
    """Read a graph whose files are given as text, as bytes or by path."""

    def read(known=None, **given):
        files = {}
        for role in ("nodes", "edges", "features", "graph"):
            content = given.pop(role, None)
            if isinstance(content, str | bytes):
                files[role] = tmp_path / f"{role}.csv"
                files[role].write_bytes(content.encode() if isinstance(content, str) else content)
            elif content is not None:
                files[role] = content
        return read_graph(files, PrepareParams.parse(given), known)

    return read
