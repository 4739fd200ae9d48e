"""Replays the log's corrections: which count, in what order, and under which ids."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

import msgspec
from msgspec.structs import replace
from xxhash import xxh3_64_hexdigest

from storyline.entities.types import whole_id
from storyline.messages.corrections import CorrectionState
from storyline.posts.records import Correction

_ID_DIGITS = 10


class LoggedCorrection(NamedTuple):
    """A correction, with the id by which it is undone and whether it has any effect."""

    id: str
    correction: Correction
    state: CorrectionState


def correction_id(correction: Correction) -> str:
    """Returns the id that its sender gave a correction, or else a hash of all that it says."""
    said = (correction.action, correction.names, correction.time_ms, correction.examples, correction.rows)
    return correction.id or xxh3_64_hexdigest(msgspec.msgpack.encode(said))[:_ID_DIGITS]


def rejoins(correction: Correction) -> bool:
    """Tells whether a correction is a merge of one name's senses."""
    wholes = set(map(whole_id, correction.names))
    return correction.action == "merge" and len(wholes) == 1 and wholes.isdisjoint(correction.names)


def standing_corrections(log: Iterable[Correction]) -> list[Correction]:
    """Returns the corrections that have effect, in order. It is as if the undone ones were never made."""
    standing = (each.correction for each in replay_corrections(log) if each.state == "standing")
    return [each for each in standing if each.action != "undo"]


def replay_corrections(log: Iterable[Correction]) -> list[LoggedCorrection]:
    """Returns each distinct correction of a log once, where it first came, with its state.

    An undo reaches only what came before it, and may itself be undone. A roster replaces earlier ones of
    its name.
    """
    undone: set[str] = set()
    rosters: set[tuple[str, ...]] = set()
    replayed = []
    for correction in reversed(_distinct(log)):
        key = correction_id(correction)
        state: CorrectionState = "standing"
        if key in undone:
            state = "undone"
        elif correction.parts > 1:
            state = "incomplete"
        elif correction.action == "undo":
            undone.update(correction.names)
        elif correction.action == "roster":
            state = "replaced" if correction.names in rosters else state
            rosters.add(correction.names)
        replayed.append(LoggedCorrection(key, correction, state))
    return replayed[::-1]


def _distinct(log: Iterable[Correction]) -> list[Correction]:
    """Puts those of format 1 first, in their own order. Joins a roster's parts where the last one came."""
    log = list(log)
    clocked = sorted((each for each in log if each.by_clock), key=_clock_order)
    whole = dict.fromkeys(replace(each, by_clock=False) for each in clocked)
    parts: dict[Correction, dict[int, Correction]] = defaultdict(dict)
    for correction in (each for each in log if not each.by_clock):
        if correction.parts == 1:
            whole.setdefault(correction)
            continue
        arrived = parts[replace(correction, rows=(), part=1)]
        arrived.setdefault(correction.part, correction)
        if len(arrived) == correction.parts:
            rows = tuple(chain.from_iterable(arrived[part].rows for part in sorted(arrived)))
            whole.setdefault(replace(correction, rows=rows, part=1, parts=1))
    return [*whole, *(roster for roster, arrived in parts.items() if len(arrived) < roster.parts)]


def _clock_order(correction: Correction) -> tuple[object, ...]:
    action = "" if correction.examples or rejoins(correction) else correction.action
    return correction.time_ms, action, correction.names, correction.examples
