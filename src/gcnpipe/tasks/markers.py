"""Labels such as `unknown` and `NULL`, which people type for a node that has no label."""

import re
from collections.abc import Collection

from gcnpipe.core.errors import UserError
from gcnpipe.inputs.numerals import NO_VALUE
from gcnpipe.inputs.spelling import meaning, truth

_NO_LABEL = re.compile(rf"{NO_VALUE}|^(unlabell?ed|not (available|labell?ed|known)|tbd|n\.a\.?)$")
_SENTINEL = re.compile(r"-\d+|99+")  # as -1 beside 0 and 1, or 999 beside 1 to 5


def find_markers(labels: Collection[str], classes: Collection[str], where: str) -> list[str]:
    """Those of `labels` that mean no label. The user has vouched for `classes`."""
    vouched = set(map(meaning, classes))
    unvouched = [label for label in labels if meaning(label) not in vouched]
    markers = [label for label in unvouched if _NO_LABEL.match(meaning(label))]
    others = [label for label in labels if label not in markers]
    doubtful = [marker for marker in markers if _may_be_a_class(marker, others)]
    doubtful += [label for label in unvouched if _is_sentinel(label, others)]
    if doubtful:
        label = doubtful[0]
        raise UserError(
            f"{where}: {label!r} may be a class, or may mean that the label is unknown. Say which: "
            f"--unlabelled={label} or --class={label} (prepare.unlabelled or prepare.classes)."
        )
    return markers


def _may_be_a_class(marker: str, others: list[str]) -> bool:
    """It may if it is an ordinary word, or a code like the others, as NA is beside EU and APAC."""
    if len(others) == 1 or meaning(marker) == "none":
        return True
    if all(truth(other) is not None for other in others):
        return False
    if not any(map(str.isalpha, marker)):  # as - is beside +
        return any(not any(map(str.isalnum, other)) for other in others)
    codes = [other for other in others if len(other) == 2 or (other.isupper() and len(other) <= 5)]
    return len(marker) == 2 and 2 * sum(map(str.isalpha, codes)) > len(others)


def _is_sentinel(label: str, labels: list[str]) -> bool:
    """Is it a number that stands apart from two or more class numbers?"""
    if not _SENTINEL.fullmatch(number := meaning(label)):
        return False
    others = set(map(meaning, labels)) - {number}
    if len(others) < 2 or not all(map(str.isdecimal, others)):
        return False
    return int(number) < 0 or int(number) > 2 * max(map(int, others))
