from dataclasses import replace

import pytest

from gcnpipe.reports.standing import against_baselines
from gcnpipe.tasks.units import UNITS

RIVALS = ["majority", "features_only", "trees_on_features", "label_propagation"]


@pytest.fixture(scope="module")
def results(make_results):
    return make_results()


def rivalled(results, rival, part, lead, name="accuracy"):
    """With one baseline's score at the model's own less `lead`."""
    scores = results.baselines[rival] | {part: {name: getattr(results, part)[name] - lead}}
    return replace(results, baselines=results.baselines | {rival: scores})


@pytest.mark.parametrize("rival", RIVALS[:3])
@pytest.mark.parametrize(
    ("lead", "standard_error", "helps"),
    [(0.1, 0.02, True), (0.03, 0.06, False), (0.005, 0.0005, False), (0, 0, False)],
)
def test_the_graph_helps_only_by_a_clear_margin(results, rival, lead, standard_error, helps):
    close = rivalled(results, rival, "validation", lead)
    assert (against_baselines(close, "accuracy", standard_error).remedy is None) == helps


@pytest.mark.parametrize("unit", [1e-9, 1e9])
def test_an_error_must_be_lower_by_a_share_of_its_size(make_regression, unit):
    results = make_regression(shape=lambda z: unit * z)
    for share, helps in (0.2, True), (0.001, False), (-0.2, False):
        lead = -share * results.validation["rmse"]
        close = rivalled(results, "features_only", "validation", lead, "rmse")
        assert (against_baselines(close, "rmse", 0).remedy is None) == helps


@pytest.mark.parametrize("rival", RIVALS)
def test_losing_to_any_baseline_has_a_remedy_that_suits_the_model(results, as_blend, rival):
    behind = rivalled(results, rival, "validation", -0.002)
    plain, blended = (against_baselines(r, "accuracy", 0.02) for r in (behind, as_blend(behind)))
    assert results.rivals[rival] in plain.evidence and plain.evidence == blended.evidence
    assert "Turn on the blend" in plain.remedy
    assert "Turn on" not in blended.remedy and "model.kind" not in blended.remedy


@pytest.mark.parametrize("rival", RIVALS)
def test_losing_on_the_test_nodes_alone_gets_no_tick_and_names_no_setting(results, rival):
    found = against_baselines(rivalled(results, rival, "test", -0.002), "accuracy", 0.02)
    assert results.rivals[rival] in found.evidence
    assert "Do not choose settings" in found.remedy and "gcnpipe" not in found.remedy


def test_being_level_with_label_propagation_is_no_fault(results):
    level = rivalled(results, "label_propagation", "validation", 0)
    assert against_baselines(level, "accuracy", 0.02).remedy is None


@pytest.mark.parametrize("unit", ["node", "graph"])
def test_a_blend_is_told_what_it_lacks(results, as_blend, unit):
    behind = rivalled(replace(results, unit=UNITS[unit]), "trees_on_features", "validation", -0.05)
    blind = as_blend(behind, evidence=["features", "structure"])
    assert "add edges, labels to context.evidence" in against_baselines(blind, "accuracy", 0).remedy
    treeless = as_blend(behind, gnn=0.5, linear=0.5)
    assert against_baselines(treeless, "accuracy", 0).remedy == "Add trees to blend.members."


def test_advice_on_links_survives_being_reworded_for_them(results, as_blend):
    level = rivalled(as_blend(results), "majority", "validation", 0)
    found = against_baselines(replace(level, unit=UNITS["pair"]), "accuracy", 0.02)
    assert "other pattern" in found.remedy and found.about("links") == found
