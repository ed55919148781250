"""Whether whole numbers are names, like postcodes and phone numbers, and no quantity.

Only a name can tell a thousand different postcodes from a thousand different prices.
"""

import re

import numpy as np

from gcnpipe.data.arrays import Array
from gcnpipe.inputs.numerals import are_times

# A name's last word says what it is. Some words mean a code only if the numbers are long.
_CODE = re.compile(r"\b(zip|postal|plz|cep|mcc|sku|ssn|\w*code|phone ?number)( ?\d)?$")
_LONG_CODE = re.compile(r"\b(number|no|nr|\w*phone|tel|telefon|mobile|fax|contact)( ?\d)?$")
_LONG = 6  # digits
_MEASURED_BY = re.compile(r"\w (by|per|on|of|in) ")  # income_by_zip, lines_of_code
_QUANTITY = re.compile(
    r"\b(salary|wage|pay|income|revenue|rent|price|cost|fee|amount|balance|budget|limit|total"
    r"|count|size|area|population|weight|mean|median|average|avg)s?\b"
)
_FEW_LEVELS = 5  # which a network tells apart as numbers, too


def is_named_as_code(name: str) -> bool:
    words = _words(name)
    return bool(_CODE.search(words)) and not _MEASURED_BY.search(words)


def are_codes(name: str, values: Array) -> bool:
    """Codes have about one length. Unless their name gives them away, they must also be a few
    values, far apart and not round, that repeat. A quantity that repeats fills its range.
    """
    values, words = values[np.isfinite(values)], _words(name)
    if not len(values) or (values % 1).any() or values.min() < 0 or _MEASURED_BY.search(words):
        return False
    distinct = np.unique(values)
    digits = np.log10(np.maximum(distinct, 1)).astype(int) + 1
    if _CODE.search(words) or (_LONG_CODE.search(words) and np.median(digits) >= _LONG):
        return bool(np.ptp(digits) <= 2)  # leading zeros may be lost
    if _QUANTITY.search(words) or not _FEW_LEVELS < len(distinct) <= len(values) / 5:
        return False
    if digits[0] < 3 or np.ptp(digits) or are_times(distinct):
        return False
    if np.unique(distinct % 10, return_counts=True)[1].max() > 0.8 * len(distinct):  # 1200, 4999
        return False
    return bool(np.ptp(distinct) > 4 * len(distinct) * np.gcd.reduce(np.diff(distinct).astype(int)))


def _words(name: str) -> str:
    """`billingZip` and `BILLING_ZIP` both give `billing zip`."""
    return re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", " ", name).strip().lower()
