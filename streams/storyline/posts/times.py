"""Parses dates and times into milliseconds since 1970. A time without a zone is UTC."""

import re
from datetime import UTC, datetime, timedelta
from typing import Literal

from storyline.posts.limits import InvalidRecord

DateOrder = Literal["dmy", "mdy"]

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_NAIVE_EPOCH = datetime(1970, 1, 1)
_MILLISECOND = timedelta(milliseconds=1)
DAY_MS = 86_400_000
_END_MS = 253_402_300_800_000  # the year 10000
LAST_MS = _END_MS - 1
_START_MS = -62_135_596_800_000  # the year 1
_TWITTER_EPOCH_MS = 1_288_834_974_657
_SPREADSHEET_DAYS_TO_1970 = 25_569

_NUMBER = re.compile(r"[0-9]{1,19}(?:[.,][0-9]+)?")
_DAY_AND_MONTH = re.compile(r"\s*([0-9]{1,2})([./-]) ?([0-9]{1,2})\2 ?([0-9]{4}|[0-9]{2})(?![0-9])\.?,?(.*)")
_EMAIL = re.compile(r"\w{3}, (\d\d) (\w{3}) (\d{4}) ([\d:]{8}) ([+-]\d{4})")
_NAMED_ZONE = re.compile(r"(\d{4}-\d\d-\d\d [\d:]{8}) ([A-Z]+)")
_HAS_ZONE = re.compile(r"^\d{9,}|:\d\d(?:[.,]\d+)?(?: ?[AaPp][Mm])? ?(?:[+-]\d|Z|[A-Z]{3})")
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_MONTH_NUMBERS = {name: f"{number:02}" for number, name in enumerate(_MONTHS, 1)}
# Hours east of UTC. Abbreviations that several zones share, such as IST and CST, are left out.
_ZONES = {
    **{"UTC": 0, "GMT": 0, "Z": 0, "WET": 0, "WEST": 1, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3},
    **{"MSK": 3, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11, "BRT": -3},
    **{"WAT": 1, "CAT": 2, "SAST": 2, "EAT": 3, "TRT": 3, "PKT": 5, "ICT": 7, "WIB": 7, "HKT": 8, "SGT": 8},
    **{"MYT": 8, "PHT": 8, "AWST": 8, "NZST": 12, "NZDT": 13, "ART": -3, "BRST": -2, "COT": -5, "PET": -5},
    **{"EDT": -4, "EST": -5, "CDT": -5, "MDT": -6, "MST": -7, "PDT": -7, "PST": -8},
}


def parse_time(value: str | float | None) -> int | None:
    """Parses a time, or returns None if it is empty. Raises `InvalidRecord` if unreadable or ambiguous."""
    if not value:
        return None
    try:
        time_ms = _from_text(value) if isinstance(value, str) else _from_number(value)
        if _START_MS <= time_ms < _END_MS:
            return time_ms
    except (ValueError, ArithmeticError):
        pass
    raise InvalidRecord("bad_time", f"can't read the time {value!r}; write it like 2015-04-30T21:30:00Z")


def to_datetime(time_ms: int) -> datetime:
    """Converts milliseconds since 1970 to a datetime in UTC."""
    return _EPOCH + time_ms * _MILLISECOND


def format_time(time_ms: int) -> str:
    """Formats milliseconds since 1970 as ISO 8601 in UTC."""
    moment = _NAIVE_EPOCH + time_ms * _MILLISECOND
    return moment.isoformat(timespec="milliseconds" if time_ms % 1000 else "seconds") + "Z"


def time_in_id(post_id: str | None) -> int | None:
    """Returns the time that Twitter has put inside every id since November 2010."""
    if post_id and 16 <= len(post_id) <= 19 and post_id.isascii() and post_id.isdigit():
        return (int(post_id) >> 22) + _TWITTER_EPOCH_MS
    return None


def remove_zone_offset(text: str, time_ms: int, id_ms: int) -> int:
    """Corrects a local time that was read as UTC, if the time inside its tweet's id shows the zone.

    The two must differ by whole quarters of an hour, from 1 to 14 hours, give or take dropped seconds.
    """
    quarters, rest = divmod(time_ms - id_ms + 61_000, 900_000)
    is_local = 4 <= abs(quarters) <= 56 and rest <= 63_000 and not _HAS_ZONE.search(text[:100])
    return time_ms - quarters * 900_000 if is_local else time_ms


def date_readings(text: str) -> dict[DateOrder, str] | None:
    """Returns each valid reading, year first, of a date like `4/5/2015`; None for any other form."""
    match = _DAY_AND_MONTH.match(text)
    if match is None:
        return None
    first, _, second, year, rest = match.groups()
    year = f"20{year}" if len(year) == 2 else year
    rest = f" 0{rest[1:]}" if rest[:1] == " " and rest[2:3] == ":" else rest
    orders: dict[DateOrder, tuple[str, str]] = {"dmy": (second, first), "mdy": (first, second)}
    return {
        order: f"{year}-{month:0>2}-{day:0>2}{rest}"
        for order, (month, day) in orders.items()
        if int(month) <= 12
    }


def _from_text(text: str) -> int:
    if len(text) == 30 and text[20] in "+-" and text[4:7] in _MONTH_NUMBERS:  # Thu Apr 30 21:30:00 +0000 2015
        text = f"{text[26:]}-{_MONTH_NUMBERS[text[4:7]]}-{text[8:10]}T{text[11:19]}{text[20:25]}"
    elif text[4:5] != "-" and _NUMBER.fullmatch(text):
        return _from_number(float(text.replace(",", ".")))
    try:
        return _milliseconds(datetime.fromisoformat(text))
    except ValueError:
        return _from_loose_text(text)


def _from_loose_text(text: str) -> int:
    if len(text) > 100:
        raise ValueError(text)
    if (match := _EMAIL.fullmatch(text)) and match[2] in _MONTH_NUMBERS:
        return _from_text(f"{match[3]}-{_MONTH_NUMBERS[match[2]]}-{match[1]}T{match[4]}{match[5]}")
    if (match := _NAMED_ZONE.fullmatch(text)) and match[2] in _ZONES:
        return _from_text(f"{match[1]}{_ZONES[match[2]]:+03}:00")
    if (readings := date_readings(text)) is not None:
        if len(set(readings.values())) > 1:
            raise InvalidRecord("bad_time", f"{text!r} could be day first or month first; set --date-order")
        if not readings:
            raise ValueError(text)
        return _from_text(next(iter(readings.values())))
    return _from_any_text(text)


def _from_any_text(text: str) -> int:
    """Parses a time with dateutil, which is far slower than the fixed patterns."""
    from dateutil import parser

    text = re.sub(r"(?:GMT|UTC) ?(?=[+-]\d)", " ", text)  # dateutil would flip the sign, as POSIX does
    text = re.sub(r"\([\w ]+\)$|·", " ", text)
    # Two defaults that differ in year, month and day show whether the text gives all three.
    first, second = (
        parser.parse(text, default=default, tzinfos=_zone_offset)
        for default in (datetime(2000, 1, 1), datetime(2004, 3, 2))
    )
    if first != second:
        raise ValueError(text)
    return _milliseconds(first)


def _zone_offset(name: str | None, offset: int | None) -> int:
    if offset is not None or name is None:
        return offset or 0
    if name not in _ZONES:
        raise InvalidRecord(
            "bad_time", f"the time zone {name} is unknown or ambiguous; write an offset like +01:00"
        )
    return _ZONES[name] * 3600


def _from_number(number: float) -> int:
    if 1e8 <= number < 1e11:  # seconds, as most are
        return round(number * 1000)
    if 20_000 <= number < 80_000:  # a spreadsheet's days, from 1954 to 2119
        return round((number - _SPREADSHEET_DAYS_TO_1970) * DAY_MS / 1000) * 1000
    if 19_000_101 <= number <= 21_001_231 or 19e12 <= number <= 21e12:  # 20150430, 20150430213000
        digits = str(int(number))
        return _milliseconds(datetime.fromisoformat(f"{digits[:8]}T{digits[8:] or '00'}"))
    if not 1e8 <= number < 1e19:
        raise ValueError(number)
    milliseconds = number * 1000
    while milliseconds >= 1e14:  # it was milliseconds already, or micro- or nanoseconds
        milliseconds /= 1000
    return round(milliseconds)


def _milliseconds(moment: datetime) -> int:
    since = moment - (_EPOCH if moment.tzinfo else _NAIVE_EPOCH)
    return since.days * DAY_MS + since.seconds * 1000 + since.microseconds // 1000
