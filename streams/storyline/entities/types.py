"""A name as one post writes it, and the entity that it stands for."""

import re

from msgspec import Struct

_SENSE = re.compile(r"(?<=\S)~[^\W\d_][^~\s]*$")  # unlike the `~2` that parting an alias adds, or `:~)`


class Hint(Struct, frozen=True, array_like=True, gc=False):
    """A sense that a name may have, with the ids of some posts that would be examples of it."""

    words: tuple[str, ...]
    posts: tuple[str, ...]


class Entity(Struct, frozen=True, array_like=True, gc=False):
    """A person, organisation or account, with its id, name and aliases: a node of the graph.

    `id` is the folded main name with hyphens for spaces (`ed-miliband`), or `@handle` for a bare account.
    `kind` is `person`, `organisation`, `account`, or `name` when only a post's own `names` gave it.
    `aliases` are the other spellings and `@handles` that stand for it, most used first.
    `former_ids` still lead to it. A split gives it a new id (`ed-miliband~2`), and both parts the old one.
    One sense of a name is `Ed Miliband (labour, leader)`, `ed-miliband~labour`, with the bare name its first
    alias. `hints` are senses for which the evidence was too weak.
    """

    id: str
    name: str
    kind: str
    handle: str | None = None
    aliases: tuple[str, ...] = ()
    former_ids: tuple[str, ...] = ()
    hints: tuple[Hint, ...] = ()
    attributes: tuple[tuple[str, str], ...] = ()  # from users' rosters
    distinctions: tuple[int, ...] = ()  # a user has said that entities which share one of these differ

    @property
    def is_sense(self) -> bool:
        """Whether this is one of several bearers that a name was split into."""
        return "~" in self.id and whole_id(self.id) != self.id

    @property
    def bare_name(self) -> str:
        """The entity's name, without the label that a sense has."""
        return self.aliases[0] if self.is_sense else self.name


def whole_id(entity_id: str) -> str:
    """The id of the name that a sense belongs to. Any other id is left as it is."""
    return entity_id if entity_id.startswith("@") else _SENSE.sub("", entity_id)
