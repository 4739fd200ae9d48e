"""`storyline export`."""

from typing import Annotated

import typer

from storyline.errors import StorylineError
from storyline.settings import Settings
from storyline_services.cli.options import checked, with_settings


@with_settings("data")
def export(
    settings: Settings,
    path: Annotated[str, typer.Argument(metavar="FILE", help="Ends in .gexf or .graphml.")],
    around: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only the neighbourhood of this entity.")
    ] = None,
    hops: Annotated[int | None, typer.Option(help="How far --around reaches.", show_default="1")] = None,
    limit: Annotated[
        int | None, typer.Option(help="The most entities to write: the nearest, or the most mentioned.")
    ] = None,
) -> None:
    """Write the graph for Gephi or NetworkX. For a story, see tell --export."""
    from storyline.local.export_files import graph_format, write_export
    from storyline.messages.queries import GraphQuery
    from storyline_services.cli.output import present, say, warn
    from storyline_services.client.discovery import connect

    if hops is not None and around is None:
        raise StorylineError("--hops needs --around NAME.")
    query = checked(GraphQuery, entity=around, hops=hops, limit=limit, format=graph_format(path))
    graph = connect(settings, warn).graph(query)
    present(graph, [], as_json=False)
    write_export(path, graph.chunks)
    say(f"Wrote {path}.")


COMMANDS = (export,)
