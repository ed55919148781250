"""What git keeps of a training job."""

from typing import Any

from gcnpipe.training.fit import Trained


def describe(trained: Trained) -> dict[str, Any]:
    """How it went, for metrics/train.json."""
    summary: dict[str, Any] = {}
    if trained.plan.sampled:
        summary["exact_first_hop"] = trained.plan.exact_first_hop
    if trained.job.ranks.count > 1:
        summary["ranks"] = trained.job.ranks.count
    return summary | {
        "best_epoch": trained.best_epoch,
        "epochs": len(trained.curves),
        "sampled": trained.plan.sampled,
    }


def curves_csv(trained: Trained) -> str:
    """DVC plots the last column, which is the target's validation score."""
    metric = trained.job.problem.target.metrics[0]
    rows = [["epoch", "train_loss", "validation_loss", f"train_{metric}", f"validation_{metric}"]]
    for number, epoch in enumerate(trained.curves, 1):
        cells = [f"{figure:.4f}" for figure in epoch[:4]]
        if not trained.job.problem.is_validated:
            cells[1::2] = "", ""
        rows.append([str(number), *cells])
    return "".join(",".join(row) + "\n" for row in rows)
