"""Storyline's own JSON for corrections and rosters, in both directions."""

from collections.abc import Iterator
from typing import Annotated

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from storyline.posts.limits import MAX_ITEMS, MAX_NAME_CHARS, InvalidRecord, too_large
from storyline.posts.records import ACTIONS, MAX_SENSES, MAX_SEPARATED, Correction, Example, Record, RosterRow
from storyline.posts.text import fold_tag, normalise_text
from storyline.posts.times import format_time, parse_time

MAX_ROSTER_PARTS = 5_000
_PART_BYTES = 15_000  # so that a part fits a topic with a small limit, whichever way it is sent

_Text = Annotated[str, Meta(pattern=r"\S")]
_Names = Annotated[tuple[_Text, ...], Meta(min_length=1)]
_PostIds = Annotated[tuple[_Text | int, ...], Meta(min_length=1)]
_SenseName = Annotated[str, Meta(pattern=r"^([^\W\d_][\w -]{0,39})?\Z")]
_Cell = Annotated[str, Meta(max_length=MAX_NAME_CHARS)]
_Cells = Annotated[tuple[_Cell, ...], Meta(max_length=MAX_ITEMS)]
_Part = Annotated[int, Meta(ge=1, le=MAX_ROSTER_PARTS)]


class _OwnSenses(Struct, forbid_unknown_fields=True, gc=False):
    name: Annotated[str, Meta(pattern=r"^\s*[^\s@]")]
    examples: Annotated[dict[_SenseName, _PostIds], Meta(min_length=1, max_length=MAX_SENSES)]


class _OwnRow(Struct, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    name: _Cell = ""
    aliases: _Cells = ()
    handles: _Cells = ()
    ids: _Cells = ()
    attributes: Annotated[dict[_Cell, str | int | float | bool | None], Meta(max_length=MAX_ITEMS)] = {}


class _OwnRoster(Struct, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    name: Annotated[str, Meta(pattern=r"\S", max_length=MAX_NAME_CHARS)]
    rows: tuple[_OwnRow, ...]
    part: _Part = 1
    parts: _Part = 1


class _OwnCorrection(Struct, omit_defaults=True, gc=False):
    merge: _Names | None = None
    split: _Names | _OwnSenses | None = None
    hide: _Names | None = None
    show: _Names | None = None
    separate: _Names | None = None
    undo: _Names | None = None
    roster: _OwnRoster | None = None
    time: str | float | None = None
    id: Annotated[str, Meta(pattern=r"^[A-Za-z0-9][\w.:-]{0,63}\Z")] | None = None


_decode = msgspec.json.Decoder(_OwnCorrection).decode


def read_correction(raw: bytes) -> list[Record]:
    """Parses one correction. Raises `InvalidRecord` or `msgspec.ValidationError`."""
    own = _decode(raw)
    action = next((each for each in ACTIONS if getattr(own, each)), None)
    if action is None:
        raise InvalidRecord("empty", "the record's fields are null")
    said = getattr(own, action)
    names = tuple(map(normalise_text, said if isinstance(said, tuple) else [said.name]))
    correction = Correction(action, names, parse_time(own.time) or 0, id=own.id or "")
    if isinstance(said, _OwnSenses):
        return [replace(correction, examples=_examples(said))]
    if isinstance(said, _OwnRoster):
        if said.part > said.parts or (said.parts > 1 and not (correction.time_ms or correction.id)):
            raise InvalidRecord("bad_field", "a roster's parts are numbered 1 to `parts`, and share an `id`")
        return [replace(correction, rows=tuple(map(_to_row, said.rows)), part=said.part, parts=said.parts)]
    if action in ("merge", "separate") and len(names) < 2:
        raise InvalidRecord("bad_field", f"a {action} needs two names or more")
    if action == "separate" and len(names) > MAX_SEPARATED:
        raise too_large("a separate", MAX_SEPARATED, "names")
    return [correction]


def to_own_correction(correction: Correction) -> dict[str, object]:
    """Returns the JSON that `read_correction` reads back to an equal correction."""
    said: object = correction.names
    if correction.examples:
        examples: dict[str, tuple[str | int, ...]] = {}
        for example in correction.examples:
            examples[example.sense] = (*examples.get(example.sense, ()), example.post)
        said = _OwnSenses(correction.names[0], examples)
    elif correction.action == "roster":
        rows = tuple(map(_from_row, correction.rows))
        said = _OwnRoster(correction.names[0], rows, correction.part, correction.parts)
    time = format_time(correction.time_ms) if correction.time_ms else None
    return {correction.action: said, "time": time} | ({"id": correction.id} if correction.id else {})


def cut_into_parts(correction: Correction) -> list[Correction]:
    """Returns a correction as records that each fit a message. Only a long roster needs several."""
    parts = list(_fill_parts(correction.rows))
    return [replace(correction, rows=rows, part=n, parts=len(parts)) for n, rows in enumerate(parts, 1)]


def _fill_parts(rows: tuple[RosterRow, ...]) -> Iterator[tuple[RosterRow, ...]]:
    start = size = 0
    for at, row in enumerate(rows):
        length = len(msgspec.json.encode(_from_row(row))) + 1
        if size and size + length > _PART_BYTES:
            yield rows[start:at]
            start, size = at, 0
        size += length
    yield rows[start:]


def _examples(own: _OwnSenses) -> tuple[Example, ...]:
    examples = {
        Example(normalise_text(sense), str(post).strip())
        for sense, ids in own.examples.items()
        for post in ids
    }
    if len(examples) > MAX_ITEMS:
        raise too_large("a list of examples", MAX_ITEMS, "items")
    if len({example.post for example in examples}) < len(examples):
        raise InvalidRecord("bad_field", "a post can be an example of only one sense")
    return tuple(sorted(examples))


def _to_row(own: _OwnRow) -> RosterRow:
    attributes = (
        (normalise_text(name), normalise_text(str(value))[:MAX_NAME_CHARS].rstrip())
        for name, value in own.attributes.items()
        if value is not None
    )
    row = RosterRow(
        normalise_text(own.name),
        tuple(filter(None, map(normalise_text, own.aliases))),
        tuple(filter(None, map(fold_tag, own.handles))),
        tuple(filter(None, map(str.strip, own.ids))),
        tuple(filter(all, dict(attributes).items())),
    )
    if not (row.name or row.handles or row.ids):
        raise InvalidRecord("empty", "a roster's row needs a name, a handle or an id")
    return row


def _from_row(row: RosterRow) -> _OwnRow:
    return _OwnRow(row.name, row.aliases, row.handles, row.ids, dict(row.attributes))
