"""Every metric's name, its direction and how it is shown."""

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
            return format_number(value)
        return f"{value:.1%}" if self.kind == "share" else f"{value:z.3f}"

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
    "rmse": Metric("RMSE", "error"),
    "mae": Metric("MAE", "error"),
    "r2": Metric("R²", "number"),
}


def format_number(value: float) -> str:
    """Four significant digits, or all of a whole part that has more."""
    return f"{value:,.0f}" if 1e3 <= abs(value) < 1e15 else f"{value:.4g}"
