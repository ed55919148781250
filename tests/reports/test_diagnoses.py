from dataclasses import replace

import numpy as np
import pytest

from gcnpipe.reports import diagnoses
from gcnpipe.tasks.metrics import METRICS


def test_a_class_that_swallows_a_small_minority_is_named():
    labels, classes = np.repeat([0, 1], [4, 1600]), ["fraud", "honest"]
    assert diagnoses.classes_stay_apart(labels, labels, classes).remedy is None
    found = diagnoses.classes_stay_apart(labels, np.ones_like(labels), classes)
    assert found.remedy
    assert "“honest” is predicted for 100%" in found.evidence


def test_the_plateau_is_judged_at_the_epoch_kept():
    curves = {"epoch": np.arange(1, 5), "train_loss": np.array([1.95, 1.94, 1.2, 0.4])}
    assert diagnoses.training_got_going(curves, best_epoch=2).remedy
    assert diagnoses.training_got_going(curves, best_epoch=3).remedy is None


@pytest.mark.parametrize(
    ("counts", "enough"),
    [([100, 100], True), ([20, 20], False), ([1000, 2], False), ([90, 90, 90, 0], True)],
)
def test_validation_needs_enough_nodes_in_all_and_in_most_classes(counts, enough):
    found = diagnoses.enough_validation(METRICS["accuracy"], 0.05, sum(counts), counts, "classes")
    assert (found.remedy is None) == enough


def test_a_quantity_needs_only_enough_nodes():
    found = diagnoses.enough_validation(METRICS["mae"], 1250, 300, [], "numbers")
    assert found.remedy is None and found.evidence.endswith("MAE to within 1,250.")


def test_a_rare_class_leaves_many_validation_nodes_too_few():
    found = diagnoses.enough_validation(METRICS["roc_auc"], 0.146, 140, [134, 6], "classes")
    assert found.title == "Too few validation nodes"


def test_a_class_that_no_test_node_has_is_named(make_results):
    results = make_results()
    test = results.split["test"]
    without = replace(results, split=results.split | {"test": test[test.targets > 0]})
    assert diagnoses._untested(results) is None
    assert results.target.names[0] in diagnoses._untested(without).evidence
