from datetime import UTC, datetime, timedelta, timezone
from email.utils import format_datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsieve.feeds.dates import AmbiguousDateError, parse_date
from newsieve.schemas.errors import InputError

MOMENT = datetime(2026, 3, 14, 9, 30, tzinfo=UTC)


@pytest.mark.parametrize(
    "spelling",
    [
        "2026-03-14T09:30:00Z",
        "2026-03-14 15:00:00+0530",
        "2026/3/14 9:30",
        "2026-03-14 09:30:00 UTC",
        "14/03/2026 09:30",
        "3/14/26 9:30 AM",
        "14.03.2026, 09:30",
        "Sat, 14 Mar 2026 04:30:00 -0500",
        "Sat, 14 Mar 2026 10:30:00 CET",
        "Sat, 14 Mar 2026 12:30:00 GMT+3",
        "Sat Mar 14 09:30:00 +0000 2026",
        "Sat Mar 14 2026 10:30:00 GMT+0100 (Central European Standard Time)",
        "March 14th, 2026 at 9:30 am",
        "Sáb, 14 Mar 2026 09:30:00 GMT",
        "Sat, 03/14/2026 - 09:30",
        "20260314093000",
        "20260314T093000Z",
        1773480600,
        "1773480600000",
        1773480600000000,
        46095.395833333,
    ],
)
def test_each_spelling_gives_the_same_moment(spelling):
    assert parse_date(spelling) == MOMENT


def test_eight_digits_are_a_day_not_a_count_of_seconds():
    assert parse_date(20260314) == datetime(2026, 3, 14, tzinfo=UTC)


@pytest.mark.parametrize("value", [None, "", " N/A ", "null", "NaT"])
def test_an_empty_value_is_no_date(value):
    assert parse_date(value) is None


@pytest.mark.parametrize(
    "value",
    [2026, "March 2026", "14 March", "yesterday", "31/02/2026", "14 Mar 2026 09:30 IST", True, -5],
)
def test_a_partial_or_doubtful_date_is_refused_rather_than_filled_in(value):
    with pytest.raises(InputError, match="cannot read"):
        parse_date(value)


def test_day_and_month_are_never_guessed():
    with pytest.raises(AmbiguousDateError, match="--date-order"):
        parse_date("01/02/2026")
    assert parse_date("01/02/2026", "day-first").month == 2
    assert parse_date("01/02/2026", "month-first").month == 1


@given(
    st.datetimes(datetime(1990, 1, 1), datetime(2060, 1, 1)).map(
        lambda at: at.replace(microsecond=0)
    ),
    st.integers(-48, 56).map(lambda quarters: timezone(timedelta(minutes=15 * quarters))),
)
def test_a_moment_survives_being_written_in_any_zone(local, zone):
    moment = local.replace(tzinfo=zone)
    for written in (moment.isoformat(), format_datetime(moment), moment.timestamp()):
        assert parse_date(written) == moment
    assert parse_date(f"{moment:%d/%m/%Y %H:%M:%S %z}", "day-first") == moment
