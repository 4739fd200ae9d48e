"""MessagePack encoding of values that hold numpy arrays."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

import numpy as np
from msgspec import msgpack
from numpy.typing import NDArray

T = TypeVar("T")

# An array is an extension whose code is its type's place here. The codes are stored.
_DTYPES = [np.dtype(code) for code in ("u1", "<i4", "<i8", "<u8", "<f4", "<f8", "<u2")]


def pack(value: object, put: Callable[[NDArray[Any]], bytes] = np.ndarray.tobytes) -> bytes:
    """Encodes a value as MessagePack. `put` gives the bytes that stand for an array: by default, its own."""
    return msgpack.encode(value, enc_hook=lambda array: msgpack.Ext(_DTYPES.index(array.dtype), put(array)))


def unpack(data: bytes, kind: type[T], get: Callable[[memoryview], Any] | None = None) -> T:
    """Decodes what `pack` wrote as `kind`. `get` undoes `put`, and gives a writable buffer."""
    return (_usual_decoder(kind) if get is None else _decoder(kind, get)).decode(data)  # type: ignore[arg-type]


def _decoder(kind: type[T], get: Callable[[memoryview], Any]) -> msgpack.Decoder[T]:
    return msgpack.Decoder(
        kind,
        ext_hook=lambda code, data: np.frombuffer(get(data), _DTYPES[code]),
        dec_hook=lambda _, array: array,
    )


@cache
def _usual_decoder(kind: type[Any]) -> msgpack.Decoder[Any]:
    return _decoder(kind, bytearray)
