import pytest

from gcnpipe.prediction.explain import Cause, Explanation
from gcnpipe.reports.explanation import Worded, as_picture, as_text
from gcnpipe.tasks.presentation import Followed

YES, PERCENT = Followed(0, "is yes,"), "{:.1%}".format


def test_a_trifle_looks_like_one_and_a_date_feature_keeps_its_name():
    found = Explanation(0, YES, 0.9, 1, [Cause(1, 0.9001)], [Cause(0, 0.5)])
    worded = Worded(found, "a", PERCENT, {1: ("b", "no")}, ["opened: time of week (sin)"])
    neighbours, features = as_picture([worded], 10).axes
    assert "-0.0" not in as_text(worded, 10) + neighbours.texts[0].get_text()
    assert neighbours.lines[0].get_linewidth() < 1
    assert features.get_yticklabels()[0].get_text() == worded.features[0]


def test_long_names_leave_the_probability_in_the_picture():
    found = Explanation(0, Followed(0, "is a long\nclass name " * 9), 0.9, 0, [], [])
    figure = as_picture([Worded(found, "0a1b" * 30, PERCENT, {}, [])], 10)
    assert figure.bbox.contains(*figure.texts[0].get_window_extent().max)


def test_it_says_when_no_single_cause_matters():
    def worded(without):
        found = Explanation(0, YES, 0.9, 1, [Cause(1, 0.9)], [Cause(0, without)])
        return Worded(found, "a", PERCENT, {1: ("b", "no")}, ["word"])

    assert "by itself" in as_text(worded(0.8999), 10)
    assert "by itself" not in as_text(worded(0.5), 10)
    assert "b (predicted no)" in as_text(worded(0.5), 10)
    assert as_picture([worded(0.8999)], 10).axes[1].get_xlim()[1] >= 5


@pytest.mark.parametrize(("offset", "unit"), [(0, 1e-9), (0, 1), (2020, 1e-2), (0, 1e12)])
def test_a_number_and_its_causes_can_be_read_at_any_scale(make_regression, offset, unit):
    results = make_regression(shape=lambda z: offset + unit * z)
    [followed] = results.target.followed(results.test_answers[:1])
    found = Explanation(0, followed, offset + unit, 0, [], [Cause(0, offset + 1.5 * unit)])
    text = as_text(Worded(found, "a", results.target.format_value, {}, ["rooms"]), 10)
    without, owed = map(float, text.replace(",", "").split()[-2:])
    assert ((without - offset) / unit, owed / unit) == pytest.approx((1.5, -0.5), rel=0.01)
