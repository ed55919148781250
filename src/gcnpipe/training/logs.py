"""What git keeps of a training job."""

from typing import Any

from gcnpipe.tasks.classes.calibration import CalibrateParams, Calibration
from gcnpipe.tasks.classes.decision import Goal
from gcnpipe.training.fit import Trained

_CURVES = "train_loss", "validation_loss", "train_accuracy", "validation_accuracy"


def summarize(trained: Trained) -> dict[str, Any]:
    task, scores, part = trained.task, trained.scores, trained.task.validation
    goal = Goal.of(task.train, part, task.classes, task.params)
    calibration = Calibration.fit(scores, part, CalibrateParams(), goal)
    probabilities = scores.probabilities(part.nodes)
    summary: dict[str, Any] = {"validation": calibration.score(part.labels, probabilities)}
    if len(scores.logits) > 1:
        summary["runs"] = calibration.score_runs(scores, part)
    if trained.plan.sampled:
        summary["exact_first_hop"] = trained.plan.exact_first_hop
    if trained.task.ranks.count > 1:
        summary["ranks"] = trained.task.ranks.count
    return summary | {
        "best_epoch": trained.best_epoch,
        "epochs": len(trained.curves),
        "sampled": trained.plan.sampled,
    }


def curves_csv(trained: Trained) -> str:
    rows = [["epoch", *_CURVES]]
    for number, epoch in enumerate(trained.curves, 1):
        rows.append([str(number), *(f"{getattr(epoch, name):.4f}" for name in _CURVES)])
    return "".join(",".join(row) + "\n" for row in rows)
