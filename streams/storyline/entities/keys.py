"""The key under which a name is counted: what can be decided from the name alone."""

from collections.abc import Container

from storyline.entities import lexicons
from storyline.posts.names import Role, fold_name

_BEFORE_PERSON = lexicons.TITLES | lexicons.EPITHETS | lexicons.FILLERS | lexicons.ARTICLES
_AFTER_PERSON = lexicons.HONOURS | lexicons.FILLERS
_BEFORE_ORGANISATION = lexicons.ARTICLES | {"rt", "via", "breaking", "anti"}
_MEDIA = {"media", "msm", "press"}


def name_key(text: str, role: Role, given: Container[str] = ()) -> str:
    """A recognised name, folded and without titles or a possessive. Empty if it is no one's name.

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
    after = _AFTER_PERSON if person else lexicons.COMPANY_FORMS
    if parts[-2:] == ["q", "a"]:
        del parts[-2:]
    while parts[-1] in after:
        parts.pop()
    if person and len(parts) > 2 and parts[0] == "us" and parts[1] in lexicons.TITLES:
        del parts[0]
    while len(parts) > 1 and parts[0] in before and not _may_be_wife(parts):
        del parts[0]
    key = " ".join(parts)
    return "" if key in lexicons.VAGUE or key in lexicons.GENERIC or len(key) < 2 else key


def _may_be_wife(parts: list[str]) -> bool:
    """Whether only the title may tell her from her husband: Ms Varga, and Mrs Otto Varga."""
    return parts[0] == "mrs" or (len(parts) == 2 and parts[0] in lexicons.WIVES)
