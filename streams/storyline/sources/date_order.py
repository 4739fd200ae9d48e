"""Settles whether a file's `4/5/2015` is in April or May, and encodes its rows."""

import tempfile
from collections.abc import Iterator, Mapping
from itertools import chain

import msgspec

from storyline.posts.formats.native import OwnPost, encode_json
from storyline.posts.limits import NOT_UTF8, InvalidRecord
from storyline.posts.times import DateOrder, date_readings, format_time, time_in_id
from storyline.sources.encode import rejection_message
from storyline.sources.options import Messages, UnreadableFile

Rows = Iterator[tuple[int, OwnPost | Mapping[str, object] | bytes]]  # bytes are JSON already

_ORDER_NAMES = {"dmy": "day first", "mdy": "month first"}


def encode_rows(rows: Rows, order: DateOrder | None) -> Messages:
    """Encodes rows as JSON. After an ambiguous date, they wait on disk until one settles the order."""
    for line, row in rows:
        if readings := _readings(row):
            assert isinstance(row, OwnPost)
            order = order or _evident_order(row, readings)
            if order is None and len(set(readings.values())) > 1:
                yield from _hold_until_settled(line, row, rows)
                return
            if (order or "dmy") not in readings:
                reason = (
                    f"the date {_date(row)!r} is not {_ORDER_NAMES[order or 'dmy']}, as the file's others are"
                )
                yield line, rejection_message(InvalidRecord("bad_time", reason), row.text or "")
                continue
            setattr(row, "repost_time" if row.repost_time else "time", readings[order or "dmy"])
        yield line, _encode(row)


def _date(row: OwnPost) -> str | float | None:
    """Returns the row's own date, and not that of a post that it reposts."""
    return row.repost_time or row.time


def _readings(row: object) -> dict[DateOrder, str] | None:
    if type(row) is OwnPost and type(time := row.repost_time or row.time) is str and not time[:4].isdigit():
        return date_readings(time)
    return None


def _encode(row: object) -> bytes:
    try:
        return row if type(row) is bytes else encode_json(row)
    except UnicodeEncodeError as error:
        return rejection_message(InvalidRecord("encoding", NOT_UTF8), error.object)


def _evident_order(row: OwnPost, readings: Mapping[DateOrder, str]) -> DateOrder | None:
    """Returns the only order that gives a valid date, or the day inside the tweet's id."""
    orders = list(readings)
    if len(orders) > 1 and (time_ms := time_in_id(str(row.repost_id if row.repost_time else row.id))):
        day = format_time(time_ms)[:10]
        orders = [order for order in orders if readings[order].startswith(day)]
    return orders[0] if len(orders) == 1 else None


def _hold_until_settled(first_line: int, first: OwnPost, rows: Rows) -> Messages:
    with tempfile.TemporaryFile() as held:
        for line, row in chain([(first_line, first)], rows):
            readings = _readings(row)
            held.write(b"%d %d %b\n" % (line, bool(readings), _encode(row)))
            if readings and isinstance(row, OwnPost) and (order := _evident_order(row, readings)):
                held.seek(0)
                yield from encode_rows(chain(_read_held(held), rows), order)
                return
    raise UnreadableFile(
        f"line {first_line}: the date {_date(first)!r} could be day first or month first, and no other "
        "date in the file settles it; use --date-order dmy or --date-order mdy"
    )


def _read_held(held: Iterator[bytes]) -> Rows:
    for entry in held:
        line, dated, raw = entry[:-1].split(b" ", 2)
        is_post = dated == b"1" and not raw.startswith(b'{"rejected"')
        yield int(line), msgspec.json.decode(raw, type=OwnPost) if is_post else raw
