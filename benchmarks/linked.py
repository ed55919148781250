"""Several tables: `python -m benchmarks.linked [dblp] [update]`. `benchmarks.scale` times them."""

import sys
import time
from dataclasses import replace
from statistics import median

import numpy as np
import pyarrow as pa

from benchmarks import datasets
from gcnpipe import steps
from gcnpipe.data.graph import Graph
from gcnpipe.prediction.news import News
from gcnpipe.prediction.predictor import Predictor
from gcnpipe.tasks.params import CalibrateParams
from gcnpipe.training.process import set_environment


def dblp(splits: int = 5) -> None:
    """With 60% of the labels to train on, and with 24%, as HGB has."""
    for train, validation in (0.6, 0.2), (0.24, 0.06):
        scores = []
        for seed in range(splits):
            choices = datasets.choose(
                "dblp", seed=seed, train_fraction=train, validation_fraction=validation
            )
            fitted = steps.fit(choices, choices.settings, CalibrateParams(), own_process=True)
            scores.append(
                steps.evaluate(fitted.target, fitted.predictions, choices.split["test"])["accuracy"]
            )
        mean, spread = 100 * np.mean(scores), 100 * np.std(scores, ddof=1)
        print(f"| DBLP, {train:.0%} to train on | {mean:.1f} ± {spread:.1f} |", flush=True)


def update(count: int = 100, rounds: int = 5) -> None:
    """Scoring new nodes and those that they affect, against recomputing the whole graph."""
    whole = datasets.load("169k")
    size = len(whole) - count
    old, everyone = whole.edges.max(1) < size, np.arange(len(whole))
    labels = replace(whole.label_columns, cells=whole.label_columns.cells[:size])
    choices = steps.choose(
        Graph(whole.ids[:size], whole.edges[old], labels, features=whole.features[:size])
    )
    new = Graph(whole.ids[size:], whole.edges[~old], features=whole.features[size:], known=size)
    short = replace(choices.settings, train=choices.settings.train.replace(epochs=10))

    for name, settings in ("the blend", short), ("the GCN alone", short.blending([])):
        fitted = steps.fit(choices, settings, CalibrateParams(), own_process=True)
        predictor = Predictor.of(choices.prepared, fitted.scorer, fitted.target)

        def locally(predictor: Predictor = predictor) -> tuple[np.ndarray, np.ndarray]:
            news = News.of(predictor, new)
            return (nodes := news.nodes("affected")), news.answers(nodes).values

        def wholly(predictor: Predictor = predictor, settings=settings) -> np.ndarray:
            trained, edges = predictor.trained, predictor.trained.edges._replace(pairs=whole.edges)
            features = predictor.encoders.transform(whole)
            inputs = steps.normalize(edges, choices.hidden_edges, features, settings.normalize)
            around = trained.surroundings
            if around:
                around = type(around)(
                    around.encoder,
                    edges,
                    around.encoder.project(features, everyone * 0),
                    around.context,
                )
            scorer = replace(
                trained, inputs=inputs, edges=edges, sets=everyone * 0, surroundings=around
            )
            return predictor.target.answer(scorer.predict(everyone)).values

        (nodes, ours), theirs = locally(), wholly()
        local, full = (median(_seconds(work) for _ in range(rounds)) for work in (locally, wholly))
        gap = abs(ours - theirs[nodes]).max()
        cells = f"{len(nodes):,} | {local:.3f} | {full:.2f} | {local / full:.2f} | {gap:.0e}"
        print(f"| {name} | {cells} |", flush=True)


def _seconds(work) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def bank(rows: int, seed: int = 0) -> dict[str, pa.Table]:
    """Five tables of nodes with so many rows in all, and ten times as many links."""
    rng = np.random.default_rng(seed)
    shares = {"account": 0.5, "customer": 0.3, "device": 0.15, "merchant": 0.049, "branch": 0.001}
    sizes = {name: int(share * rows) for name, share in shares.items()}
    risk = {name: rng.standard_normal(size, np.float32) for name, size in sizes.items()}

    def any_of(name: str, count: int) -> np.ndarray:
        return (rng.random(count) ** 1.5 * sizes[name]).astype(np.int32)

    tables = {
        name: {
            f"{name}_id": np.arange(size),
            "score": risk[name] + rng.standard_normal(size, np.float32),
            "size": rng.lognormal(size=size).astype(np.float32),
            "region": pa.array([*"NESW"]).take(rng.integers(4, size=size)),
        }
        for name, size in sizes.items()
    }
    total = risk["account"].astype(float)
    for name in "customer", "branch":
        tables["account"][f"{name}_id"] = keys = any_of(name, sizes["account"])
        total += risk[name][keys]
    for table, name, share in ("payments", "merchant", 7), ("logins", "device", 2):
        owners, others = (
            rng.integers(sizes["account"], size=share * rows),
            any_of(name, share * rows),
        )
        amounts = rng.lognormal(size=len(owners)).astype(np.float32)
        tables[table] = {"account_id": owners, f"{name}_id": others, "amount": amounts}
        total += np.bincount(owners, risk[name][others], sizes["account"]) / np.sqrt(2 * share)
    tables["account"]["label"] = np.where(total > np.quantile(total, 0.9), "bad", "good")
    return {name: pa.table(columns) for name, columns in tables.items()}


if __name__ == "__main__":
    set_environment()
    for name in sys.argv[1:] or ["dblp", "update"]:
        {"dblp": dblp, "update": update}[name]()
