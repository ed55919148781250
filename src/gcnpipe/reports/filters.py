"""How values are written into the report. All are capped, so the page stays small on any graph."""

import json
from base64 import b64encode
from collections.abc import Callable
from typing import Any

import msgspec
from jinja2.utils import htmlsafe_json_dumps

from gcnpipe.prediction.cards import Cards
from gcnpipe.reports.colours import class_colour
from gcnpipe.reports.listings import Listing
from gcnpipe.reports.wording import LONGEST_REASON, clip, sentence_case

LONGEST_TEXT = 100  # characters: escaped, a map full of such IDs is still under 1 MB
CARD_BYTES = 2_500_000


def fitting_cards(cards: Cards) -> list[Any]:
    """As many as fit the page."""
    rows, size = [], 0
    for card in msgspec.to_builtins(cards.rows):
        row = [
            _clip(c) if isinstance(c, str) else c if isinstance(c, int) else [*map(_reason, c)]
            for c in card
        ]
        if (size := size + len(htmlsafe_json_dumps(row))) > CARD_BYTES:
            break
        rows.append(row)
    return rows


def _clip(value: Any) -> str:
    return clip(str(value), LONGEST_TEXT)


def _reason(text: str) -> str:
    return clip(text, LONGEST_REASON)


def _download(listing: Listing) -> str:
    """With a byte order mark, without which Excel misreads other scripts."""
    return f"data:text/csv;base64,{b64encode(listing.as_csv().encode('utf-8-sig')).decode()}"


def _setting(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)


FILTERS: dict[str, Callable[..., Any]] = {
    "number": "{:,}".format,
    "percent": "{:.1%}".format,
    "sentence": sentence_case,
    "clip": _clip,
    "reason": _reason,
    "colour": class_colour,
    "download": _download,
    "setting": _setting,
}
