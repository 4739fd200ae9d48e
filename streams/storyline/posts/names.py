"""A name or handle as one post writes it, with its role in that post."""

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
