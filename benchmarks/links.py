"""Links, untuned: `python -m benchmarks.links [papers] [gcn] [recall]`."""

import sys
import time
from dataclasses import replace

import numpy as np

from benchmarks import datasets
from gcnpipe.data.params import PrepareParams
from gcnpipe.inputs.read import read_graph
from gcnpipe.pairs import steps
from gcnpipe.tasks.params import CalibrateParams
from gcnpipe.training.process import set_environment

SEAL = ["usair", "ns", "pb", "celegans", "power", "ecoli"]


def run(name: str, members: bool = True, strict: bool = False, **split: float) -> dict:
    """The test scores. With `strict`, the validation links stay out of the graph, as in papers."""
    start = time.perf_counter()
    edges = next(datasets.FOLDER.glob(f"links/{name}.*"), None)
    graph = read_graph(
        {"edges": edges} if edges else datasets.files_of(name), PrepareParams(task="links")
    )
    choices = steps.choose(graph, **split)
    settings = choices.settings if members else choices.settings.blending([])
    suggester, _ = steps.fit(choices, settings, CalibrateParams())
    ranker, links, test = suggester.trained, suggester.links, choices.split["test"]
    known = ranker.graph.with_edges(ranker.graph.edges.without(choices.hidden_edges))
    found = steps.advance(replace(ranker, graph=known) if strict else ranker, test)
    scores = links.score(test.targets, links.answer(found))
    scores["seconds"] = time.perf_counter() - start
    if set(split) == {"seed"}:
        rivals = steps.score_baselines(links, known, ranker.graph.edges, choices.split)
        scores |= {rival: each["test"]["recall_at_10"] for rival, each in rivals.items()}
    return scores


def report(name: str, metric: str, splits: int = 10, **options: float) -> None:
    runs = [run(name, seed=seed, **options) for seed in range(splits)]
    scores = 100 * np.array([each[metric] for each in runs])
    rivals = {key: np.mean([each[key] for each in runs]) for key in list(runs[0])[6:]}
    print(
        f"| {name} | {metric} | {scores.mean():.1f} ± {scores.std():.1f} "
        f"| {max(each['seconds'] for each in runs):.1f} s at most |",
        *(f"{rival} {100 * score:.1f} |" for rival, score in rivals.items()),
        flush=True,
    )


def main(parts: list[str]) -> None:
    usual = {"train_fraction": 0.85, "validation_fraction": 0.05}
    if "papers" in parts:
        for name in SEAL:
            report(name, "roc_auc", **usual)
        for name in "cora", "citeseer":
            report(name, "roc_auc", strict=True, **usual)
            report(name, "hits_at_100", strict=True, train_fraction=0.7, validation_fraction=0.1)
    if "gcn" in parts:
        report("cora", "roc_auc", members=False, strict=True, **usual)
    if "recall" in parts:
        for name, splits in ("cora", 3), ("user_artist", 3), ("CollegeMsg", 1):
            report(name, "recall_at_10", splits)


if __name__ == "__main__":
    set_environment()
    main(sys.argv[1:] or ["papers", "gcn", "recall"])
