"""A selection: the one description of some posts that every list, count, chart and export takes."""

from typing import Annotated

from msgspec import Meta, Struct

from storyline.messages.common import Text, TopicId

_Handles = Annotated[tuple[Text, ...], Meta(max_length=1000)]


class _Positional(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """The fields of a selection that Python callers may give by position."""

    text: Annotated[
        Text | None, Meta(description='Words, "quoted phrases", #hashtags, @handles and links, all required.')
    ] = None
    entities: Annotated[
        tuple[Text, ...], Meta(max_length=10, description='Names, @handles, ids or "phrases", all required.')
    ] = ()
    hop: Annotated[
        tuple[Text, Text] | None,
        Meta(description="Two entities: the posts that link them, or else those behind what they share."),
    ] = None
    since: Text | None = None
    until: Text | None = None
    topic: TopicId | None = None


class Selection(_Positional, frozen=True, kw_only=True):
    """The posts that meet all the given conditions. With none, it is every post.

    The period, `topic`, `focus`, `avoid` and `kinds` mean what they do in a story request.
    """

    meaning: Annotated[
        Text | None, Meta(description="English words, all required, each as itself or as a near synonym.")
    ] = None
    authors: Annotated[_Handles, Meta(description="Handles: the posts that any of them wrote.")] = ()
    reposters: Annotated[_Handles, Meta(description="Handles: the posts that any of them reposted.")] = ()
    copies_of: Annotated[Text | None, Meta(description="A post's id: it and its near-identical copies.")] = (
        None
    )
    focus: Annotated[Text | None, Meta(description="Seed words: only posts on their subject.")] = None
    evidence: Annotated[
        Text | None, Meta(description="One piece of the hop's evidence, as `kind` or `kind:value`; or `all`.")
    ] = None
    avoid: Annotated[tuple[Text, ...], Meta(max_length=100)] = ()
    kinds: Annotated[tuple[Text, ...], Meta(max_length=20)] = ()
