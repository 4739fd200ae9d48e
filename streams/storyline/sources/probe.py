"""Gives a file, or a part of one, that has no usable record one message instead of one for each line."""

from collections import Counter
from collections.abc import Iterable
from tempfile import SpooledTemporaryFile

from storyline.posts.limits import InvalidRecord
from storyline.posts.parse import parse_record
from storyline.posts.records import Notice, Rejection
from storyline.sources.encode import rejection_message
from storyline.sources.options import Messages, NoPosts, UnreadableFile

_HELD_IN_MEMORY_BYTES = 1 << 20


def require_usable(messages: Messages, *, notices_suffice: bool = False) -> Messages:
    """Yields the messages, held back until one is a post, deletion, profile or follow.

    If none is, raises `NoPosts`, or `UnreadableFile` where the records look like posts with a fault.
    """
    unusable = _UnusableTally()
    with SpooledTemporaryFile(_HELD_IN_MEMORY_BYTES) as held:
        for line, raw in messages:
            held.write(b"%d %b\n" % (line, raw))
            if not all(unusable.add(line, record) for record in parse_record(raw)):
                break
        else:
            if unusable.codes or not notices_suffice:
                raise unusable.error()
        held.seek(0)
        for entry in held:
            number, _, raw = entry[:-1].partition(b" ")
            yield int(number), raw
    yield from messages


def read_parts(parts: Iterable[tuple[str, Messages]]) -> Messages:
    """Reads an archive's members or a workbook's sheets. An unusable one becomes one rejection.

    If all are unusable, raises the first fault, or else says what the first of them holds.
    """
    failure: UnreadableFile | None = None
    used, failed = False, 0
    for name, messages in parts:
        try:
            for message in require_usable(messages, notices_suffice=True):
                used = True
                yield message
        except UnreadableFile as error:
            failed += 1
            if failure is None or (isinstance(failure, NoPosts) and not isinstance(error, NoPosts)):
                failure = type(error)(f"{name}: {error}")
            yield 0, rejection_message(InvalidRecord("unknown_format", f"{name}: {error}"))
    if failure and not used:
        raise (
            type(failure)(f"none of its {failed:,} parts has a usable post. {failure}")
            if failed > 1
            else failure
        )


class _UnusableTally:
    """Counts the rejections and notices that come before a file's first usable record."""

    def __init__(self) -> None:
        self.codes: Counter[str] = Counter()
        self._examples: dict[str, str] = {}
        self._has_notices = False

    def add(self, line: int, record: object) -> bool:
        """Counts the record if it is unusable, and returns whether it is."""
        if isinstance(record, Rejection):
            self.codes[record.code] += 1
            self._examples.setdefault(record.code, f"line {line}: {record.reason}" if line else record.reason)
        self._has_notices |= isinstance(record, Notice)
        return isinstance(record, Rejection | Notice)

    def error(self) -> UnreadableFile:
        if not self.codes:
            return NoPosts(
                "it holds no posts, only notices or blank lines"
                if self._has_notices
                else "it holds no records"
            )
        # Comments and other stray lines are malformed, so beside foreign records that code says nothing.
        if self.codes.keys() - {"malformed"} == {"unknown_format"}:
            return NoPosts(f"it holds no posts; {self._examples['unknown_format']}")
        [(commonest, _)] = self.codes.most_common(1)
        return UnreadableFile(
            f"it has no usable post ({self.codes.total():,} rejected); {self._examples[commonest]}"
        )
