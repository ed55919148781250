"""Many small graphs, from their tables or a TU archive to a prediction for each."""

import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from gcnpipe import Graph, GraphClassifier, GraphRegressor, NodeClassifier, steps
from gcnpipe.core.errors import UserError
from gcnpipe.data.params import PrepareParams
from gcnpipe.inputs.read import read_graph
from gcnpipe.nn.architectures import ARCHITECTURES
from gcnpipe.prediction.explain import explain
from gcnpipe.tasks.folds import make_folds
from gcnpipe.tasks.splits import SplitParams

EXAMPLE = Path(__file__).parents[2] / "examples/molecules"
MOLECULES, ATOMS, BONDS = (
    pd.read_csv(EXAMPLE / f"{n}.csv") for n in ("molecules", "atoms", "bonds")
)


def build(molecules=MOLECULES, atoms=ATOMS, bonds=BONDS, **options):
    return Graph.from_frames(atoms, bonds, graphs=molecules, **options or {"label": "toxic"})


@pytest.fixture(scope="module")
def fitted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    GraphClassifier(epochs=15).fit(build()).save(folder)
    return GraphClassifier.load(folder)


def renumbered(known):
    """The same molecules, with other numbers for their atoms and all rows in another order."""
    atoms = ATOMS.assign(atom=100 - ATOMS["atom"]).sample(frac=1, random_state=0)
    bonds = BONDS.assign(atom_1=100 - BONDS["atom_2"], atom_2=100 - BONDS["atom_1"])[::-1]
    return build(MOLECULES[["molecule"]], atoms, bonds, known=known)


def test_the_blend_learns_a_bond_and_does_not_depend_on_the_atoms_order(fitted):
    assert fitted.metrics_["accuracy"] >= 0.95 and len(fitted.predict()) == len(MOLECULES)
    np.testing.assert_allclose(
        fitted.predict_proba(renumbered(fitted.ids_)), fitted.predict_proba(), atol=1e-4
    )


@pytest.mark.parametrize("kind", ARCHITECTURES)
def test_every_kind_of_layer_pools_and_scores_new_graphs_as_known_ones(kind):
    fitted = GraphClassifier(kind=kind, epochs=2, hops=2, layers=2).fit(build())
    known = fitted.predict_proba()
    assert known[:, 0].std() > 0
    np.testing.assert_allclose(fitted.predict_proba(renumbered(fitted.ids_)), known, atol=1e-4)


def test_an_explanation_names_the_atoms_of_the_bond(fitted):
    predictor = fitted._predictor
    elements = ATOMS.set_index("nodes:" + ATOMS["molecule"] + "/" + ATOMS["atom"].astype(str))[
        "element"
    ]
    toxic = np.flatnonzero(MOLECULES["toxic"] == "yes")[:8].tolist()
    first = [explain(predictor.latest, predictor.target, node)[0].neighbours[0] for node in toxic]
    assert sum(elements[predictor.ids[cause.number].as_py()] != "C" for cause in first) >= 7


def test_a_graph_of_one_node_can_be_explained(fitted):
    lone = build(MOLECULES[["molecule"]][:1], ATOMS[:1], BONDS[:0], known=fitted.ids_)
    news = fitted._news(lone)
    [found] = explain(news.scorer, news.predictor.target, int(news.given[0]))
    assert found.features and not found.neighbours


def test_no_folds_are_refused():
    with pytest.raises(UserError, match="two or more"):
        GraphClassifier().cross_validate(build(), folds=0)


def test_a_sum_over_the_nodes_is_learnt_almost_exactly():
    masses = ATOMS["element"].map({"C": 12.01, "O": 16.0}).fillna(14.01)
    mass = masses.groupby(ATOMS["molecule"]).sum().to_numpy()
    graphs = build(MOLECULES[["molecule"]].assign(mass=mass), label="mass")
    assert GraphRegressor(epochs=5).fit(graphs).metrics_["r2"] > 0.999


def test_each_estimator_names_the_other_for_the_wrong_unit():
    with pytest.raises(UserError, match=r"labelled for graphs\. Use GraphClassifier"):
        NodeClassifier().fit(build())


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ({"atoms": ATOMS[ATOMS["molecule"] != "mol007"]}, "'mol007' has no row in the nodes"),
        ({"molecules": MOLECULES[1:]}, "names 'mol001', which is not in the graphs"),
        (
            {"bonds": BONDS.assign(atom_2=BONDS["atom_2"].mask(BONDS.index == 4, 99))},
            "row 5 names 99",
        ),
        ({"bonds": BONDS.drop(columns="molecule")}, "edges need the graph's column too"),
    ],
)
def test_a_part_that_is_missing_is_refused(tables, message):
    with pytest.raises(UserError, match=message):
        build(**tables)


def test_a_tu_archive_gives_the_tables_graphs_with_the_users_folds(tmp_path):
    owners = ATOMS["molecule"].str[3:].astype(int)
    first = BONDS["molecule"].map(ATOMS.reset_index().groupby("molecule")["index"].min())
    files = {
        "A": (first + BONDS["atom_1"]).astype(str) + ", " + (first + BONDS["atom_2"]).astype(str),
        "graph_indicator": owners,
        "graph_labels": np.where(MOLECULES["toxic"] == "yes", 1, -1),
        "node_labels": ATOMS["element"].map({"C": 0, "N": 1, "O": 2}),
    }
    with zipfile.ZipFile(tmp_path / "set.zip", "w") as archive:
        for part, lines in files.items():
            archive.writestr(f"M/M_{part}.txt", "\r\n".join(map(str, lines)))
    folds = pd.DataFrame({"fold": np.arange(300) % 10 + 1, "graph": np.arange(300) + 1})
    folds[::-1].to_csv(tmp_path / "folds.csv", index=False)

    paths = {"graph": tmp_path / "set.zip", "folds": tmp_path / "folds.csv"}
    ours, theirs = steps.choose(read_graph(paths, PrepareParams())), steps.prepare(build())
    assert np.array_equal(ours.prepared.edges.pairs, theirs.edges.pairs)
    assert not np.abs(ours.prepared.features - theirs.features).sum()
    assert ours.split["test"].nodes.tolist() == [*range(0, 300, 10)]
    assert np.flatnonzero(ours.prepared.graph.parts[9] == 2).tolist() == [*range(9, 300, 10)]


def test_each_graph_is_tested_in_one_fold_and_then_takes_no_other_part():
    prepared = steps.prepare(build())
    examples, params = prepared.labelled.examples, SplitParams(strategy="fractions")
    folds = list(make_folds(prepared.task, examples, prepared.graph.ids, None, params, 7))
    assert sorted(node for fold in folds for node in fold["test"].nodes) == [*range(300)]
    for fold in folds:
        assert sorted(node for part in fold.values() for node in part.nodes) == [*range(300)]
        assert fold["test"].targets.mean() == pytest.approx(0.5, abs=0.03)


def test_cross_validation_of_shuffled_labels_is_at_chance():
    shuffled = MOLECULES.assign(toxic=np.random.default_rng(0).permutation(MOLECULES["toxic"]))
    found = GraphClassifier(epochs=3).cross_validate(build(shuffled), folds=3)
    assert found["folds"] == len(found["each"]) == 3
    assert found["roc_auc"]["mean"] == pytest.approx(0.5, abs=0.1)
