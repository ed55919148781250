"""The benchmarks still run, on graphs too small to measure anything."""

import sys
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def tiny_graph(monkeypatch):
    monkeypatch.setattr(sys, "path", [str(Path(__file__).parents[1]), *sys.path])
    from benchmarks import datasets

    graph = datasets.generate(300, 3000, 16, 3)
    monkeypatch.setattr(datasets, "load", lambda name: graph)


def test_every_rival_is_scored():
    from benchmarks import untuned

    metric, (*scores, coverage, _) = untuned.contest("tiny", 0)
    assert metric == "accuracy" and len(scores) == 4
    assert min(scores) > 33 and coverage > 75


def test_a_recipe_is_scored():
    from benchmarks import accuracy

    score, seconds = accuracy.measure("tiny", {}, accuracy.Settings.parse({}), epochs=30)
    assert score > 33 and seconds > 0
