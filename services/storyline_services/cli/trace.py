"""`storyline trace`."""

from typing import Annotated, Any

import typer

from storyline.settings import Settings
from storyline_services.cli.options import PLACE, AsJson, checked, with_settings
from storyline_services.cli.selection_flags import PostExport, export_posts, with_selection

_AUTHORS_SHOWN, _HIGHLIGHTS_SHOWN = 10, 5


@with_settings(*PLACE)
@with_selection
def trace(
    settings: Settings,
    fields: dict[str, Any],
    by: Annotated[
        str | None,
        typer.Option(metavar="ATTRIBUTE", help="Group the authors by a roster's column, like party."),
    ] = None,
    limit: Annotated[
        int | None, typer.Option(help="How many authors to show.", show_default="10, or all with --json")
    ] = None,
    highlights: Annotated[
        int | None,
        typer.Option(
            help="How many bursts and groups of copies to show.", show_default="5, or 100 with --json"
        ),
    ] = None,
    bins: Annotated[
        int | None, typer.Option(help="The most bars in the timeline.", show_default="60")
    ] = None,
    export: PostExport = None,
    as_json: AsJson = False,
) -> None:
    """Show who posted something first, when it spread, which posts are copies, and who wrote them."""
    from storyline.exports.trace import draw_trace
    from storyline.messages.trace import MAX_AUTHORS, TraceQuery
    from storyline.queries.registry import Questions
    from storyline_services.cli.output import present, warn
    from storyline_services.client.discovery import connect

    if limit is None:
        limit = MAX_AUTHORS if as_json else _AUTHORS_SHOWN
    if highlights is None:
        highlights = 100 if as_json else _HIGHLIGHTS_SHOWN
    query = checked(TraceQuery, **fields, by=by, bins=bins, limit=limit, highlights=highlights)
    source = connect(settings, warn)
    found = source.ask(Questions.trace, query)
    present(found, draw_trace(found), as_json=as_json)
    export_posts(source, fields, export)


COMMANDS = (trace,)
