"""`gcnpipe recipe`: stored settings."""

from typing import Annotated

import typer

lazy from gcnpipe.settings.recipes import RECIPES, find_recipe
lazy from gcnpipe.settings.settings import Settings


def recipe(
    name: Annotated[str | None, typer.Argument(help="Leave out to list them.")] = None,
) -> None:
    """Write a recipe's model and training settings into params.yaml."""
    if name is None:
        print(*(f"{key:15} {found.about}" for key, found in RECIPES.items()), sep="\n")
        return
    chosen = find_recipe(name)
    changes = Settings.load().following(chosen).save()
    print(*changes or ["params.yaml already holds this recipe."], sep="\n")
    print("Next: dvc repro")
