"""Parses the values in a table's cells, as spreadsheets, pandas and R write them."""

import ast
import json
import re
from collections.abc import Iterable

import msgspec

from storyline.posts.limits import MAX_STORED_BYTES
from storyline.posts.times import format_time, parse_time

NO_TEXT = frozenset(("", "#N/A", "#NAME?", "#VALUE!", "#REF!", "#DIV/0!", "#NUM!", "#ERROR!"))
BLANK = NO_TEXT | {
    "NA",
    "N/A",
    "n/a",
    "NaN",
    "nan",
    "NaT",
    "None",
    "null",
    "NULL",
    "\\N",
    "<NA>",
    "[deleted]",
}
YES = frozenset(("1", "1.0", "true", "yes", "y", "t", "verdadero", "vrai", "wahr"))
BETWEEN_LINKS = re.compile(r"[\s|]+|[,;]\s*(?=\"?http)")

_BETWEEN_WORDS = re.compile(r"[\s,;|]+")
_DAYS = re.compile(r"[0-9]{1,5}(?:\.[0-9]+)?")
_ROUNDED = re.compile(r"[0-9](?:[.,][0-9]+)?[eE]\+?[0-9]{1,2}")
_WHOLE = re.compile(r"""(?:="|['"x])?([0-9]+)([.,]0+)?["']?""")  # rtweet writes x123 to keep it as text
_COUNT = re.compile(r"([0-9]{1,3}(?:[., \xa0][0-9]{3})+)|([0-9]{1,15}(?:[.,][0-9]+)?) ?([KkM]?)")
_SPREADSHEET_DIGITS = 15
_NUMBER_SIGNS = str.maketrans(",．−－", "..--")
_NO_ITEMS = BLANK | {"[]", "{}", "list()", "character(0)", "set()", "-"}
_DATETIME = re.compile(r"datetime\.datetime\((\d+(?:, \d+){4,6})(?:, tzinfo=[\w.]*utc(?:\(\))?)?\)")
_HANDLE_KEY = re.compile(r"""['"](?:screen_name|user[nN]ame|handle|acct|uniqueId)['"]: ?['"]([^'"]+)""")
_R_ESCAPE = re.compile(r"<U\+((?!D[89A-F])[0-9A-F]{4}|000[1-9A-F][0-9A-F]{4})>")
_ITEM_KEYS = ("expanded_url", "url", "screen_name", "username", "tag", "text", "name")


def whole_id(cell: str, *, cut: bool = False) -> str | None:
    """Returns the id in the cell, or None if there is none or a spreadsheet rounded it.

    `cut` is what `ids_are_cut` says of the column.
    """
    if not cell.isdigit():
        cell = cell.strip()
        if cell in BLANK:
            return None
        if not cell[-1].isdigit() and cell[-1] not in "\"'":  # no number, in any spelling
            return cell
        if _ROUNDED.fullmatch(cell):
            return None
        if (whole := _WHOLE.fullmatch(cell)) is None or (cell[0] == "x" and len(cell) < 3):
            return cell
        cell = whole[1]
    return None if (cut and _trailing_zeros(cell)) or (len(cell) > 16 and cell.endswith("00000000")) else cell


def ids_are_cut(cells: Iterable[str]) -> bool:
    """Whether a spreadsheet has kept 15 digits of these ids. A real one also ends in zeros now and then."""
    ids = [whole[1] for cell in cells if (whole := _WHOLE.fullmatch(cell.strip()))]
    long_ids = [each for each in ids if len(each) > _SPREADSHEET_DIGITS]
    return sum(map(_trailing_zeros, long_ids)) >= max(3, len(long_ids))


def _trailing_zeros(digits: str) -> int:
    """Returns how many digits follow the 15th, if they are all zeros, and else 0."""
    rest = digits[_SPREADSHEET_DIGITS:]
    return 0 if rest.strip("0") else len(rest)


def coordinate(cell: str) -> float:
    """Parses a number of degrees. Raises `ValueError` for anything else."""
    degrees = float(cell.translate(_NUMBER_SIGNS))
    if not abs(degrees) <= 180:
        raise ValueError(cell)
    return degrees


def count(cell: str) -> int:
    """Parses a count such as `1234`, `1234.0`, `1,234` or `1.2K`. Raises `ValueError` otherwise."""
    if cell.isdecimal() and len(cell) <= 15:
        return int(cell)
    if len(cell) > 20 or (match := _COUNT.fullmatch(cell)) is None:
        raise ValueError(cell)
    if match[1]:
        return int(re.sub(r"\D", "", cell))
    return round(float(match[2].replace(",", ".")) * {"": 1, "K": 1e3, "M": 1e6}[match[3].upper()])


def nested_value(cell: str) -> object:
    """Parses a list or mapping written as JSON or as Python prints it. Returns None otherwise."""
    if not cell.startswith(("[", "{")) or len(cell) > MAX_STORED_BYTES:
        return None
    try:
        # Python's quotes are JSON's if no text has one inside.
        return msgspec.json.decode(cell if '"' in cell or "\\" in cell else cell.replace("'", '"'))
    except (ValueError, RecursionError):
        pass
    try:
        value = ast.literal_eval(_DATETIME.sub(_quote_datetime, cell) if "datetime(" in cell else cell)
        return json.loads(json.dumps(value, default=lambda _: None))  # JSON has no bytes
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):  # all that literal_eval raises
        return None


def _quote_datetime(call: re.Match[str]) -> str:
    parts = [*call[1].split(", "), "0"]
    return "'{:0>4}-{:0>2}-{:0>2}T{:0>2}:{:0>2}:{:0>2}'".format(*parts)


def nested_handle(cell: str) -> str:
    """Returns the handle in a cell that holds a whole account as an object; any other cell unchanged."""
    if not cell.startswith("{"):
        return cell
    return found[1] if (found := _HANDLE_KEY.search(cell)) else ""


def unescape_r(text: str) -> str:
    """Restores the characters that R on Windows writes as `<U+00E9>`."""
    return _R_ESCAPE.sub(lambda match: chr(int(match[1], 16)), text)


def instant(cell: str) -> int:
    """Parses a time after 1973 into milliseconds. Raises `InvalidRecord` or `ValueError` otherwise."""
    if (time_ms := parse_time(cell) or 0) < 10**11:  # which would pass for seconds
        raise ValueError(cell)
    return time_ms


def join_day_and_clock(day: str, clock: str) -> str:
    """Joins a date and a time of day from separate columns into one time."""
    if _DAYS.fullmatch(day):  # as a spreadsheet counts them
        if _DAYS.fullmatch(clock):
            return str(int(float(day)) + float(clock) % 1)
        if ":" in clock[:3] and float(day) % 1 == 0:
            day = format_time(parse_time(day) or 0)[:10]
    day = day.removesuffix(" 00:00:00") if ":" in clock[:3] else day
    if ":" in day or ":" not in clock or day.isdigit():
        return day or clock
    return f"{day} {clock}" if ":" in clock[:3] else clock


def words(cell: str) -> list[str]:
    """Splits a list of hashtags or handles, and drops accounts' numbers."""
    return [word for word in items(cell, _BETWEEN_WORDS) if not word.isdigit()]


def names(cell: str) -> list[str]:
    """Splits a list of names at `|` or `;`, or at commas if it has neither."""
    return items(cell, re.compile("[|;]" if "|" in cell or ";" in cell else ","))


def items(cell: str, separator: re.Pattern[str]) -> list[str]:
    """Splits a cell that holds a printed list, or items with a `separator` between them."""
    if (cell := cell.strip()) in _NO_ITEMS:
        return []
    if cell[0] not in "[{" or not isinstance(value := nested_value(cell), list):
        cell = cell[2:-1] if cell.startswith('c("') else cell.strip("[]")  # R writes c("a", "b")
        return [bare for item in separator.split(cell) if (bare := item.strip(' "'))]
    found = [next(filter(None, map(v.get, _ITEM_KEYS)), None) if isinstance(v, dict) else v for v in value]
    return [item.strip() for item in found if isinstance(item, str) and item.strip()]
