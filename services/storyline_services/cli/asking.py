"""`storyline tell`."""

from typing import Annotated

import typer

from storyline.errors import StorylineError
from storyline.settings import Settings
from storyline_services.cli.options import PLACE, AsJson, Since, Until, checked, with_settings

Several = list[str] | None


@with_settings(*PLACE)
def tell(
    settings: Settings,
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
    kinds: Annotated[Several, typer.Option(help="The kinds of evidence to use, like tweet,link.")] = None,
    since: Since = None,
    until: Until = None,
    focus: Annotated[str | None, typer.Option(help="Use only posts on the subject of these words.")] = None,
    layers: Annotated[int | None, typer.Option(help="The epsilon route's K.", show_default="50")] = None,
    tau: Annotated[
        int | None, typer.Option(help="The epsilon route's hops in a cluster.", show_default="5")
    ] = None,
    request_id: Annotated[str | None, typer.Option("--id", help="Comes back in the reply.")] = None,
    batch: Annotated[
        typer.FileBinaryRead | None, typer.Option(help="Answer JSON Lines of requests; - is stdin.")
    ] = None,
    unfold: Annotated[
        bool, typer.Option("--unfold", help="Show the evidence of chains that chance explains.")
    ] = False,
    export: Annotated[
        Several,
        typer.Option(metavar="FILE", help="Also write a .html, .svg, .json or .csv file. Repeatable."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Tell how two people or organisations are connected."""
    from storyline.asking.saving import save_story, story_format
    from storyline.stories.drawing import draw_reply
    from storyline.stories.messages import Request, read_request
    from storyline_services.cli.output import present, print_json, say, warn
    from storyline_services.connect import storyteller

    if (start is None) == (batch is None):
        raise StorylineError("Give one or two names, or --batch FILE.")
    request = checked(
        Request,
        **{"from": "-" if start is None else start},
        to=to,
        id=request_id,
        route=route,
        max_hops=max_hops,
        alternatives=alternatives,
        indirect=indirect,
        avoid=avoid,
        via=via,
        kinds=[kind.strip() for given in kinds or () for kind in given.split(",")],
        since=since,
        until=until,
        focus=focus,
        layers=layers,
        tau=tau,
    )
    for path in export or ():
        story_format(path)
    if batch is not None:
        if export or request != Request(request.start):
            raise StorylineError("With --batch, each line has its own fields: leave out the other flags.")
        with storyteller(settings, warn) as ask:
            for line in filter(bytes.strip, batch):
                read = read_request(line.removeprefix(b"\xef\xbb\xbf"))
                print_json(ask(read) if isinstance(read, Request) else read)
        return
    with storyteller(settings, warn) as ask:
        reply = ask(request)
    present(reply, draw_reply(reply, unfold=unfold or route != "auto" or bool(via)), as_json=as_json)
    for path in export or ():
        save_story(reply, path)
        say(f"Wrote {path}.")


COMMANDS = (tell,)
