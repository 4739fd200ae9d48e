"""Maps a language tag (`pt-BR`) or English name (`Portuguese`) to an ISO 639 code."""

import re
from functools import lru_cache
from unicodedata import normalize

_NAMES = """
afrikaans:af albanian:sq amharic:am arabic:ar armenian:hy basque:eu bengali:bn bulgarian:bg burmese:my
catalan:ca chinese:zh croatian:hr czech:cs danish:da dutch:nl english:en estonian:et farsi:fa filipino:tl
finnish:fi french:fr galician:gl georgian:ka german:de greek:el gujarati:gu haitian:ht hebrew:he hindi:hi
hungarian:hu icelandic:is indonesian:id irish:ga italian:it japanese:ja kannada:kn khmer:km korean:ko
kurdish:ku latvian:lv lithuanian:lt macedonian:mk malay:ms malayalam:ml marathi:mr nepali:ne norwegian:no
pashto:ps persian:fa polish:pl portuguese:pt punjabi:pa pushto:ps romanian:ro russian:ru serbian:sr
sinhala:si slovak:sk slovenian:sl somali:so spanish:es swahili:sw swedish:sv tagalog:tl tamil:ta telugu:te
thai:th turkish:tr ukrainian:uk urdu:ur uzbek:uz vietnamese:vi welsh:cy
"""
_CODES = dict(pair.split(":") for pair in _NAMES.split()) | {"in": "id", "iw": "he"}  # Twitter's old codes
_NAMES_BY_CODE = {code: name.title() for name, code in _CODES.items() if len(name) > 2}
_NO_LANGUAGE = {"und", "zxx", "art", "mul", "qam", "qct", "qht", "qme", "qst", "xx", "nan"}


def language_name(code: str) -> str:
    """Returns a language's English name, or its code if the name is not known."""
    return _NAMES_BY_CODE.get(code, code)


def language_code(language: str) -> str | None:
    """Returns the ISO 639 code, or None if the value is unknown or stands for no language."""
    return _look_up_code(language) if len(language) < 40 else None


@lru_cache(maxsize=1024)
def _look_up_code(language: str) -> str | None:
    words = re.findall("[a-z]+", normalize("NFKC", language).lower())
    for word in words[: 2 if " " in language else 1]:  # "Simplified Chinese"
        if word in _CODES:
            return _CODES[word]
    return words[0] if words and 2 <= len(words[0]) <= 3 and words[0] not in _NO_LANGUAGE else None
