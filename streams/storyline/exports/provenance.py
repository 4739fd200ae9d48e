"""What an export says of itself: its question, its limits, its snapshot and the corrections applied."""

from collections.abc import Iterable, Sequence

import msgspec
from msgspec import Struct

from storyline.messages.common import SnapshotInfo
from storyline.messages.corrections import CorrectionInfo
from storyline.messages.selection import Selection
from storyline.messages.stories import Request
from storyline.messages.wording import format_minute, join_names, plural, printable

_NO_LIMITS = "none."
_LIMITS = {
    "since": "posts from {} on",
    "until": "posts before {}",
    "topic": "topic {}",
    "focus": "on the subject of {}",
    "kinds": "evidence of the kinds {}",
    "avoid": "without {}",
    "via": "via {}",
    "max_hops": "at most {} hops",
    "indirect": "no story of one hop",
    "route": "the {} route",
    "alternatives": "{} alternatives",
    "layers": "{} layers",
    "tau": "τ = {}",
}
_CONDITIONS = {
    "text": "match {}",
    "entities": "hold {}",
    "hop": "link {}",
    "evidence": "are their evidence {}",
    "authors": "are by one of {}",
    "reposters": "were reposted by one of {}",
    "copies_of": "are copies of post {}",
    "meaning": "are near in meaning to {}",
}


class Provenance(Struct, frozen=True):
    """An export's question, limits, snapshot and corrections, as a sentence each."""

    question: str
    limits: str
    snapshot: str
    corrections: str

    def is_limited(self) -> bool:
        """Tells whether the question had limits, which a reader should then see before the answer."""
        return self.limits != _NO_LIMITS

    def lines(self) -> list[str]:
        """Returns each sentence behind its label."""
        return [f"{name.capitalize()}: {text}" for name, text in msgspec.structs.asdict(self).items()]


def describe_export(
    asked: Request | Selection | str,
    snapshot: SnapshotInfo | None,
    corrections: Sequence[CorrectionInfo] | None,
    warnings: Iterable[str] = (),
) -> Provenance:
    """Returns an export's provenance. `corrections` are in the log's order, or None if they are unknown.

    `warnings`, such as that a name was guessed, follow the question.
    """
    given = {} if isinstance(asked, str) else _given_fields(asked)
    limits = [phrase.format(_format_value(given[name])) for name, phrase in _LIMITS.items() if name in given]
    return Provenance(
        question=printable(" ".join((_format_question(asked), *warnings))),
        limits=printable(f"{'; '.join(limits)}.") if limits else _NO_LIMITS,
        snapshot=_format_snapshot(snapshot) if snapshot else "none.",
        corrections=printable(_format_corrections(corrections)),
    )


def _given_fields(asked: Request | Selection) -> dict[str, object]:
    values = zip(msgspec.structs.fields(asked), msgspec.structs.astuple(asked), strict=True)
    return {field.name: value for field, value in values if value != field.default}


def _format_snapshot(snapshot: SnapshotInfo) -> str:
    posts = plural(snapshot.posts, "post")
    return f"number {snapshot.id}, of {posts}, built {format_minute(snapshot.built)} UTC."


def _format_question(asked: Request | Selection | str) -> str:
    if isinstance(asked, str):
        return asked
    if isinstance(asked, Request):
        return (
            f"How are {asked.start} and {asked.to} connected?"
            if asked.to
            else f"Which stories lead out of {asked.start}?"
        )
    given = _given_fields(asked)
    met = [phrase.format(_format_value(given[name])) for name, phrase in _CONDITIONS.items() if name in given]
    return f"Which posts {', and '.join(met)}?" if met else "Which posts are there?"


def _format_value(value: object) -> str:
    return join_names(list(value)) if isinstance(value, tuple | list) else str(value)


def _format_corrections(corrections: Sequence[CorrectionInfo] | None) -> str:
    if corrections is None:
        return "not known to the client that made this file. `storyline corrections` lists them."
    applied = [each for each in corrections if each.state == "standing" and each.action != "undo"]
    return f"{'; '.join(map(_format_correction, applied)) or 'none'}."


def _format_correction(correction: CorrectionInfo) -> str:
    subject = f"of {plural(correction.rows, 'row')}" if correction.rows else ", ".join(correction.names)
    return f"{correction.action} {subject} ({correction.id})"
