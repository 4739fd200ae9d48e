"""A flag for each field of a selection of posts."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from storyline_services.cli.options import Since, Until, checked, with_flags
from storyline_services.cli.request_flags import Focus, Kinds, Several, TopicId, split_kinds

if TYPE_CHECKING:
    from storyline.local.export_files import Source


def _check_suffixes(paths: Several) -> Several:
    for path in paths or ():
        from storyline.local.export_files import posts_format

        posts_format(path)
    return paths


PostExport = Annotated[
    Several,
    typer.Option(
        metavar="FILE",
        help="Also write every post to a .csv, .jsonl or .parquet file. Repeatable.",
        callback=_check_suffixes,
    ),
]


def export_posts(source: "Source", fields: dict[str, Any], paths: Several) -> None:
    """Writes every post of the selection in some flags to each of the files."""
    from storyline.local.export_files import save_posts
    from storyline.messages.selection import Selection
    from storyline_services.cli.output import say

    for path in paths or ():
        save_posts(source, checked(Selection, **fields), path)
        say(f"Wrote {path}.")


def _fields(
    text: Annotated[
        str | None,
        typer.Argument(help='Words, "quoted phrases", #hashtags, @handles and links, all required.'),
    ] = None,
    meaning: Annotated[
        str | None, typer.Option(help="English words, all required, each as itself or as a near synonym.")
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
    copies_of: Annotated[
        str | None, typer.Option(metavar="ID", help="Only this post and its near-identical copies.")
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
