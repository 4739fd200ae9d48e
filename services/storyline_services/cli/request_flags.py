"""A flag for each field of a story request."""

from typing import Annotated, Any

import typer

from storyline_services.cli.options import Since, Until, with_flags

Several = list[str] | None
TopicId = Annotated[
    int | None, typer.Option(help="Use only the posts of this topic; `topics` lists the ids.")
]
Focus = Annotated[str | None, typer.Option(help="Use only posts on the subject of these words.")]
Kinds = Annotated[Several, typer.Option(help="The kinds of evidence to use, like tweet,link.")]


def split_kinds(kinds: Several) -> list[str]:
    """Returns the kinds of evidence in some `--kinds` flags, each of which may list several."""
    return [kind.strip() for given in kinds or () for kind in given.split(",")]


def _fields(
    start: Annotated[
        str | None, typer.Argument(metavar="FROM", help="A name, @handle, id or '\"quoted phrase\"'.")
    ] = None,
    to: Annotated[
        str | None, typer.Argument(help="Leave it out for the best stories leading out of FROM.")
    ] = None,
    route: Annotated[str, typer.Option(help="auto, coherent, strongest or epsilon.")] = "auto",
    max_hops: Annotated[int | None, typer.Option(help="The longest chain allowed.")] = None,
    alternatives: Annotated[int | None, typer.Option(help="How many different stories to give.")] = None,
    indirect: Annotated[bool, typer.Option("--indirect", help="Forbid a story of one hop.")] = False,
    avoid: Annotated[
        Several, typer.Option(help="An entity or a post's id to do without. Repeatable.")
    ] = None,
    via: Annotated[Several, typer.Option(help="An entity to pass through. Repeatable.")] = None,
    kinds: Kinds = None,
    since: Since = None,
    until: Until = None,
    focus: Focus = None,
    topic: TopicId = None,
    layers: Annotated[int | None, typer.Option(help="The epsilon route's K.", show_default="50")] = None,
    tau: Annotated[
        int | None, typer.Option(help="The epsilon route's hops in a cluster.", show_default="5")
    ] = None,
    request_id: Annotated[str | None, typer.Option("--id", help="Comes back in the reply.")] = None,
) -> dict[str, Any]:
    fields = dict(locals())
    fields["from"], fields["id"] = fields.pop("start"), fields.pop("request_id")
    return fields | {"kinds": split_kinds(kinds)}


# Passes a command `fields`, as a request's JSON names them. One that was not given is None.
with_request = with_flags(_fields)
