from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest
import scipy.sparse as sp

from gcnpipe import steps
from gcnpipe.core.errors import UserError
from gcnpipe.data.matrices import dense
from gcnpipe.data.params import PrepareParams
from gcnpipe.features.encoders import Encoders

PARAMS = PrepareParams()
MIXED = {
    "Net Worth": [1.5, None, -3e9, 40.0],
    "active": [True, False, None, True],
    "city": ["Oslo", "Lima", "Oslo", None],
    "joined": ["2020-01-31", "2021-06-01", None, "2019-12-24"],
    "bio": ["a fan of red wine", "red cars and red wine", None, "no fan of cars at all"],
    "tags": [["a", "b"], [], None, ["b"]],
    "place": [[0.5, 900.0], [-1.0, 20.0], None, [0.2, 1.0]],
}
BAG = sp.csr_array(np.eye(4, 6, dtype=np.float32))


def saved(prepared, folder):
    prepared.save(folder)
    return {path.name: path.read_bytes() for path in folder.glob("*.*")}


def test_saved_encoders_repeat_the_features_whatever_the_columns_order_and_case(
    prepare, graph, tmp_path
):
    prepared = prepare(graph(MIXED, BAG), PARAMS)
    prepared.save(tmp_path)
    encoders = Encoders.load(tmp_path)
    respelt = {name.upper().replace(" ", "_"): MIXED[name] for name in reversed(MIXED)}
    again = encoders.transform(graph(respelt | {"extra": [1, 2, 3, 4]}, BAG))
    assert again.dtype == np.float32 and type(again) is type(prepared.features)
    np.testing.assert_array_equal(dense(again), dense(prepared.features))
    assert len(set(encoders.names)) == again.shape[1]
    assert {"feature 5", "city = Oslo", "bio: wine", "tags has b"} < set(encoders.names)


def test_a_node_is_encoded_alone_as_among_others(prepare, graph):
    prepared = prepare(graph(MIXED), PARAMS)
    for row in range(4):  # alone, a blank cell has no type
        alone = prepared.encoders.transform(graph({n: [cells[row]] for n, cells in MIXED.items()}))
        np.testing.assert_allclose(dense(alone)[0], dense(prepared.features)[row], atol=1e-6)


def test_new_nodes_must_bring_what_the_model_learnt_from(prepare, graph):
    encoders = prepare(graph({"age": [3, 9, 4, 1]}, BAG), PARAMS).encoders
    with pytest.raises(UserError, match="no column 'age'"):
        encoders.transform(graph(features=BAG))
    with pytest.raises(UserError, match=r"6 features.*bring none"):
        encoders.transform(graph({"age": [1]}))
    with pytest.raises(UserError, match=r"6 features.*bring 2"):
        encoders.transform(graph({"age": [1]}, np.ones((1, 2), np.float32)))


@pytest.mark.parametrize("width", [4, 9])
def test_lists_of_indices_may_stop_short_or_run_over(prepare, graph, width):
    new = graph(features=sp.csr_array(np.eye(4, width, dtype=np.float32)))
    encoders = prepare(graph(features=BAG), PARAMS).encoders
    assert (encoders.transform(replace(new, indexed=True)) != BAG).nnz == 0
    with pytest.raises(UserError, match=f"bring {width}"):
        encoders.transform(new)


def test_named_features_are_matched_by_name(prepare, graph):
    matrix = np.eye(3, dtype=np.float32)
    prepared = prepare(graph(features=matrix, feature_names=list("abc")), PARAMS)
    new = graph(features=matrix[:, ::-1], feature_names=list("cba"))
    assert np.array_equal(dense(prepared.encoders.transform(new)), dense(prepared.features))
    with pytest.raises(UserError, match="lack the features a"):
        prepared.encoders.transform(replace(new, feature_names=list("cbz")))


def test_a_matrix_that_training_lacked_is_refused(prepare, graph):
    encoders = prepare(graph({"age": [3, 9, 4, 1]}), PARAMS).encoders
    with pytest.raises(UserError, match="no features matrix"):
        encoders.transform(graph({"age": [3, 9, 4, 1]}, BAG))


def test_another_format_is_refused(tmp_path):
    (tmp_path / "encoders.json").write_text('{"format": 99}')
    with pytest.raises(UserError, match="has format 99"):
        Encoders.load(tmp_path)


@pytest.mark.parametrize("columns", [None, {"same": [7] * 3, "user_id": [9, 4, 6]}])
def test_without_useful_features_the_structure_serves(prepare, graph, tmp_path, columns):
    prepared = prepare(graph(columns, edges=[(0, 1), (1, 2)], labels=[0, 1, 0]), PARAMS)
    prepared.save(tmp_path)
    encoders = Encoders.load(tmp_path)
    assert encoders.names[0] == "degree"
    nodes, rows = encoders.structure.transform(np.array([(0, 1), (1, 2), (3, 1)]), 4, [1, 3])
    assert nodes.tolist() == [0, 1, 2, 3]
    np.testing.assert_allclose(rows[3], rows[0], atol=1e-6)


def test_only_one_file_depends_on_the_labels(prepare, graph, tmp_path):
    one, other = (
        saved(prepare(graph(MIXED, labels=labels), PARAMS), tmp_path / str(labels[0]))
        for labels in ([0, 1, 0, 1], [1, 1, 0, 0])
    )
    assert [name for name in one if one[name] != other[name]] == ["labels.npz"]


def test_cora_gives_the_same_bytes_as_a_matrix_as_columns_and_as_lists(cora, tmp_path):
    words = dense(cora.features).astype(np.int8)
    tables = [
        pa.table({f"w{i}": column for i, column in enumerate(words.T)}),
        pa.table({"words": pa.FixedSizeListArray.from_arrays(words.ravel(), words.shape[1])}),
    ]
    expected = saved(steps.prepare(cora), tmp_path)["features.npz"]
    for table in tables:
        prepared = steps.prepare(replace(cora, features=None, columns=table))
        assert saved(prepared, tmp_path)["features.npz"] == expected
    assert sp.load_npz(tmp_path / "features.npz").nnz == 49216


def test_half_floats_are_numbers_and_lists_are_not(prepare, graph):
    halves, singles = (
        prepare(graph({"x": np.array([1, 2.5, 3], kind)}, labels=[0, 1, 0]), PrepareParams())
        for kind in (np.float16, np.float32)
    )
    assert np.array_equal(halves.features, singles.features)
    with pytest.raises(UserError, match="Column 'x' holds list"):
        prepare(graph({"x": [[1], [2]]}, labels=[0, 1]), PrepareParams(columns={"x": "number"}))
