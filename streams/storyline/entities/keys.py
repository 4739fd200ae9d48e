"""The key under which a name is counted: what can be decided from the name alone."""

from collections.abc import Container, Iterable

from rapidfuzz.distance import LCSseq

from storyline.entities import lexicons
from storyline.posts.names import Role, fold_name

_BEFORE_PERSON = lexicons.TITLES | lexicons.EPITHETS | lexicons.FILLERS | lexicons.ARTICLES
_AFTER_PERSON = (
    lexicons.HONOURS | lexicons.FILLERS | {form for form in lexicons.COMPANY_FORMS if len(form) > 2}
)
_BEFORE_ORGANISATION = lexicons.ARTICLES | {"rt", "via", "breaking", "anti"}
_AFTER_ORGANISATION = lexicons.COMPANY_FORMS | {"and", "amp"}
_LOOSE_ENDS = {"of", "the", "for", "and", "de", "del"}  # a name that ends so is a piece of one
_MEDIA = {"media", "msm", "press"}


def name_key(text: str, role: Role, given: Container[str] = ()) -> str:
    """Returns a recognised name folded, without titles or a possessive. Empty if it is no one's.

    A name that folds to one of the `given` keys is left as it is.
    """
    folded = fold_name(text)
    if folded in given:
        return folded
    if text.endswith(("'s", "’s", "'S", "’S")):
        folded = fold_name(text[:-2])
    parts = folded.split()
    if len(folded) < 2 or folded[0] == "@" or lexicons.GENERIC.issuperset(parts):
        return ""
    if len(parts) == 1:
        return "" if folded in lexicons.VAGUE else folded
    if parts[-1] in _MEDIA and _BEFORE_PERSON.issuperset(parts[:-1]):  # the Liberal Media
        return ""
    person = role == Role.PERSON
    before = _BEFORE_PERSON if person else _BEFORE_ORGANISATION
    after = _AFTER_PERSON if person else _AFTER_ORGANISATION
    if parts[-2:] == ["q", "a"]:
        del parts[-2:]
    while len(parts) > 1 and parts[-1] in after:
        parts.pop()
    if person and len(parts) > 2 and parts[0] == "us" and parts[1] in lexicons.TITLES:
        del parts[0]
    while len(parts) > 1 and parts[0] in before and not _may_be_wife(parts):
        del parts[0]
    if parts[-1] in _LOOSE_ENDS or parts[0] in ("of", "and"):
        return ""
    key = " ".join(parts)
    return "" if key in lexicons.VAGUE or key in lexicons.GENERIC or len(key) < 2 else key


def _may_be_wife(parts: list[str]) -> bool:
    """Whether only the title may tell her from her husband: Ms Varga, and Mrs Otto Varga."""
    return parts[0] == "mrs" or (len(parts) == 2 and parts[0] in lexicons.WIVES)


def spells_symbol(key: str, symbol: str) -> bool:
    """Whether a name has a ticker's letters in order, or all but one if it has the first."""
    missing = len(symbol) - LCSseq.similarity(key, symbol)
    return missing == 0 or (missing == 1 and len(symbol) > 2 and key[0] == symbol[0])


def without_symbol(key: str, symbols: Container[str]) -> str:
    """Drops a ticker's symbol from before the name that it stands for: `glbx globex`."""
    symbol, _, name = key.partition(" ")
    return name if symbol in symbols and len(name) > 3 and spells_symbol(name, symbol) else key


def short_forms(key: str) -> tuple[str, ...]:
    """The words that may stand for a person with this key, the surname first."""
    parts = key.split()
    if len(parts) < 2 or parts[0] in lexicons.WIVES:
        return ()
    formal = lexicons.FORMAL_NAMES.get(parts[0])
    return (parts[-1], parts[0], formal) if formal else (parts[-1], parts[0])


def acronyms(key: str) -> set[str]:
    """A name's initials, with and without its connectives: `doj` and `dj`, and `bofa` too."""
    parts = key.split()
    if len(parts) < 2:
        return set()
    if parts[0] == "us":  # itself an acronym
        parts[:1] = "us"
    if lexicons.CONNECTIVES.isdisjoint(parts):
        return {"".join(part[0] for part in parts)}
    return {
        "".join(part[:size] if part in lexicons.CONNECTIVES else part[0] for part in parts)
        for size in range(3)
    }


def written_form(texts: Iterable[str], key: str) -> str | None:
    """The first part of any text that folds to `key`: Cameron in Mr Cameron's."""
    for text in texts:
        parts = text.removesuffix("'s").removesuffix("’s").split()
        for first in range(len(parts)):
            for stop in range(first + 1, len(parts) + 1):
                if fold_name(run := " ".join(parts[first:stop]).rstrip(",:")) == key:
                    return run
    return None


def is_account(key: str) -> bool:
    """Whether a key is an `@handle`."""
    return key[0] == "@" and len(key) > 1


def is_ticker(key: str) -> bool:
    """Whether a key is a `$ticker`."""
    return key[0] == "$" and key[1:].isalpha()


def fold_label(label: str) -> str:
    """Folds a user's name for something as `fold_name` does, but allows for a `$TICKER`."""
    return label.lower() if label and is_ticker(label) else fold_name(label)
