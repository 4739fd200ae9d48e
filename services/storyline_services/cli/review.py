"""`storyline review` and `storyline roster`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from storyline.settings import Settings
from storyline_services.cli.corrections import send_correction
from storyline_services.cli.options import (
    PIPELINE,
    PLACE,
    AsJson,
    Encoding,
    Limit,
    checked,
    with_settings,
)

_SHARED_SHOWN = 10


@with_settings(*PLACE)
def review(
    settings: Settings,
    entity: Annotated[
        str | None, typer.Argument(metavar="[NAME]", help="Only what bears on this one.")
    ] = None,
    kind: Annotated[str | None, typer.Option(help="Only one kind: merge, twin or split.")] = None,
    offset: Annotated[int, typer.Option(help="How many to pass over.")] = 0,
    limit: Limit = 10,
    as_json: AsJson = False,
) -> None:
    """List the doubtful merges, twins and namesakes, each with the commands that settle it."""
    from msgspec.structs import replace

    from storyline.exports.corrections import draw_review
    from storyline.messages.corrections import ReviewQuery
    from storyline.queries.registry import Questions
    from storyline_services.cli.output import present, warn
    from storyline_services.client.discovery import connect

    query = checked(ReviewQuery, entity=entity, kind=kind, offset=offset, limit=limit)
    found = connect(settings, warn).ask(Questions.review, query)
    place = "" if settings.data == Settings().data else f" --data={shlex.quote(settings.data)}"
    items = [replace(each, command=each.command + place, keep=each.keep + place) for each in found.items]
    found = replace(found, items=items)
    present(found, draw_review(found, offset=offset), as_json=as_json)


@with_settings(*PLACE, *PIPELINE)
def roster(
    settings: Settings,
    file: Annotated[Path, typer.Argument(help="A table with a row for each person or organisation.")],
    name: Annotated[
        str | None, typer.Option(help="It replaces the roster of this name.", show_default="the file's")
    ] = None,
    column: Annotated[
        list[str] | None, typer.Option(help="The column for a field, like handle=Twitter. Repeatable.")
    ] = None,
    encoding: Encoding = None,
) -> None:
    """Settle who is who from a table of names, aliases and handles. Its other columns become attributes."""
    from storyline.entities.rosters import shared_labels
    from storyline.messages.wording import join_names, plural
    from storyline.sources.rosters import read_roster
    from storyline_services.cli.inputs import Inputs, shown
    from storyline_services.cli.output import say, warn
    from storyline_services.client.corrections import new_correction

    options = Inputs([str(file)], column or (), None, encoding, roster=True).options
    rows, name = read_roster(file, options), name or shown(file).rpartition("/")[2].partition(".")[0]
    attributes = list(dict.fromkeys(key for row in rows for key, _ in row.attributes))
    say(f"{shown(file)}: {options.report.describe()}; attributes: {', '.join(attributes) or 'none'}")
    if shared := list(shared_labels(rows).values()):
        more = [f"{len(shared) - _SHARED_SHOWN:,} more"] * (len(shared) > _SHARED_SHOWN)
        warn(
            f"Several rows have {join_names(shared[:_SHARED_SHOWN] + more)}, which settles none of them. "
            "If they are one, give them one row."
        )
    sent = new_correction("roster", [name], rows=rows)
    send_correction(settings, sent, f"The roster {name} has {plural(len(rows), 'row')}.")


COMMANDS = (review, roster)
