"""Every metric's name, its direction and how it is shown."""

from math import floor, inf, log10
from typing import Literal, NamedTuple


class Metric(NamedTuple):
    title: str
    # A share lies between 0 and 1. An error is in the label's own unit, and lower is better.
    kind: Literal["share", "number", "error"] = "share"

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
    "accuracy": Metric("accuracy"),
    "macro_f1": Metric("macro-F1"),
    "micro_f1": Metric("micro-F1"),
    "balanced_accuracy": Metric("balanced accuracy"),
    "roc_auc": Metric("ROC-AUC"),
    "average_precision": Metric("average precision"),
    "recall_at_10": Metric("recall at 10"),
    "mrr": Metric("mean reciprocal rank"),
    "hits_at_100": Metric("Hits@100"),
    "rmse": Metric("RMSE", "error"),
    "mae": Metric("MAE", "error"),
    "r2": Metric("R²", "number"),
}


def format_number(value: float, spread: float = inf) -> str:
    """Four significant digits, or more for a long whole part or to tell a small `spread` apart."""
    if not 1e-4 <= abs(value) < 1e15:
        return f"{value:z.4g}"
    text = f"{value:,.{max(3 - floor(log10(min(abs(value), 10 * spread))), 0)}f}"
    return text.rstrip("0").rstrip(".") if "." in text else text
