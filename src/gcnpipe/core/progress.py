"""A progress bar for a long step. It shows only on a terminal, so that logs stay clean."""

from collections.abc import Iterable
from typing import Any

from tqdm import tqdm


def progress(items: Iterable[Any] | None, title: str, **options: Any) -> tqdm:
    return tqdm(items, title, disable=None, delay=1, **options)
