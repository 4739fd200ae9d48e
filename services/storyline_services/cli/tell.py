"""`storyline tell`."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from storyline.errors import StorylineError
from storyline.settings import Settings
from storyline.store.data_dir import DataDir
from storyline_services.cli.options import PLACE, AsJson, checked, with_settings
from storyline_services.cli.request_flags import Several, with_request

if TYPE_CHECKING:
    from storyline.local.export_files import Source
    from storyline.messages.stories import Reply


@with_settings(*PLACE)
@with_request
def tell(
    settings: Settings,
    fields: dict[str, Any],
    batch: Annotated[
        typer.FileBinaryRead | None, typer.Option(help="Answer JSON Lines of requests; - is stdin.")
    ] = None,
    unfold: Annotated[
        bool, typer.Option("--unfold", help="Show every chain, even those that chance explains.")
    ] = False,
    export: Annotated[
        Several,
        typer.Option(
            metavar="FILE",
            help="Also write a .html, .svg or .json file, or every post to .csv, .jsonl or .parquet.",
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Tell how two people or organisations are connected."""
    from storyline.exports.terminal import draw_reply
    from storyline.local.export_files import save_story, story_format
    from storyline.messages.stories import Request, read_request
    from storyline_services.cli.output import present, print_json, say, warn
    from storyline_services.client.discovery import story_client

    if (fields["from"] is None) == (batch is None):
        raise StorylineError("Give one or two names, or --batch FILE.")
    request = checked(Request, **fields | ({"from": "-"} if batch else {}))
    for path in export or ():
        story_format(path)
    if batch is not None:
        if export or request != Request(request.start):
            raise StorylineError("With --batch, each line has its own fields: leave out the other flags.")
        with story_client(settings, warn) as ask:
            for line in filter(bytes.strip, batch):
                read = read_request(line.removeprefix(b"\xef\xbb\xbf"))
                print_json(ask(read) if isinstance(read, Request) else read)
        return
    with story_client(settings, warn) as ask:
        reply = ask(request)
    present(reply, draw_reply(reply, request, unfold=unfold), as_json=as_json)
    for path in export or ():
        save_story(reply, request, _same_posts(settings, reply), path)
        say(f"Wrote {path}.")


def _same_posts(settings: Settings, reply: "Reply") -> "Source | None":
    """Returns the data folder's service or snapshot, unless the reply came over Kafka from another's."""
    from storyline_services.cli.output import warn
    from storyline_services.client.discovery import connect

    newest = DataDir(settings.data).newest()
    if settings.brokers and not (newest and reply.snapshot and newest.built == reply.snapshot.built):
        warn(f"The reply is not from {settings.data}, so the file has only the posts that it quotes.")
        return None
    return connect(settings, lambda _: None)


COMMANDS = (tell,)
