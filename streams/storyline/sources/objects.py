"""Reads a file's flat JSON objects before they are sent: only the sender has the options and the report."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain

import msgspec
from msgspec import Raw

from storyline.posts.formats.registry import find_contents, find_format, find_platform_format, is_flat
from storyline.posts.formats.tabular import flat
from storyline.posts.formats.tabular.post_rows import Row
from storyline.posts.limits import MAX_MESSAGE_BYTES, MAX_PAGE_ITEMS, InvalidRecord, check_nesting
from storyline.posts.parse import as_strict_json, parse_record
from storyline.posts.records import Post
from storyline.sources.date_order import Rows, encode_rows
from storyline.sources.encode import rejection_message
from storyline.sources.options import Messages, ReadOptions

_PROBED_BYTES = 1 << 16
_MAX_SHAPES = 256


class _Essentials(msgspec.Struct, gc=False):
    time: str | float | None = None
    author: str | int | None = None


_decode_essentials = msgspec.json.Decoder(_Essentials).decode


def read_flat_objects(messages: Messages, options: ReadOptions) -> Messages:
    """Converts flat objects to our own JSON, and passes on every other record as it is."""
    return chain.from_iterable(_read_head_and_rest(messages, options))


def _read_head_and_rest(messages: Messages, options: ReadOptions) -> Iterator[Messages]:
    """After a long run of records that needed no change, the rest of the file is passed on unchanged."""
    objects = _Objects(options)
    yield encode_rows(objects.rows(messages), options.date_order)
    yield objects.check_own_posts(messages) if options.report.has_column("text") else messages


class _Objects:
    def __init__(self, options: ReadOptions) -> None:
        self._report, self._has_options = options.report, bool(options.columns or options.date_order)
        self._reader = flat.FlatReader(options.columns, options.report.add_columns)
        self._flat: dict[object, bool] = {}  # by an object's keys and their types

    def rows(self, messages: Messages) -> Rows:
        unchanged_bytes = 0
        for line, raw in messages:
            rows = (
                self._read(raw, self._report.notes, outermost=True)
                if len(raw) <= MAX_MESSAGE_BYTES
                else (raw,)
            )
            for row in rows:
                yield line, row
            unchanged_bytes = unchanged_bytes + len(raw) if rows[0] is raw else 0
            if unchanged_bytes > _PROBED_BYTES and not self._has_options:
                return

    def check_own_posts(self, messages: Messages) -> Messages:
        """Passes the messages on, and adds to the report those that lack or bring a time or an author."""
        undated, anonymous = (not self._report.has_column(field) for field in ("time", "author"))
        for message in messages:
            try:
                post = _decode_essentials(message[1])
                is_usual = (not post.time) is undated and (not post.author) is anonymous
            except (msgspec.DecodeError, ValueError, RecursionError):
                is_usual = False
            if not is_usual and len(message[1]) <= MAX_MESSAGE_BYTES:
                gaps = Counter[str]()  # the parser counts this record's unreadable values
                self._read(message[1], gaps)
                self._report.notes.update({note: n for note, n in gaps.items() if not note.isidentifier()})
            yield message

    def _read(self, raw: bytes, notes: Counter[str], *, outermost: bool = False) -> Sequence[Row | bytes]:
        try:
            check_nesting(raw)
            try:
                value = flat.decode_object(strict := raw)
            except msgspec.ValidationError:
                raise
            except msgspec.DecodeError:  # such as Python's NaN
                value = flat.decode_object(strict := as_strict_json(raw))
            shape = (*value, *map(type, value.values()))
            if shape not in self._flat:
                self._flat = self._flat if len(self._flat) < _MAX_SHAPES else {}
                self._flat[shape] = is_flat(strict)
            if self._flat[shape]:
                return self._reader.read(value, notes) or (raw,)
            return self._read_other(raw) if outermost else (raw,)
        except (msgspec.DecodeError, ValueError, RecursionError):
            return (raw,)  # the parser says what is wrong with it
        except InvalidRecord as refused:
            return (rejection_message(refused, raw),)

    def _read_other(self, raw: bytes) -> Sequence[Row | bytes]:
        """Opens an envelope of flat objects. Anything else stays as it is, and has its format reported."""
        fields = msgspec.json.decode(raw, type=dict[str, Raw])
        known = find_format(fields)
        if known is None and (contents := find_contents(fields)) is not None:
            inner = (
                msgspec.json.decode(contents, type=list[Raw])
                if contents.startswith(b"[")
                else [Raw(contents)]
            )
            if 0 < len(inner) <= MAX_PAGE_ITEMS and is_flat(bytes(inner[0])):
                return [row for item in inner for row in self._read(bytes(item), self._report.notes)]
            known = find_platform_format(bytes(inner[0])) if inner else None
        name = known.name if known else "post in its envelopes"
        if name not in self._report.formats and (
            post := next((each for each in parse_record(raw) if type(each) is Post), None)
        ):
            self._report.add_format(name, post)
        return (raw,)
