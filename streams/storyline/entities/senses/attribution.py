"""Spots a name that only credits a post: `(Reuters)`, `via the FoxNews app`, `– Thomas Jefferson`."""

import re
from collections.abc import Iterable

from storyline.entities.types import Entity

_ALIASES = 16


def is_attribution(entity: Entity, texts: Iterable[str]) -> list[bool]:
    """Returns whether each text only credits the entity as a source, and so isn't about it."""
    names = [entity.name, entity.name.replace(" ", ""), *entity.aliases[:_ALIASES]]
    name = f"(?:{'|'.join(map(re.escape, names))})"
    before, after = r"(?:[(\[|~―–—-] {0,3}|\bvia (?:the )?)#?", r" ?[:)\]]"
    credit = re.compile(rf"{before}{name}\b|\b{name}{after}", re.IGNORECASE)
    return [credit.search(text) is not None for text in texts]
