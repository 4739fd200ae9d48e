"""A flag for each field of a selection of posts."""

from typing import Annotated, Any

import typer

from storyline_services.cli.options import Since, Until, with_flags
from storyline_services.cli.request_flags import Focus, Kinds, Several, TopicId, split_kinds


def _fields(
    text: Annotated[
        str | None,
        typer.Argument(help='Words, "quoted phrases", #hashtags, @handles and links, all required.'),
    ] = None,
    entity: Annotated[
        Several, typer.Option(help="An entity or '\"quoted phrase\"' that the posts hold. Repeatable.")
    ] = None,
    author: Annotated[
        Several, typer.Option(help="Only the posts of this account. Repeat it for more.")
    ] = None,
    reposter: Annotated[Several, typer.Option(help="Only what this account reposted. Repeatable.")] = None,
    hop: Annotated[
        tuple[str, str] | None,
        typer.Option(help="The posts that link two entities, or else those behind what they have in common."),
    ] = None,
    evidence: Annotated[
        str | None, typer.Option(help="One piece of --hop, like tweet or hashtag:budget; or all.")
    ] = None,
    since: Since = None,
    until: Until = None,
    topic: TopicId = None,
    focus: Focus = None,
    avoid: Annotated[Several, typer.Option(help="A post's id to do without. Repeatable.")] = None,
    kinds: Kinds = None,
) -> dict[str, Any]:
    fields = dict(locals())
    for flag, field in (("entity", "entities"), ("author", "authors"), ("reposter", "reposters")):
        fields[field] = fields.pop(flag)
    return fields | {"kinds": split_kinds(kinds)}


# Passes a command `fields`, as a `Selection` names them. One that was not given is None.
with_selection = with_flags(_fields)
