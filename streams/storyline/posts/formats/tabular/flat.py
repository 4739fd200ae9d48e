"""Reads a JSON object of no known format as a table's row whose header is its keys."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import msgspec

from storyline.posts.formats import native, native_reader
from storyline.posts.formats.tabular.column_values import complete_columns
from storyline.posts.formats.tabular.columns import Columns, describe_unusable, find_columns
from storyline.posts.formats.tabular.post_rows import Row
from storyline.posts.formats.tabular.rows import RowReader, row_reader
from storyline.posts.limits import MAX_ITEMS, InvalidRecord, too_large
from storyline.posts.records import Notice, Record
from storyline.posts.times import date_readings

_MAX_READERS = 256
_NESTED_LEVELS = 2
_OWN_FIELDS = frozenset(native.OwnPost.__struct_fields__)
# Fields of our own JSON that no cell can hold.
_OWN_TYPES = {
    field.name: field.type
    for field in msgspec.structs.fields(native.OwnPost)
    if field.name in ("place", "cards", "profiles", "reply_to", "engagement", "repost_id")
}

decode_object = msgspec.json.Decoder(dict[str, Any]).decode


class FlatReader:
    """Reads flat JSON objects, with one cached row reader for each set of keys.

    `chosen` maps fields to keys. `on_columns` is told how each new set of keys is read.
    """

    def __init__(
        self, chosen: Mapping[str, str], on_columns: Callable[[Columns], None] = lambda _: None
    ) -> None:
        self._chosen, self._on_columns = chosen, on_columns
        self._readers: dict[object, tuple[RowReader, bool]] = {}

    def read(self, value: dict[str, Any], notes: Counter[str]) -> Sequence[Row]:
        """Converts the object to rows, or to none if it is our own JSON already.

        Nested keys are joined by a dot: `user.name`.
        """
        cells = _flatten(value, _NESTED_LEVELS) if dict in map(type, value.values()) else value
        if len(cells) > MAX_ITEMS:
            raise too_large("the object", MAX_ITEMS, "keys")
        keys, row = tuple(cells), [item if type(item) is str else _cell(item) for item in cells.values()]
        read, has_our_names = self._readers.get(keys) or self._find_reader(keys, row)
        row.append("")
        if has_our_names and _is_valid(value):
            with suppress(InvalidRecord):
                read(row, notes)
            return ()
        rows = read(row, notes)
        if "text" in value and not value.keys().isdisjoint(_OWN_TYPES) and type(rows[0]) is native.OwnPost:
            for name in value.keys() & _OWN_TYPES:
                with suppress(msgspec.ValidationError):
                    given = msgspec.convert(value[name], _OWN_TYPES[name])
                    setattr(rows[0], name, getattr(rows[0], name) if given is None else given)
        return rows

    def _find_reader(self, keys: tuple[str, ...], row: list[str]) -> tuple[RowReader, bool]:
        filled = (keys, tuple(map(bool, row)))
        if found := self._readers.get(filled):
            return found
        columns = find_columns([key[:100] for key in keys], self._chosen)
        if columns is None:
            raise InvalidRecord("unknown_format", describe_unusable("keys", keys, self._chosen))
        complete_columns(columns, [row], self._chosen)
        self._on_columns(columns)
        named_alike = all(
            keys[at[0]] == name and name in _OWN_FIELDS for name, at in columns.positions.items()
        )
        found = row_reader(columns), columns.kind == "post" and named_alike and not self._chosen
        if len(self._readers) >= _MAX_READERS:
            self._readers.clear()
        if sum(map(len, keys)) <= 100 * MAX_ITEMS:
            # A key that is null here may turn out to hold the time or author.
            complete = "time" in columns.positions and "author" in columns.positions
            self._readers[keys if complete or all(row) else filled] = found
        return found


_READER = FlatReader({})


def read_object(raw: bytes) -> list[Record]:
    """Reads a flat object's records, with a notice for each value left out as unreadable."""
    notes, records = Counter[str](), list[Record]()
    if not (rows := _READER.read(decode_object(raw), notes)):
        return [native_reader.read_post_with_extras(raw)]
    for row in rows:
        records += (
            [native_reader.to_post(row)]
            if isinstance(row, native.OwnPost)
            else native_reader.read_other(native.encode_json(row))
        )
    return records + [Notice("unreadable_value") for note in notes if note.isidentifier()]


def _is_valid(value: dict[str, Any]) -> bool:
    """Whether the values are of our own JSON's types, and the date needs no other to settle it."""
    try:
        post = msgspec.convert({key: value[key] for key in value.keys() & _OWN_FIELDS}, native.OwnPost)
    except msgspec.ValidationError:
        return False
    return date_readings(str(post.time)) is None


def _flatten(value: dict[str, Any], levels: int) -> dict[str, Any]:
    cells: dict[str, Any] = {}
    for key, item in value.items():
        if levels and type(item) is dict:
            cells |= {f"{key[:100]}.{inner}": each for inner, each in _flatten(item, levels - 1).items()}
        else:
            cells[key] = item
    return cells


def _cell(value: object) -> str:
    return "" if value is None else native.encode_json(value).decode()
