"""A post's origin: its platform and language, stored as one number.

0 | platform's place in `PLATFORM_NAMES`, from 1 (7 bits) | language code (3 ASCII bytes)
"""

from functools import lru_cache

from storyline.posts.platforms import PLATFORM_NAMES

_PLATFORMS = (None, *PLATFORM_NAMES)
_LANGUAGE_BYTES = 3


@lru_cache(maxsize=4096)
def pack_origin(platform: str | None, language: str | None) -> int:
    """Returns the number that stands for a platform and an ISO 639 code, either of which may be unknown."""
    code = (language or "").encode()[:_LANGUAGE_BYTES]
    return _PLATFORMS.index(platform if platform in _PLATFORMS else None) << 24 | int.from_bytes(code)


def unpack_origin(origin: int) -> tuple[str | None, str | None]:
    """Returns the platform and the language code that `pack_origin` was given."""
    place, *code = origin.to_bytes(1 + _LANGUAGE_BYTES, signed=True)
    platform = _PLATFORMS[place] if place < len(_PLATFORMS) else None
    return platform, bytes(code).lstrip(b"\0").decode(errors="replace") or None
