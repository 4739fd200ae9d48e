"""Every use of aiokafka's private members. pyproject.toml caps it at the version tested."""

from collections import deque
from typing import Any

from aiokafka.consumer import fetcher
from aiokafka.errors import CorruptRecordException
from aiokafka.record.default_records import DefaultRecordBatch, _DefaultRecordBatchPy
from aiokafka.record.memory_records import _MemoryRecordsPy


def rewind_uncommitted(consumer: Any) -> None:
    """Makes `seek_to_committed` take a partition that has no commit back to its beginning.

    Faust drops what it fetches during a rebalance, and counts on that call to have it again. aiokafka leaves
    such a partition where it is, so the first requests of a new group could go unanswered.
    """
    seek = consumer.seek_to_committed

    async def seek_to_committed() -> Any:
        offsets = await seek()
        if uncommitted := {each for each, offset in offsets.items() if not offset} & consumer.assignment():
            await consumer.seek_to_beginning(*uncommitted)
        return offsets

    consumer.seek_to_committed = seek_to_committed


def set_fetch_wait(consumer: Any, wait_ms: int) -> None:
    """Changes how long the broker may hold an empty fetch, on a consumer that has not started."""
    consumer._fetch_max_wait_ms = wait_ms


def tolerate_bad_header_names() -> None:
    """Makes aiokafka's consumers read a header name that is not UTF-8, with U+FFFD for its bad bytes.

    Otherwise they never get past such a message.
    """
    fetcher.MemoryRecords = _TolerantRecords


class _TolerantRecords(_MemoryRecordsPy):  # type: ignore[misc]
    """Leaves each batch to the compiled reader, unless a trial shows that it would fail."""

    def next_batch(self) -> Any:
        data, batch = self._next_slice, super().next_batch()
        if isinstance(batch, DefaultRecordBatch):
            try:
                deque(DefaultRecordBatch(data), maxlen=0)
            except (UnicodeDecodeError, CorruptRecordException):
                return _TolerantBatch(data)
        return batch


class _TolerantBatch(_DefaultRecordBatchPy):  # type: ignore[misc]
    _buffer: bytearray

    def _maybe_uncompress(self) -> None:
        super()._maybe_uncompress()
        self._buffer = _TolerantBytes(self._buffer)


class _TolerantBytes(bytearray):
    """Its slices decode without fail. The only text in a batch is the names of headers."""

    def __getitem__(self, index: Any) -> Any:
        found = super().__getitem__(index)
        return _TolerantBytes(found) if isinstance(index, slice) else found

    def decode(self, encoding: str = "utf-8", errors: str = "replace") -> str:
        return super().decode(encoding, errors)
