"""A name or handle as one post writes it, and the folded form by which spellings are compared."""

import re
import unicodedata
from enum import IntEnum

from msgspec import Struct


class Role(IntEnum):
    """How a name came to be in a post. The numbers are stored."""

    PERSON = 0  # found by the recogniser
    ORGANISATION = 1
    GIVEN = 2  # listed in the post's own `names`, or in the user's file of names
    MENTION = 3  # from here on, the text is a handle without its sigil
    REPLY = 4
    AUTHOR = 5
    REPOSTER = 6


class Name(Struct, frozen=True, array_like=True, gc=False):
    """A name or handle as one post writes it, with how it came to be there."""

    text: str
    role: Role


_DROPPED = "'’‘´`.\u00ad\u200b\u200e\u200f\ufeff"  # O'Brien is OBrien, and U.S. is US
_ASCII = bytes(ord(c.lower()) if c.isalnum() or c == "+" else 32 for c in map(chr, range(128))) + bytes(128)
_UNACCENTED = {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"}
_PLAIN = str.maketrans(_UNACCENTED | dict.fromkeys([*_DROPPED, *map(chr, range(0x300, 0x370))], ""))
_HANDLE = re.compile(r"\s*@(\S+)\s*")


def fold_name(text: str) -> str:
    """Returns lower-case words without accents or punctuation: `ed miliband` for `Ed-Miliband!`.

    A `@handle` only loses its case, so that an account never folds to a name. Text without a letter or
    a digit only loses its spaces.
    """
    if "@" in text and (handle := _HANDLE.fullmatch(text)):
        return "@" + handle[1].casefold()
    if text.isascii():
        words = text.encode().translate(_ASCII, b"'`.").decode()
    else:
        plain = unicodedata.normalize("NFKD", text.translate(_PLAIN)).casefold().translate(_PLAIN)
        words = "".join(c if c == "+" or unicodedata.category(c)[0] in "LMN" else " " for c in plain)
    return " ".join(words.split()) or "".join(text.split())
