"""Text functions that a reply's own sentences share with its exports."""

import re
from datetime import date, datetime, time

from storyline.messages.common import EntityInfo

# Control characters would reach a terminal as commands, and direction overrides would reorder a quote.
# XML forbids most of the former, and the last two ranges.
UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
JOIN = " + "  # between entities that a question counts as one


def printable(text: str) -> str:
    """Returns a text on one line, without control characters or direction overrides."""
    return " ".join(UNPRINTABLE.sub(" ", text).split())


def format_namesake_warning(entity: EntityInfo) -> str:
    """Returns the sentence that warns that an entity may be several namesakes."""
    groups = join_names([f"({', '.join(words)})" for words in entity.hints])
    return printable(f"{entity.name} may cover namesakes: {groups}.")


def plural(number: int, noun: str) -> str:
    """Returns a number with its noun, such as "1 post" or "1,200 posts"."""
    return f"{number:,} {noun}{'s' * (number != 1)}"


def format_day(moment: date) -> str:
    """Returns a date as "3 May 2015"."""
    return f"{moment.day} {moment:%b %Y}"


def format_minute(moment: datetime) -> str:
    """Returns a time as "3 May 2015 21:30"."""
    return f"{format_day(moment)} {moment:%H:%M}"


def format_moment(moment: datetime) -> str:
    """Returns a post's time to the minute. Midnight stands for a date without a time of day, and has none."""
    return format_day(moment) if moment.time() == time.min else format_minute(moment)


def format_period(first: datetime, last: datetime) -> str:
    """Returns "4 to 17 Aug 2017", with what the two dates share said once; within a day, the times too."""
    if first.date() != last.date():
        start = f"{first.day} {first:%b}" if first.month != last.month else first.day
        return f"{format_day(first) if first.year != last.year else start} to {format_day(last)}"
    if format_minute(first) == format_minute(last):
        return format_moment(first)
    return f"{format_minute(first)} to {last:%H:%M}"


def format_when(first: datetime, last: datetime) -> str:
    """Returns "on 7 Aug 2017" or "from 4 to 17 Aug 2017", for use in a sentence."""
    return f"on {format_day(first)}" if first.date() == last.date() else f"from {format_period(first, last)}"


def join_names(names: list[str], last: str = "and") -> str:
    """Joins names as a sentence lists them: "A, B and C"."""
    return f"{', '.join(names[:-1])} {last} {names[-1]}" if len(names) > 1 else names[0]
