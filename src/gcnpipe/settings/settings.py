"""The sections of params.yaml that decide how well a model learns."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from gcnpipe.context.params import ALL_EVIDENCE, ContextParams
from gcnpipe.core.params import update_params
from gcnpipe.data.normalize import NormalizeParams
from gcnpipe.models.params import BlendParams, MemberName
from gcnpipe.nn.params import ModelParams
from gcnpipe.settings.recipes import Recipe
from gcnpipe.training.params import TrainParams

_SECTIONS: tuple[Any, ...] = NormalizeParams, ModelParams, TrainParams, ContextParams, BlendParams


@dataclass(frozen=True)
class Settings:
    normalize: NormalizeParams
    model: ModelParams
    train: TrainParams
    context: ContextParams = field(default_factory=ContextParams)
    blend: BlendParams = field(default_factory=BlendParams)

    @classmethod
    def load(cls) -> Self:
        return cls(*(schema.load() for schema in _SECTIONS))

    @classmethod
    def parse(cls, sections: dict[str, dict[str, Any]]) -> Self:
        return cls(*(schema.parse(sections.get(schema.section, {})) for schema in _SECTIONS))

    def as_dict(self) -> dict[str, dict[str, Any]]:
        return {name: section.as_dict() for name, section in vars(self).items()}

    def following(self, recipe: Recipe) -> Self:
        """The same whatever recipe came before. Rows that are left unscaled stay so."""
        scaled = self.normalize.features != "none"
        normalize = self.normalize.replace(features=recipe.scaling if scaled else "none")
        model, train = ModelParams.parse(recipe.model), self.train.renewed(recipe.train)
        alone = type(self)(normalize, model, train, self.context)
        return alone.blending(recipe.members)

    def blending(self, members: Sequence[MemberName]) -> Self:
        """With these models beside the GNN, and the context that they read."""
        context = self.context.replace(evidence=ALL_EVIDENCE if members else [])
        return replace(self, context=context, blend=BlendParams(members=list(members)))

    def save(self) -> list[str]:
        """Write what differs into params.yaml, and return a line for each change."""
        before = self.load().as_dict()
        changes = {
            section: {key: value for key, value in keys.items() if value != before[section][key]}
            for section, keys in self.as_dict().items()
        }
        update_params(changes)
        return [
            f"{section}.{key}: {before[section][key]} -> {value}"
            for section, keys in changes.items()
            for key, value in keys.items()
        ]
