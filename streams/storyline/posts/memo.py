"""A cache for functions of one short string, such as a handle, that most posts repeat."""

from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

_MAX_KEYS = 8192
_MAX_KEY_CHARS = 40


def memoise_short(function: Callable[[str], T]) -> Callable[[str], T]:
    """Caches the results for short arguments. `lru_cache` would keep an input of any length alive."""

    class Cache(dict[str, T]):
        def __missing__(self, key: str) -> T:
            value = function(key)
            if len(key) <= _MAX_KEY_CHARS:
                if len(self) >= _MAX_KEYS:
                    self.clear()
                self[key] = value
            return value

    return Cache().__getitem__
