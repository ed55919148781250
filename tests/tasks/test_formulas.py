import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax
from sklearn import metrics

from gcnpipe.tasks import formulas
from gcnpipe.tasks.classes import calibration
from gcnpipe.tasks.classes.target import Classes
from gcnpipe.tasks.target import Answers

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")  # sklearn's, on absent classes


@st.composite
def predictions(draw):
    """Few nodes and coarse scores, so that ties and absent classes are common."""
    classes, nodes = draw(st.sampled_from([2, 2, 3, 6])), draw(st.integers(1, 40))
    random = np.random.default_rng(draw(st.integers(0, 1000)))
    labels = random.choice(classes, nodes, p=random.dirichlet(np.ones(classes)))
    return labels, softmax(random.integers(3, size=(nodes, classes)).astype(float), axis=1)


@given(predictions())
def test_scores_agree_with_scikit_learn(case):
    labels, probabilities = case
    predicted = probabilities.argmin(1)  # the decision is given, never inferred
    rare = 0 if probabilities.shape[1] == 2 else None  # and so is the positive class
    expected = {
        "accuracy": metrics.accuracy_score(labels, predicted),
        "macro_f1": metrics.f1_score(labels, predicted, average="macro"),
        "balanced_accuracy": metrics.balanced_accuracy_score(labels, predicted),
    }
    if probabilities.shape[1] == 2 and len(set(labels)) == 2:
        ranking = labels == rare, probabilities[:, rare]
        expected["roc_auc"] = metrics.roc_auc_score(*ranking)
        expected["average_precision"] = metrics.average_precision_score(*ranking)
    target = Classes(names=list("abcdef")[: probabilities.shape[1]], positive=rare)
    found = target.score(labels, Answers(probabilities, probabilities, predicted))
    assert found == pytest.approx(expected, abs=1e-6)


@given(predictions())
def test_tables_agree_with_scikit_learn(case):
    labels, probabilities = case
    predicted, classes = probabilities.argmax(1), probabilities.shape[1]
    np.testing.assert_allclose(
        list(formulas.per_class(labels, predicted, classes).values()),
        metrics.precision_recall_fscore_support(
            labels, predicted, labels=range(classes), average=None
        ),
    )
    np.testing.assert_array_equal(
        formulas.confusion(labels, predicted, classes),
        metrics.confusion_matrix(labels, predicted, labels=range(classes)),
    )


def test_softmax_survives_huge_logits():
    logits = np.array([[1e4, 0, -1e4], [1, 2, 3]], np.float32)
    np.testing.assert_allclose(calibration.softmax(logits), softmax(logits, axis=1), rtol=1e-6)
