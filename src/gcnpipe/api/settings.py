"""An estimator's keywords, which are the keys of params.yaml, as scikit-learn expects them."""

import inspect
from typing import Any

from sklearn.base import BaseEstimator

from gcnpipe.context.params import ALL_EVIDENCE
from gcnpipe.core.errors import UserError, suggest
from gcnpipe.core.params import plain
from gcnpipe.settings.recipes import find_recipe
from gcnpipe.settings.settings import Settings
from gcnpipe.tasks.params import CalibrateParams

SECTION_OF = {key: name for name, keys in Settings.parse({}).as_dict().items() for key in keys}
CALIBRATE = CalibrateParams.__struct_fields__
DEFAULTS = dict.fromkeys(["split", *CALIBRATE, *SECTION_OF]) | {"coverage": 0.9}


class Configurable(BaseEstimator):
    """Each key of the normalize, context, model, train, blend and calibrate sections is a keyword.

    One that is left at None is chosen as `gcnpipe init` would choose it, or else by `recipe`.
    """

    split: dict[str, Any] | None
    coverage: float
    threshold: float | dict[str, float] | None
    precision: float | None
    recall: float | None
    queue_class: str | int | bool | None
    queue_sizes: list[int] | None

    def __init__(self, recipe: str | None = None, **settings: Any) -> None:
        if unknown := [key for key in settings if key not in DEFAULTS]:
            raise UserError(f"{unknown[0]} is not a setting. {suggest(unknown[0], DEFAULTS)}")
        self.recipe = recipe
        for key, value in (DEFAULTS | settings).items():
            setattr(self, key, value)

    # What `get_params`, `clone` and `help` read: the keywords by name, in place of **settings.
    __init__.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
        [
            *list(inspect.signature(__init__).parameters.values())[:2],
            *(
                inspect.Parameter(key, inspect.Parameter.KEYWORD_ONLY, default=default)
                for key, default in DEFAULTS.items()
            ),
        ]
    )

    def _given(self) -> dict[str, Any]:
        return {key: plain(value) for key, value in self.get_params().items() if value is not None}

    def _split_options(self) -> dict[str, Any]:
        if not isinstance(options := self._given().get("split", {}), dict):
            raise UserError(
                'split takes keys of that section, as in split={"strategy": "fractions"}. '
                "To use a column of your own, build the graph with split=."
            )
        return options

    def _overriding(self, chosen: Settings) -> Settings:
        sections = (chosen.following(find_recipe(self.recipe)) if self.recipe else chosen).as_dict()
        given = self._given()
        if "members" in given or "kind" in given:  # naming a kind of GNN asks for that model alone
            chosen = Settings.parse(sections).blending([])
            sections = chosen.as_dict()
            sections["context"]["evidence"] = ALL_EVIDENCE if given.get("members") else []
        for key, value in self._given().items():
            if key in SECTION_OF:
                sections[SECTION_OF[key]][key] = value
        return Settings.parse(sections)

    def _calibrate_params(self) -> CalibrateParams:
        given = self._given()
        return CalibrateParams.parse({key: given[key] for key in CALIBRATE if key in given})
