"""The values that a column holds, and which of them are one value spelt in several ways."""

import re
from unicodedata import normalize

from gcnpipe.core.errors import UserError
from gcnpipe.data.arrays import Array
from gcnpipe.data.arrow import Column, as_text, has_text, to_positions

# The ways to say yes and no, each with its spellings.
YES_AND_NO = [({"yes", "y"}, {"no", "n"}), ({"true", "t"}, {"false", "f"}), ({"1"}, {"0"})]


def distinct(column: Column, where: str) -> tuple[Array, list[str]]:
    """Each cell's position among the distinct values. Null is -1: the blank that ends them."""
    if not has_text(column):
        raise UserError(f"{where} holds {column.type} values. Give each node one value.")
    encoded = as_text(column).dictionary_encode()
    names = [name.strip() for name in encoded.dictionary.to_pylist()]
    return to_positions(encoded.indices), [*names, ""]


def meaning(name: str) -> str:
    """One spelling for -1 and -1.0, or for `Not fraud`, `not-fraud` and `NOT_FRAUD`."""
    name = re.sub("[\u00ad\u200b\ufeff]", "", normalize("NFKC", name))  # marks that do not print
    name = re.sub(r"^(-?\d+)\.0*$", r"\1", name.strip())
    return re.sub(r"[\s_]+|(?<=[^\W\d])-(?=[^\W\d])", " ", name).casefold()


def truth(name: str) -> bool | None:
    """What a word such as Yes, f or 1 says, or None if it says neither."""
    word = meaning(name)
    return next((word in yes for yes, no in YES_AND_NO if word in yes | no), None)
