from gcnpipe.prediction.explain import Cause, Explanation
from gcnpipe.reports.explanation import Worded, as_picture, as_text


def test_a_trifle_looks_like_one_and_a_date_feature_keeps_its_name():
    found = Explanation(0, 0, 0.9, 1, [Cause(1, 0.9001)], [Cause(0, 0.5)])
    worded = Worded(found, "a", "yes", {1: ("b", "no")}, ["opened: time of week (sin)"])
    neighbours, features = as_picture(worded, 10).axes
    assert "-0.0" not in as_text(worded, 10) + neighbours.texts[0].get_text()
    assert neighbours.lines[0].get_linewidth() < 1
    assert features.get_yticklabels()[0].get_text() == worded.features[0]


def test_long_names_leave_the_probability_in_the_picture():
    found = Explanation(0, 0, 0.9, 0, [], [])
    figure = as_picture(Worded(found, "0a1b" * 30, "a long\nclass name " * 9, {}, []), 10)
    assert figure.bbox.contains(*figure.texts[0].get_window_extent().max)


def test_it_says_when_no_single_cause_matters():
    def worded(without):
        found = Explanation(0, 0, 0.9, 1, [Cause(1, 0.9)], [Cause(0, without)])
        return Worded(found, "a", "yes", {1: ("b", "no")}, ["word"])

    assert "by itself" in as_text(worded(0.8999), 10)
    assert "by itself" not in as_text(worded(0.5), 10)
    assert "b (predicted no)" in as_text(worded(0.5), 10)
    assert as_picture(worded(0.8999), 10).axes[1].get_xlim()[1] >= 5
