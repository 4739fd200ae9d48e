"""A per-user disk cache for what is slow to prepare and can always be prepared again."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from msgspec import msgpack
from xxhash import xxh3_64_hexdigest

from storyline.files import atomic_write

T = TypeVar("T")


def cached_path(name: str, identity: object) -> Path:
    """Returns the path of a cache entry. `identity` is everything that its contents depend on."""
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "storyline"
    return folder / f"{name}-{xxh3_64_hexdigest(repr(identity).encode())}"


def load_or_prepare(path: Path, kind: type[T], prepare: Callable[[], T]) -> T:
    """Returns the value cached at `path`, or prepares and caches it. A bad file only costs time."""
    with suppress(OSError, ValueError):
        return msgpack.decode(path.read_bytes(), type=kind)
    value = prepare()
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with atomic_write(path) as file:
            file.write(msgpack.encode(value))
    return value
