from datetime import UTC, date, datetime

import numpy as np
import pytest

from gcnpipe.core.errors import UserError
from gcnpipe.data.params import PrepareParams

DAYS = [date(2024, 2, 1), date(1998, 12, 25), date(2011, 7, 4)]
MOMENTS = [datetime(2024, 2, 1, 15, 30), datetime(1998, 12, 25, 0, 5), datetime(2011, 7, 4, 9)]
DAY_SPELLINGS = [
    *["%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%m-%d-%y"],
    *["%d %b %Y", "%d-%b-%y", "%B %d, %Y", "%A, %d %B %Y", "%d%b%Y", "%Y-%m-%d 00:00:00"],
]
MOMENT_SPELLINGS = [
    *["%Y-%m-%dT%H:%M:%SZ", "%Y-%m-%d %H:%M:%S.%f+00:00", "%d/%m/%Y %H:%M", "%m/%d/%y %I:%M %p"],
    *["%a, %d %b %Y %H:%M:%S GMT", "%a %b %d %H:%M:%S +0000 %Y", "%Y-%m-%d %H:%M:%S UTC"],
]


@pytest.mark.parametrize(
    ("values", "spelling"),
    [(DAYS, s) for s in DAY_SPELLINGS] + [(MOMENTS, s) for s in MOMENT_SPELLINGS],
)
def test_every_spelling_gives_the_same_features(encode, values, spelling):
    typed = encode([value.strftime(spelling) for value in values] + ["n/a"])
    np.testing.assert_array_equal(typed.features, encode([*values, None]).features)


def test_rows_may_differ_in_spelling_and_zone(encode):
    typed = encode(["2024-02-01T17:30+02:00", "Dec 25th, 1998 0:05", "2011/7/4 9:00"])
    zoned = encode([moment.replace(tzinfo=UTC) for moment in MOMENTS])
    np.testing.assert_array_equal(typed.features, zoned.features)


def test_digits_alone_are_dates_on_request(encode):
    named = encode([20240201, 19981225, 20110704], "date")
    np.testing.assert_array_equal(named.features, encode(DAYS).features)


def test_new_nodes_inherit_the_order_of_day_and_month(encode, graph):
    prepared = encode(["01/02/2024", "25/12/1998"])
    new = prepared.encoders.transform(graph({"x": ["01/02/2024"]}))
    np.testing.assert_array_equal(new[0], prepared.features[0])


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["01/01/2024", "01/02/2024"], "'01/02/2024'.*day or the month.*--date-order"),
        (["25/12/2024", "12/25/2024"], "'12/25/2024'.*month first"),
        (["2024-01-01", "2023-02-30"], "'2023-02-30'.*not a date"),
        (["2024-01-01", "2023-13-01"], "'2023-13-01'.*not a date"),
        (["2024-01-01"] * 9 + ["March"], "'March'.*not a date"),
    ],
)
def test_a_doubtful_date_is_named(encode, cells, message):
    with pytest.raises(UserError, match=message):
        encode(cells)


def test_the_user_can_state_the_order_of_day_and_month(prepare, graph):
    dates = graph({"due": ["01/02/2031", "02/01/2031"]})
    with pytest.raises(UserError, match="--date-order"):
        prepare(dates, PrepareParams())
    for order, later in ("day_first", 0), ("month_first", 1):
        assert prepare(dates, PrepareParams(date_order=order)).features[:, 0].argmax() == later
