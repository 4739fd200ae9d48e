"""`storyline watch`, `watches` and `unwatch`."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from storyline.errors import StorylineError
from storyline.settings import Settings
from storyline.store.data_dir import DataDir, read_json
from storyline_services.cli.options import PLACE, AsJson, checked, with_settings
from storyline_services.cli.request_flags import with_request

if TYPE_CHECKING:
    from storyline_services.client.http import HttpClient


@with_settings(*PLACE)
@with_request
def watch(settings: Settings, fields: dict[str, Any]) -> None:
    """Have it announced on story-updates when two names become notably connected."""
    from storyline.messages.stories import Request
    from storyline_services.cli.output import present, say

    if fields["from"] is None:
        raise StorylineError("Give one or two names.")
    added = _service(settings).watch(checked(Request, **fields))
    present(added, [], as_json=False)
    say(f"The story is watched, under the id {added.watches[0].id}.")


@with_settings(*PLACE)
def watches(settings: Settings, as_json: AsJson = False) -> None:
    """List the watches, each with the chain that was last announced."""
    from storyline.messages.watches import Watch, Watches, name_chain
    from storyline.messages.wording import printable
    from storyline.snapshot.entity_index import EntityIndex
    from storyline.store.snapshots import load_snapshot
    from storyline_services.cli.output import present

    folder = DataDir(settings.data)
    known = read_json(folder.watches, dict[str, Watch]) or {}
    if known and (built := folder.newest()):
        find = EntityIndex(load_snapshot(folder, built).listing).find_by_id_hash
        known = {name: name_chain(each, find) for name, each in known.items()}
    lines = [
        printable(
            f"{each.id}  {asked.start} to {asked.to or 'anyone'}: {' → '.join(each.names) or 'not notable'}"
        )
        for each in known.values()
        if (asked := each.request)
    ]
    listed = Watches(watches=tuple(each for each in known.values() if each.request))
    present(listed, lines or ["Nothing is watched."], as_json=as_json)


@with_settings(*PLACE)
def unwatch(settings: Settings, name: Annotated[str, typer.Argument(metavar="ID")]) -> None:
    """Remove a watch."""
    from storyline_services.cli.output import present, say

    present(_service(settings).unwatch(name), [], as_json=False)
    say(f"Removed the watch {name}.")


def _service(settings: Settings) -> "HttpClient":
    from storyline_services.client.discovery import running_service

    if service := running_service(DataDir(settings.data)):
        return service
    raise StorylineError(f"Watches need a running node, and none serves {settings.data}.")


COMMANDS = (watch, watches, unwatch)
