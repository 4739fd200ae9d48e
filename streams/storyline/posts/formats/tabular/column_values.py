"""Finds the time and the author among columns of unknown name, by the values in a few rows."""

import re
from collections.abc import Callable, Collection, Sequence

from storyline.posts.formats.tabular.cells import BLANK
from storyline.posts.formats.tabular.columns import Columns, plain_name
from storyline.posts.limits import InvalidRecord
from storyline.posts.times import date_readings, parse_time

_CLOCK = re.compile(r"\d?\d:\d\d(:\d\d(\.\d+)?)?( ?[AaPp][Mm])?")
_DATE = re.compile(r"(?=.*(19|20)\d\d)(?=.*\d\D+\d).{8,60}|[345]\d{4}\.\d{3,}")  # or a spreadsheet's days
_NUMERIC_DATE = re.compile(r"(1\d{9}(\d{3}){0,3}|[345]\d{4}|20\d{6})(\.\d+)?")
_HANDLE = re.compile(r"@\w[\w.@-]*|[\w-]+\.bsky\.social|/?u/[\w-]+")
_WORD = re.compile(r"(?=.*[^\W\d])@?\w[\w.@-]{1,60}")

_POSTING_WORDS = re.compile("post|publi|creat|sent|writ|tweet")
_TIME_WORDS = re.compile(f"(?!.*(id|count)$).*(time|date|day|utc|epoch|when|^ts|{_POSTING_WORDS.pattern})")
_HANDLE_WORDS = re.compile("handle|screenname|username|login|nick")
_AUTHOR_WORDS = re.compile(
    f"{_HANDLE_WORDS.pattern}|(author|user|account|poster|sender|writer|creator|owner|channel|speaker)(name)?$"
    "|^(who|from|by)$"
)
_OTHER_POST_WORDS = (
    "repl|retweet|repost|quot|mention|parent|original|target|recipient|^to(user|$)|query|search|tag"
)
_NOT_THE_AUTHOR = re.compile(f"{_OTHER_POST_WORDS}|annotat|label|coder")
_NOT_THE_TIME = re.compile(
    f"{_OTHER_POST_WORDS}|user|account|author|page|join|birth|collect|scrap|crawl|harvest|retriev|fetch|download"
    "|export|import|updat|modif|edit|index|added|delet"
)


def complete_columns(columns: Columns, rows: Sequence[Sequence[str]], chosen: Collection[str]) -> None:
    """Adds the time and author columns that `rows` plainly show, and notes less plain candidates.

    Raises `InvalidRecord` where several are equally plain. Fields in `chosen` are the user's, and stay.
    """
    if columns.kind == "post":
        sample = _Sample(columns, rows)
        if "time" not in chosen:
            _find_time(sample, clock_is_free="clock" not in chosen)
        if "author" not in chosen and "author" not in columns.layout.columns:
            _find_author(sample)


class _Sample:
    def __init__(self, columns: Columns, rows: Sequence[Sequence[str]]) -> None:
        self.columns, self._rows = columns, rows

    def values(self, at: int) -> list[str]:
        return [cell for row in self._rows if (cell := row[at].strip()[:100]) not in BLANK]

    def holds(self, at: int, test: Callable[[str], object]) -> bool:
        """Whether four in five of the column's values pass: a stray cell doesn't hide what it is."""
        values = self.values(at)
        return bool(values) and 5 * sum(bool(test(value)) for value in values) >= 4 * len(values)

    def unused(self, test: Callable[[str], object]) -> list[int]:
        return [at for at in self.columns.unused() if self.holds(at, test)]

    def named(self, positions: list[int], words: re.Pattern[str], *, wanted: bool = True) -> list[int]:
        return [at for at in positions if bool(words.search(plain_name(self.columns.header[at]))) == wanted]

    def choose(self, field: str, plain: list[int], possible: list[int]) -> None:
        if len(plain) > 1:
            first, second = map(self.columns.heading, plain[:2])
            raise InvalidRecord(
                "bad_field",
                f"the {field} could be in {first!r} or {second!r}; choose with --column {field}=NAME, "
                f"or do without with --column {field}=",
            )
        if plain:
            self.columns.positions[field] = plain
        elif possible:
            self.columns.candidates[field] = possible[0]


def _find_time(sample: _Sample, *, clock_is_free: bool) -> None:
    found = sample.columns.positions
    if clock_is_free and "time" in found and sample.holds(found["time"][0], _CLOCK.fullmatch):
        found["clock"] = found.pop("time")
    if "time" not in found:
        dates, numbers = sample.unused(_is_date), sample.unused(_NUMERIC_DATE.fullmatch)
        plain = sample.named(dates or sample.named(numbers, _TIME_WORDS), _NOT_THE_TIME, wanted=False)
        sample.choose("time", sample.named(plain, _POSTING_WORDS) or plain, dates + numbers)
    if clock_is_free and "time" in found and "clock" not in found:
        clocks = sample.named(sample.unused(_CLOCK.fullmatch), re.compile("length|duration"), wanted=False)
        if len(clocks) == 1 and sample.holds(found["time"][0], lambda day: ":" not in day):
            found["clock"] = clocks


def _is_date(value: str) -> bool:
    try:
        return bool(date_readings(value) or (_DATE.fullmatch(value) and parse_time(value)))
    except InvalidRecord as refused:
        return "time zone" in str(refused)


def _find_author(sample: _Sample) -> None:
    """Finds the column of handles, also where the named author column holds display names."""
    found = sample.columns.positions
    if "author" in found and not any(" " in value for value in sample.values(found["author"][0])):
        sample.columns.positions.update(_prefer_named_handles(sample))
        return
    words = sample.named(sample.unused(_WORD.fullmatch), _NOT_THE_AUTHOR, wanted=False)
    marked = [at for at in words if sample.holds(at, _HANDLE.fullmatch)]
    plain = sample.named(words, _HANDLE_WORDS) or sample.named(words, _AUTHOR_WORDS) or marked
    if "author" in found:
        if plain:
            found["author_name"], found["author"] = found["author"], plain[:1]
    elif "author_id" in found:
        sample.choose("author", plain[:1], [])
    elif not plain and sample.named(found.get("author_name", []), _AUTHOR_WORDS):
        found["author"] = found.pop("author_name")
    else:
        varied = [at for at in words if len(set(values := sample.values(at))) >= min(2, len(values))]
        named = sample.named(sample.columns.unused(), _AUTHOR_WORDS)
        sample.choose("author", plain, found.get("author_name") or named or varied)


def _prefer_named_handles(sample: _Sample) -> dict[str, list[int]]:
    """Returns the change of columns by which a heading such as `X Handle` replaces `Author`."""
    author, handles = sample.columns.positions["author"], re.compile("(handle|screenname)$")
    better = sample.named(
        sample.named(sample.unused(_WORD.fullmatch), handles), _NOT_THE_AUTHOR, wanted=False
    )
    return (
        {"author": better[:1], "author_name": author} if better and not sample.named(author, handles) else {}
    )
