"""`storyline coordination`."""

from typing import Annotated, Any

import typer

from storyline.settings import Settings
from storyline_services.cli.options import PLACE, AsJson, checked, with_settings
from storyline_services.cli.selection_flags import with_selection

_GROUPS_DRAWN, _ACTIONS_DRAWN = 5, 3


@with_settings(*PLACE)
@with_selection
def coordination(
    settings: Settings,
    fields: dict[str, Any],
    window: Annotated[
        int | None,
        typer.Option(help="Seconds between actions that are together.", show_default="60, 300 and 1800"),
    ] = None,
    min_accounts: Annotated[int, typer.Option(help="The smallest group to list.")] = 2,
    offset: Annotated[int, typer.Option(help="Groups to pass over.")] = 0,
    limit: Annotated[
        int | None, typer.Option(help="The most groups.", show_default="5; with --json, all")
    ] = None,
    actions: Annotated[
        int | None,
        typer.Option(help="The most joint actions for each group.", show_default="3; with --json, 10"),
    ] = None,
    export: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="Also write the graph of accounts to a .gexf or .graphml."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Find accounts that repeatedly post the same text or link, or repost the same post, at the same time."""
    from storyline.exports.coordination import draw_coordination
    from storyline.local.export_files import graph_format, write_export
    from storyline.messages.coordination import MOST_GROUPS, AccountGraphQuery, CoordinationQuery
    from storyline.queries.registry import Questions
    from storyline_services.cli.output import present, say, warn
    from storyline_services.client.discovery import connect

    if limit is None:
        limit = MOST_GROUPS if as_json else _GROUPS_DRAWN
    if actions is None and not as_json:
        actions = _ACTIONS_DRAWN
    paging = {"offset": offset, "limit": limit, "actions": actions}
    query = checked(CoordinationQuery, **fields, window=window, min_accounts=min_accounts, **paging)
    format, source = graph_format(export) if export else None, connect(settings, warn)
    found = source.ask(Questions.coordination, query)
    present(found, draw_coordination(found, offset=offset), as_json=as_json)
    if export:
        graph = source.account_graph(checked(AccountGraphQuery, **fields, window=window, format=format))
        present(graph, [], as_json=False)
        write_export(export, graph.chunks)
        say(f"Wrote {export}.")


COMMANDS = (coordination,)
