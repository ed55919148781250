"""What the names of tables and columns say: `from_account_id` holds keys of `accounts`."""

import re
from collections.abc import Iterable
from enum import IntEnum
from itertools import count

from gcnpipe.data.params import TABLE_NAME, fold
from gcnpipe.inputs.table import is_position

_KEY_WORDS = {"id", "uuid", "guid", "key", "fk", "ref"}
_CODE_WORDS = {"code", "no", "nr", "num", "number", "name"}  # these may be features, too
_SIDES = {"from", "to", "src", "dst", "source", "target", "a", "b"}
_PLURALS = [("ies$", "y"), ("(ss|x|ch|sh)es$", r"\1"), ("(?<![su])s$", ""), ("^people$", "person")]


class NameMatch(IntEnum):
    """How clearly a column is named for a table."""

    NOT = 0
    PARTLY = 1  # home_district_id, cust_id
    WHOLLY = 2  # district_id


def words(name: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return re.findall(r"[^\W\d_]+|\d+", spaced.casefold())


def singular(word: str) -> str:
    for ending, short in _PLURALS:
        if re.search(ending, word):
            return re.sub(ending, short, word)
    return word


def is_same_word(one: str, other: str) -> bool:
    """In either number. The rules alone would make movies into movy."""
    return singular(one) == singular(other) or one + "s" == other or other + "s" == one


def noun(column: str) -> list[str]:
    """What a column holds, without its numbering and its word for a key: actor_1_name is actor."""
    found = [word for word in words(column) if not word.isdecimal()]
    return [word for word in found if word not in _KEY_WORDS | _CODE_WORDS | _SIDES]


def is_key_name(column: str) -> bool:
    found = [word for word in words(column) if not word.isdecimal() and word not in _SIDES]
    return bool(found) and (found[-1] in _KEY_WORDS or found[0] == "id")


def is_code_name(column: str) -> bool:
    """`code` or `shop_no`: an ID if its cells all differ, and otherwise a feature."""
    return bool(set(words(column)[-1:]) & _CODE_WORDS - {"name"})


def name_match(column: str, table: str, id_column: str | None = None) -> NameMatch:
    said, own = noun(column), [word for word in words(table) if not word.isdecimal()]
    if is_position(column) or not said or not own:
        return NameMatch.NOT
    joined, keyed = "".join(said), is_key_name(column)
    if fold(column) == fold(id_column or ""):
        return NameMatch.WHOLLY
    if not keyed and singular(said[-1]) != said[-1]:  # `payments` is a count or a sum
        return NameMatch.NOT
    if any(is_same_word(each, "".join(own)) for each in (joined, joined.removesuffix("id"))):
        return NameMatch.WHOLLY
    known_as = [own[-1], *noun(id_column or "")[-1:]]
    shortened = keyed and len(said[-1]) >= 3 and own[-1].startswith(said[-1])
    partly = shortened or any(is_same_word(said[-1], word) for word in known_as)
    return NameMatch.PARTLY if partly else NameMatch.NOT


def mentions(table: str, other: str) -> bool:
    """As paper_author mentions authors."""
    return any(is_same_word(word, "".join(words(other))) for word in words(table))


def unique_name(wanted: str, taken: Iterable[str]) -> str:
    """`wanted` as a table's name, numbered if it is taken, in any case."""
    name = re.sub(r"\W+", "_", wanted).strip("_")[:56]
    name = name if TABLE_NAME.fullmatch(name) else f"table_{name}".rstrip("_")
    used = {each.casefold() for each in taken}
    numbered = (name if number == 1 else f"{name}_{number}" for number in count(1))
    return next(each for each in numbered if each.casefold() not in used)
