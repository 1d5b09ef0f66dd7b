"""Dates as people and programs spell them, into UTC. What could be misread is refused."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from functools import lru_cache

from newsieve.feeds.settings import DateOrder
from newsieve.schemas.errors import InputError

_NO_DATE = frozenset({"", "-", "n/a", "na", "nan", "nat", "none", "null", "unknown", "\\n"})
_NUMBER = re.compile(r"\d+(?:\.\d+)?")
_YEAR_LAST = re.compile(r"(\d\d?)([/.-]) ?(\d\d?)\2 ?(\d{4}|\d\d)\b,?(.*)")
_YEAR_FIRST = re.compile(r"(\d{4})([/.-])(\d\d?)\2(\d\d?)(?!\d)(.*)")
_WEEKDAY = re.compile(r"^[^\W\d]+\.?, (?=\d)")
_EMAIL = re.compile(r"\d\d? \w{3} [12]\d{3} \d\d:\d\d:\d\d (?:[+-]\d{4}|GMT)")
_MONTH_NAME = re.compile("jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec", re.IGNORECASE)
# dateutil reads GMT+3 as three hours behind, and JavaScript adds the zone's name in brackets.
_ZONE_PADDING = re.compile(r"(?:GMT|UTC) ?(?=[+-]\d)| \([\w ]+\)$")
_ZONE_HOURS = {
    **{"UTC": 0, "UT": 0, "GMT": 0, "Z": 0, "WET": 0, "WEST": 1, "BST": 1, "CET": 1, "CEST": 2},
    **{"EET": 2, "EEST": 3, "MSK": 3, "TRT": 3, "SGT": 8, "HKT": 8, "JST": 9, "KST": 9},
    **{"AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13, "EST": -5, "EDT": -4, "CST": -6},
    **{"CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7},
}
_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
_LONGEST_CHARACTERS = 80


class AmbiguousDateError(InputError):
    """Day and month could be either way round."""


def parse_date(value: object, order: DateOrder | None = None) -> datetime | None:
    """The moment in UTC, or None for an empty value. A time without a zone is taken as UTC."""
    if value is None or order == "ignore":
        return None
    try:
        moment = value if isinstance(value, datetime) else _parse(str(value).strip(), order)
        if moment is None:
            return None
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, ArithmeticError) as error:
        kind = f"{order} date" if order and _YEAR_LAST.match(str(value)) else "date"
        raise InputError(
            f"cannot read {str(value)[:_LONGEST_CHARACTERS]!r} as a {kind}. "
            "Write it like 2026-03-31T09:30:00Z."
        ) from error


def evident_order(value: object) -> DateOrder | None:
    """The order that a date such as 31/01/2024 gives away."""
    if isinstance(value, str) and (date := _YEAR_LAST.match(value.strip())):
        first, second = int(date[1]), int(date[3])
        if second <= 12 < first <= 31:
            return "day-first"
        if first <= 12 < second <= 31:
            return "month-first"
    return None


def _parse(text: str, order: DateOrder | None) -> datetime | None:
    if text[4:5] == "-":
        try:
            return datetime.fromisoformat(text)
        except ValueError:
            pass
    if text.lower() in _NO_DATE:
        return None
    if len(text) > _LONGEST_CHARACTERS:
        raise ValueError(text)
    if _NUMBER.fullmatch(text):
        return _from_number(text)
    text = _WEEKDAY.sub("", text).replace(" - ", " ")
    if date := _YEAR_LAST.fullmatch(text):
        return _from_year_last(date, order)
    if date := _YEAR_FIRST.fullmatch(text):
        return _from_parts(int(date[1]), int(date[3]), int(date[4]), date[5])
    if _EMAIL.fullmatch(text):
        return parsedate_to_datetime(text)
    if _MONTH_NAME.search(text):
        return _from_words(text)
    return datetime.fromisoformat(text)


def _from_number(text: str) -> datetime:
    """Each way of counting has a range of its own, so the size tells which it is."""
    if len(text) in (8, 12, 14) and text.isdecimal() and text.startswith(("19", "20")):
        return datetime.fromisoformat(f"{text[:8]}T{text[8:] or '00'}")
    number = float(text)
    if 20_000 <= number < 80_000:
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400))
    for per_second in (1, 1e3, 1e6, 1e9):
        if 1e8 <= number / per_second < 1e10:
            return datetime.fromtimestamp(number / per_second, UTC)
    raise ValueError(text)


def _from_year_last(date: re.Match[str], order: DateOrder | None) -> datetime:
    first, second, year = int(date[1]), int(date[3]), int(date[4])
    order = order or evident_order(date[0])
    # Dates written with dots put the day first.
    if order is None and date[2] != "." and first != second and max(first, second) <= 12:
        raise AmbiguousDateError(
            f"the date {date[0]!r} could be day first or month first. Write it like 2026-03-31, "
            "or pass --date-order day-first or month-first."
        )
    day, month = (second, first) if order == "month-first" else (first, second)
    if year < 100:
        year += 2000 if year < 69 else 1900
    return _from_parts(year, month, day, date[5])


def _from_parts(year: int, month: int, day: int, clock: str) -> datetime:
    text = f"{year:04}-{month:02}-{day:02}{clock}"
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    return _from_words(text)


@lru_cache(maxsize=4096)
def _from_words(text: str) -> datetime:
    from dateutil import parser

    text = _ZONE_PADDING.sub("", text)
    # dateutil fills in what is missing. Two fillings agree only if the date is whole.
    first, second = (
        parser.parse(text, default=filling, tzinfos=_zone_seconds)
        for filling in (datetime(2000, 1, 1), datetime(2004, 3, 3))
    )
    if first != second:
        raise ValueError(text)
    return first


def _zone_seconds(name: str | None, offset_seconds: int | None) -> int:
    if offset_seconds is not None or name is None:
        return offset_seconds or 0
    if name not in _ZONE_HOURS:
        raise ValueError(name)
    return _ZONE_HOURS[name] * 3600
