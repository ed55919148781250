"""What a trial may choose: one of a few strong, different recipes, and a variation on it."""

from typing import Any

from optuna import Trial

from gcnpipe.settings.recipes import RECIPES
from gcnpipe.settings.settings import Settings

STARTS = ("current", "general", "best", "residual", "deep", "mlp")
UNVARIED = {
    "kind": "same",
    "scaling": "same",
    "width": 1.0,
    "depth": 0,
    "dropout": 0.0,
    "lr": 1.0,
    "decay": 1.0,
    "consistency": 1.0,
}
_INTERCHANGEABLE = ("gcn", "sage", "gat")


def draw(trial: Trial) -> dict[str, Any]:
    """Depth and dropout are added to the recipe's values; the other numbers multiply them."""
    trial.suggest_categorical("recipe", STARTS)
    trial.suggest_categorical("kind", ["same", *_INTERCHANGEABLE])
    trial.suggest_categorical("scaling", ["same", "sum", "unit"])
    trial.suggest_categorical("width", [0.5, 1.0, 2.0])
    trial.suggest_int("depth", -1, 2)
    trial.suggest_float("dropout", -0.2, 0.2, step=0.1)
    trial.suggest_float("lr", 1 / 3, 3, log=True)
    trial.suggest_float("decay", 1 / 10, 4, log=True)
    trial.suggest_categorical("consistency", [0.0, 0.5, 1.0, 1.5])
    return trial.params


def is_varied(choice: dict[str, Any]) -> bool:
    return not UNVARIED.items() <= choice.items()


def settings_for(choice: dict[str, Any], current: Settings) -> Settings:
    """One run of what a trial chose."""
    name = choice["recipe"]
    base = current if name == "current" else current.following(RECIPES[name])
    normalize, model, train = base.normalize, base.model, base.train.replace(runs=1)
    if not is_varied(choice):
        return Settings(normalize, model, train)

    if choice["scaling"] != "same" and normalize.features != "none":
        normalize = normalize.replace(features=choice["scaling"])
    swap = choice["kind"] != "same" and model.kind in _INTERCHANGEABLE
    model = model.replace(
        kind=choice["kind"] if swap else model.kind,
        hidden=model.heads * max(1, round(model.hidden * choice["width"] / model.heads)),
        layers=max(2, model.layers + choice["depth"]),
        dropout=round(min(max(model.dropout + choice["dropout"], 0), 0.9), 2),
        input_dropout=round(min(max(model.input_dropout + choice["dropout"], 0), 0.9), 2),
    )
    train = train.replace(
        lr=float(f"{train.lr * choice['lr']:.2g}"),
        weight_decay=float(f"{train.weight_decay * choice['decay']:.2g}"),
        consistency=train.consistency * choice["consistency"],
    )
    return Settings(normalize, model, train)
