"""Every metric's name, its direction and how it is shown."""

from math import floor, inf, log10
from typing import Literal, NamedTuple


class Metric(NamedTuple):
    title: str
    # A share lies between 0 and 1. An error is in the label's own unit, and lower is better.
    kind: Literal["share", "number", "error"] = "share"
    meaning: str = ""  # for a reader who does not know the term

    @property
    def sign(self) -> int:
        """Times this, higher is better."""
        return -1 if self.kind == "error" else 1

    def format(self, value: float) -> str:
        if self.kind == "error":
            return format_number(value) if abs(value) < 1e7 else f"{value:.4g}"
        return f"{value:.1%}" if self.kind == "share" else f"{value:z.3f}"

    def format_gap(self, gap: float) -> str:
        """The distance between two scores."""
        return f"{100 * gap:.1f} points" if self.kind == "share" else self.format(gap)

    def point(self, value: float) -> float:
        """The least gap that matters: a hundredth, or for an error a hundredth of `value`."""
        return 0.01 * value if self.kind == "error" else 0.01

    def round(self, value: float) -> float:
        """As it is stored."""
        return float(f"{value:.6g}") if self.kind == "error" else round(float(value), 6)


METRICS = {
    "accuracy": Metric("accuracy", meaning="the share of answers that are right"),
    "macro_f1": Metric(
        "macro-F1", meaning="precision and recall in one, each class counting alike"
    ),
    "micro_f1": Metric("micro-F1", meaning="precision and recall in one, over all labels together"),
    "balanced_accuracy": Metric(
        "balanced accuracy", meaning="the share of each class that is found, on average"
    ),
    "roc_auc": Metric(
        "ROC-AUC", meaning="how often a true case ranks above a false one; guessing gives 50%"
    ),
    "average_precision": Metric(
        "average precision", meaning="down the ranking to each true case, the share that are true"
    ),
    "recall_at_10": Metric(
        "recall at 10", meaning="the share of hidden links among their node's ten suggestions"
    ),
    "mrr": Metric("mean reciprocal rank", meaning="one over a hidden link's rank, on average"),
    "hits_at_100": Metric(
        "Hits@100", meaning="the share of hidden links that beat all but 99 of the random pairs"
    ),
    "rmse": Metric("RMSE", "error", "the typical error, with large ones counting more"),
    "mae": Metric("MAE", "error", "the average error"),
    "r2": Metric("R²", "number", "the share of the variation that is explained; 1 is perfect"),
}


def format_number(value: float, spread: float = inf) -> str:
    """Four significant digits, or more for a long whole part or to tell a small `spread` apart."""
    if not 1e-4 <= abs(value) < 1e15:
        return f"{value:z.4g}"
    text = f"{value:,.{max(3 - floor(log10(min(abs(value), 10 * spread))), 0)}f}"
    return text.rstrip("0").rstrip(".") if "." in text else text
