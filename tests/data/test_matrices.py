import tracemalloc

import numpy as np
import pytest
import scipy.sparse as sp

from gcnpipe.core.files import atomic
from gcnpipe.data.matrices import load_matrix, save_matrix


@pytest.mark.parametrize("form", [np.asarray, sp.csr_array])
@pytest.mark.parametrize("values", [np.triu(np.arange(12.0).reshape(3, 4)), np.zeros((2, 5))])
def test_a_matrix_comes_back_and_opens_in_scipy(tmp_path, form, values):
    save_matrix(tmp_path / "m.npz", form(values))
    loaded = load_matrix(tmp_path / "m.npz")
    assert type(loaded) is type(form(values))
    np.testing.assert_array_equal(sp.csr_array(loaded).toarray(), values)
    np.testing.assert_array_equal(sp.load_npz(tmp_path / "m.npz").toarray(), values)


@pytest.mark.parametrize("form", [np.asarray, sp.csr_array])
def test_loading_maps_a_matrix_and_writing_to_it_spares_the_file(tmp_path, form):
    path = tmp_path / "m.npz"
    save_matrix(path, form(np.ones((1000, 1000))))
    tracemalloc.start()
    loaded = load_matrix(path)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < path.stat().st_size / 10
    loaded *= 2
    assert (loaded.max(), load_matrix(path).max()) == (2, 1)


def test_a_failed_write_leaves_the_old_file_alone(tmp_path):
    path = tmp_path / "file"
    path.write_text("old")
    with pytest.raises(RuntimeError), atomic(path) as partial:
        partial.write_text("half")
        raise RuntimeError
    assert [(p.name, p.read_text()) for p in tmp_path.iterdir()] == [("file", "old")]
