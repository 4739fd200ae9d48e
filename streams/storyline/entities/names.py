"""A name as one post writes it, and the entity that it stands for."""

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
    text: str
    role: Role


class Entity(Struct, frozen=True, array_like=True, gc=False):
    """A node of the graph.

    `id` is the folded main name with hyphens for spaces (`ed-miliband`), or `@handle` for a bare account.
    `kind` is `person`, `organisation`, `account`, or `name` when only a post's own `names` gave it.
    `aliases` are the other spellings and `@handles` that stand for it, most used first.
    `former_ids` still lead to it. A split gives it a new id (`ed-miliband~2`), and both parts the old one.
    """

    id: str
    name: str
    kind: str
    handle: str | None = None
    aliases: tuple[str, ...] = ()
    former_ids: tuple[str, ...] = ()
