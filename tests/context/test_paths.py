"""The context among several tables, against joins by pandas."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from planted import QUICK

from gcnpipe import Graph, NodeClassifier, steps
from gcnpipe.context.plan import MOST_COLUMNS
from gcnpipe.data.normalize import NormalizeParams, normalize
from gcnpipe.tasks.params import CalibrateParams


@pytest.fixture(scope="module")
def school():
    """A pupil's result shows only in the skill of the teachers of the pupil's courses."""
    rng = np.random.default_rng(0)
    teachers = pd.DataFrame({"teacher_id": np.arange(30), "skill": np.arange(30) % 2})
    courses = pd.DataFrame({"course_id": np.arange(200), "teacher_id": rng.integers(30, size=200)})
    taken = [(pupil, c) for pupil in range(400) for c in rng.choice(200, 3, replace=False)]
    enrolments = pd.DataFrame(taken, columns=["pupil_id", "course_id"])
    skill = enrolments.merge(courses).merge(teachers).groupby("pupil_id")["skill"].mean()
    pupils = pd.DataFrame({"pupil_id": np.arange(400), "height": rng.normal(size=400)})
    pupils["result"] = np.where(skill > 0.5, "pass", "fail")
    return {"pupils": pupils, "courses": courses, "teachers": teachers}, enrolments, skill


def context_of(graph):
    choices = steps.choose(graph)
    settings = choices.settings.blending(["linear"])
    settings = replace(settings, train=settings.train.replace(epochs=1))
    return steps.fit(choices, settings, CalibrateParams()).problem.inputs.context


def test_a_path_gives_the_mean_of_a_join_for_the_subjects_alone(school):
    nodes, enrolments, skill = school
    context = context_of(Graph.from_frames(nodes, {"enrolments": enrolments}, label="result"))
    column = context.names.index("mean teachers.skill of courses → teachers")
    np.testing.assert_allclose(context.columns[:, column], skill, atol=1e-6)
    assert "courses → teachers → courses → pupils" in context.relations[context.label_free :]


def test_a_new_subject_and_a_changed_row_of_another_table_move_the_right_nodes(school):
    nodes, enrolments, _ = school
    graph = Graph.from_frames(nodes, {"enrolments": enrolments}, label="result")
    fitted = NodeClassifier(**QUICK).fit(graph)
    assert fitted.metrics_["accuracy"] > 0.95 and len(fitted.predict()) == 400

    def update(tables, edges=None):
        new = Graph.from_frames(tables, edges, known=fitted.ids_, tables=fitted.tables_)
        return fitted.predict_table(new, nodes="affected")

    taught = nodes["courses"].merge(nodes["teachers"]).query("skill == 1")["course_id"][:3]
    pupil = pd.DataFrame({"pupil_id": [900], "height": 0.0})
    table = update(
        {"pupils": pupil}, {"enrolments": pd.DataFrame({"pupil_id": 900, "course_id": taught})}
    )
    assert table.loc[0, ["id", "predicted", "split"]].tolist() == [900, "pass", "new"]

    table = update({"teachers": nodes["teachers"][:1].assign(skill=1)})
    theirs = enrolments.merge(nodes["courses"]).query("teacher_id == 0")["pupil_id"]
    assert set(table["id"]) == set(theirs)
    before = fitted.predict_table().set_index("id")["p_pass"][table["id"]]
    assert table["p_pass"].mean() > before.mean() + 0.2


def test_the_width_stays_bounded_however_many_tables_there_are():
    rng = np.random.default_rng(0)
    nodes = {"orders": pd.DataFrame({"order_id": np.arange(200), "late": np.arange(200) % 2 == 0})}
    for name in (f"kind{letter}" for letter in "abcdefghijklmnopqrst"):
        nodes["orders"][f"{name}_id"] = rng.integers(15, size=200)
        nodes[name] = (
            pd.DataFrame(rng.normal(size=(15, 30)))
            .add_prefix("x")
            .assign(**{f"{name}_id": range(15)})
        )
    context = context_of(Graph.from_frames(nodes, label="late"))
    assert MOST_COLUMNS - 30 < len(context.names) <= MOST_COLUMNS + 6  # two label shares are exempt
    assert {f"kind{letter} → orders" for letter in "at"} <= set(context.relations)


def test_a_changed_key_replaces_the_rows_link_and_an_unchanged_one_adds_none(school):
    nodes, enrolments, _ = school
    graph = Graph.from_frames(nodes, {"enrolments": enrolments}, label="result")
    fitted = NodeClassifier(**QUICK, directed=True).fit(graph)

    def scores(tables, edges=None):
        new = Graph.from_frames(tables, edges, known=fitted.ids_, tables=fitted.tables_)
        return fitted.predict_table(new, nodes="all")["p_pass"]

    courses = nodes["courses"]
    np.testing.assert_allclose(
        scores({"courses": courses[:9]}), fitted.predict_table()["p_pass"], atol=1e-5
    )

    moved = courses.assign(teacher_id=courses["teacher_id"].mask(courses.index < 9, 1))
    whole = Graph.from_frames(
        nodes | {"courses": moved}, {"enrolments": enrolments}, label="result"
    )
    trained = fitted._predictor.trained
    edges = trained.edges._replace(pairs=whole.edges)
    params = NormalizeParams(features="none", directed=True)
    inputs = normalize(whole.edges, None, trained.inputs.features, params)
    rebuilt = replace(
        trained, inputs=inputs, surroundings=replace(trained.surroundings, edges=edges)
    )
    expected = fitted._predictor.target.answer(rebuilt.predict(np.arange(400))).values[:, 1]
    np.testing.assert_allclose(scores({"courses": moved[:9]}), expected, atol=1e-4)


def test_a_copy_of_the_label_in_another_table_is_left_out(school):
    pupils = school[0]["pupils"]
    reviews = pd.DataFrame(
        {
            "review_id": pupils.index + 7000,
            "pupil_id": pupils["pupil_id"],
            "verdict": pupils["result"],
        }
    )
    prepared = steps.choose(
        Graph.from_frames({"pupils": pupils, "reviews": reviews}, label="result")
    ).prepared
    assert prepared.params.columns["reviews.verdict"] == "ignore"
