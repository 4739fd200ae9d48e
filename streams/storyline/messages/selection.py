"""A selection: the one description of some posts that every list, count, chart and export takes."""

from typing import Annotated

from msgspec import Meta, Struct

from storyline.messages.common import Text, TopicId


class _Positional(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """The fields of a selection that Python callers may give by position."""

    text: Text | None = None
    entities: Annotated[tuple[Text, ...], Meta(max_length=10)] = ()
    hop: tuple[Text, Text] | None = None
    since: Text | None = None
    until: Text | None = None
    topic: TopicId | None = None


class Selection(_Positional, frozen=True, kw_only=True):
    """The posts that meet all the given conditions. With none, it is every post.

    `text` has words, "quoted phrases", #hashtags, @handles and links, all required. `entities` are names,
    handles, ids or quoted phrases, all required. `authors` are handles, any of which will do. `hop` is the
    posts that link two entities directly or, if none does, those behind what the two have in common.
    `evidence` picks one piece of that hop instead: a kind, `kind:value`, or `all`. The period, `topic`,
    `focus`, `avoid` and `kinds` mean what they do in a story request.
    """

    authors: Annotated[tuple[Text, ...], Meta(max_length=1000)] = ()
    focus: Text | None = None
    evidence: Text | None = None
    avoid: Annotated[tuple[Text, ...], Meta(max_length=100)] = ()
    kinds: Annotated[tuple[Text, ...], Meta(max_length=20)] = ()
