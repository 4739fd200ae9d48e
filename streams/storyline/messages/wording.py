"""Text functions that a reply's own warnings share with its exports."""

import re

from storyline.messages.common import EntityInfo

# Control characters would reach a terminal as commands, and direction overrides would reorder a quote.
# XML forbids most of the former, and the last two ranges.
UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """Returns a text on one line, without control characters or direction overrides."""
    return " ".join(UNPRINTABLE.sub(" ", text).split())


def format_namesake_warning(entity: EntityInfo) -> str:
    """Returns the sentence that warns that an entity may be several namesakes."""
    groups = join_names([f"({', '.join(words)})" for words in entity.hints])
    return printable(f"{entity.name} may cover namesakes: {groups}.")


def join_names(names: list[str], last: str = "and") -> str:
    """Joins names as a sentence lists them: "A, B and C"."""
    return f"{', '.join(names[:-1])} {last} {names[-1]}" if len(names) > 1 else names[0]
