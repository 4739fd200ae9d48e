"""One spelling for all the ways of typing a name."""

import re
import unicodedata

_SILENT = "'’‘´`.\u00ad\u200b\u200e\u200f\ufeff"  # O'Brien is OBrien, and U.S. is US
_ASCII = bytes(ord(c.lower()) if c.isalnum() or c == "+" else 32 for c in map(chr, range(128))) + bytes(128)
_UNACCENTED = {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"}
_PLAIN = str.maketrans(_UNACCENTED | dict.fromkeys([*_SILENT, *map(chr, range(0x300, 0x370))], ""))
_HANDLE = re.compile(r"\s*@(\S+)\s*")


def fold_name(text: str) -> str:
    """Lower-case words without accents or punctuation, one space apart: `ed miliband` for `Ed-Miliband!`.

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
