"""Commands that show what is stored."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any

import msgspec
import typer

from storyline.settings import Settings
from storyline.store.data_dir import DataDir
from storyline_services.cli.options import PLACE, AsJson, Limit, checked, with_settings
from storyline_services.cli.selection_flags import PostExport, export_posts, with_selection

if TYPE_CHECKING:
    from rich.console import RenderableType


@with_settings(*PLACE)
def entities(
    settings: Settings,
    text: Annotated[str, typer.Argument(help="Part of a name, alias or handle.")] = "",
    limit: Limit = 20,
    as_json: AsJson = False,
) -> None:
    """Find entities, most mentioned first."""
    from storyline.exports.phrases import format_attributes, format_entity
    from storyline.messages.queries import EntityQuery
    from storyline.messages.wording import format_namesake_warning, printable
    from storyline.queries.registry import Questions
    from storyline_services.cli.output import present, warn
    from storyline_services.client.discovery import connect

    found = connect(settings, warn).ask(Questions.entities, checked(EntityQuery, text=text, limit=limit))
    lines = [
        f"{entity.posts:>9,}  {entity.kind:<12}  {format_entity(entity)}"
        + (f"  [{format_attributes(entity)}]" if entity.attributes else "")
        + (f"  (also {printable(', '.join(entity.aliases[:3]))})" if entity.aliases else "")
        + (f"\n{'':25}{format_namesake_warning(entity)} See `storyline senses`." if entity.hints else "")
        for entity in found.entities
    ]
    present(
        found,
        [f"{'posts':>9}  {'kind':<12}  name", *lines] if lines else ["No entity matches."],
        as_json=as_json,
    )


@with_settings(*PLACE)
@with_selection
def posts(
    settings: Settings,
    fields: dict[str, Any],
    offset: Annotated[int, typer.Option(help="How many to pass over.")] = 0,
    limit: Limit = 20,
    export: PostExport = None,
    as_json: AsJson = False,
) -> None:
    """Search the posts, newest first."""
    from storyline.exports.terminal import draw_quote
    from storyline.messages.queries import PostQuery
    from storyline.messages.wording import plural
    from storyline.queries.registry import Questions
    from storyline_services.cli.output import present, warn
    from storyline_services.client.discovery import connect

    query = checked(PostQuery, **fields, offset=offset, limit=limit)
    source = connect(settings, warn)
    page = source.ask(Questions.posts, query)
    shown = (
        f"; {offset + 1:,} to {offset + len(page.posts):,} follow" if 0 < len(page.posts) < page.count else ""
    )
    quotes = [line for quote in page.posts for line in draw_quote(quote, [], indent=2)]
    present(page, [f"{plural(page.count, 'post')}{shown}.", *quotes], as_json=as_json)
    export_posts(source, fields, export)


@with_settings(*PLACE)
def clusters(
    settings: Settings,
    entity: Annotated[str, typer.Argument(help="A name, @handle or id.")],
    layers: Annotated[int, typer.Option(help="The hierarchy's K.")] = 20,
    limit: Limit = 10,
    as_json: AsJson = False,
) -> None:
    """Show an entity's nearest neighbours, and its cluster in each layer of the hierarchy."""
    from storyline.exports.phrases import format_entity
    from storyline.messages.queries import ClusterQuery
    from storyline.messages.wording import printable
    from storyline.queries.registry import Questions
    from storyline_services.cli.output import present, warn
    from storyline_services.client.discovery import connect

    found = connect(settings, warn).ask(
        Questions.clusters, checked(ClusterQuery, entity=entity, layers=layers, limit=limit)
    )

    def lines() -> Iterator["RenderableType"]:
        yield "strength  nearest neighbours"
        yield from (f"{each.strength:>8.3f}  {format_entity(each.entity)}" for each in found.neighbours)
        yield "\nlayer  strength  entities  most mentioned"
        for each in found.clusters:
            members = printable(", ".join(member.name for member in each.members[:4]))
            yield f"{each.layer:>5}  {each.strength:>8.3f}  {each.size:>8,}  {members}"

    present(found, lines(), as_json=as_json)


@with_settings(*PLACE)
def expand(
    settings: Settings,
    seeds: Annotated[str, typer.Argument(help="Words that posts must all have. Commas part alternatives.")],
    limit: Limit = 20,
    as_json: AsJson = False,
) -> None:
    """Grow seed words into the weighted terms of their subject."""
    from storyline.messages.queries import SeedQuery
    from storyline.messages.wording import plural, printable
    from storyline.queries.registry import Questions
    from storyline_services.cli.output import present, warn
    from storyline_services.client.discovery import connect

    found = connect(settings, warn).ask(Questions.expansion, checked(SeedQuery, seeds=seeds, limit=limit))
    summary = f"{plural(found.matching, 'post')} with the seed, {found.related:,} on its subject."
    terms = [f"{term.weight:>6.1f}  {term.posts:>7,}  {printable(term.text)}" for term in found.terms]
    present(found, [summary, "\nweight    posts  term", *terms], as_json=as_json)


@with_settings(*PLACE)
def status(settings: Settings, as_json: AsJson = False) -> None:
    """Show what became of the input, what the posts cover, and the newest snapshot."""
    from storyline.messages.wording import printable
    from storyline_services.cli.output import print_json, show
    from storyline_services.client.discovery import running_service
    from storyline_services.node.status import read_status

    folder = DataDir(settings.data)
    found = service.status() if (service := running_service(folder)) else read_status(folder)
    if as_json:
        print_json(found)
        return
    snapshot = found.snapshot
    built = (
        snapshot
        and f"{snapshot.id}, of {snapshot.posts:,} posts, built {snapshot.built:%Y-%m-%d %H:%M:%S} UTC"
    )
    show(
        [
            f"posts     {', '.join(each.label for each in found.tallies)}",
            *(f"{'':12}{each.label}: {each.text}" for each in found.tallies),
            *(f"{each.label:<10}{printable(each.text)}" for each in found.overview),
            f"entities  {found.entities:,}",
            f"snapshot  {built or 'none'}{'' if found.current else '; newer posts are not in it yet'}",
            f"digest    {found.digest}",
            f"service   {found.url or 'not running'}",
        ]
    )


@with_settings(*PLACE)
def rejected(settings: Settings, as_json: AsJson = False) -> None:
    """List the records that could not be used, with file, line and reason."""
    from storyline.messages.wording import printable
    from storyline_services.cli.output import print_json, say

    path = DataDir(settings.data).rejected
    if not path.exists() or not path.stat().st_size:
        say("No record was rejected.")
        return
    with path.open("rb") as listing:
        for row in (msgspec.json.decode(line) for line in listing if line.endswith(b"\n")):
            if as_json:
                print_json(row)
            else:
                print(printable(f"{row['origin']}:{row['line']}: {row['reason']}: {row['record'][:80]}"))


COMMANDS = (entities, posts, clusters, expand, status, rejected)
