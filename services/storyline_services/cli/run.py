"""`storyline run` and `storyline demo`."""

import logging
from contextlib import suppress
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated

import typer

from storyline.errors import StorylineError
from storyline.settings import Settings
from storyline_services.cli.options import PIPELINE, PLACE, Columns, DateOrder, Encoding, with_settings

if TYPE_CHECKING:
    from storyline_services.cli.inputs import Inputs
    from storyline_services.node.node import Node

UntilIdle = Annotated[bool, typer.Option("--until-idle", help="Exit once everything is in a snapshot.")]


@with_settings(
    *PLACE, *PIPELINE, "roles", "host", "token", "port", "build_interval", "view_memory_mb", "log_format"
)
def run(
    settings: Settings,
    files: Annotated[list[str] | None, typer.Argument(metavar="[FILE...]", help="To publish first.")] = None,
    until_idle: UntilIdle = False,
    column: Columns = None,
    date_order: DateOrder = None,
    encoding: Encoding = None,
) -> None:
    """Run the roles: extract, count, build and serve."""
    from storyline.logs import start_logs
    from storyline_services.cli.inputs import Inputs

    start_logs("node", settings.log_format)
    try:
        run_node(settings, Inputs(files or (), column or (), date_order, encoding), until_idle=until_idle)
    except StorylineError as error:
        if settings.log_format == "text":
            raise
        logging.getLogger("storyline.node").error("%s", error)
        raise typer.Exit(1) from None


@with_settings("port")
def demo(
    settings: Settings,
    until_idle: UntilIdle = False,
    data: Annotated[str | None, typer.Option(help="Keep the demo's posts here.")] = None,
    brokers: Annotated[str | None, typer.Option(help="Put the demo's posts on this Kafka's topics.")] = None,
) -> None:
    """Run everything on a fictional sample, print a story, and keep serving."""
    from storyline.exports.terminal import draw_reply
    from storyline.kafka.bundles import make_bundles
    from storyline.messages.stories import Request
    from storyline.processors.publish import Publisher
    from storyline.sources.sample import END, START, sample_posts
    from storyline_services.cli.output import say, show, warn
    from storyline_services.cli.progress import progress_bar
    from storyline_services.client.discovery import connect
    from storyline_services.client.http import HttpClient
    from storyline_services.node.node import running_node

    with TemporaryDirectory(prefix="storyline-demo-") as scratch:
        # Not from variables or storyline.toml, which would mix fiction into the user's own posts.
        settings = Settings(data=data or scratch, brokers=brokers, port=settings.port, extractors=1)
        with running_node(settings, until_idle=until_idle) as node:
            say("Publishing fictional posts. A first run also compiles, which takes up to a minute.")
            with progress_bar("Finding names and counting"):
                Publisher(node.cluster, node.folder, node.check).publish(
                    make_bundles("sample", enumerate(sample_posts(), 1))
                )
            _settle(node)
            client = connect(settings, warn)
            with progress_bar("Opening the snapshot"):
                node.wait(lambda: not isinstance(client, HttpClient) or client.status().current)
                reply = client.tell(Request(START, END))
            show([f'\n$ storyline tell "{START}" "{END}"\n', *draw_reply(reply), ""])
            if not until_idle:
                say(f"Kafka is on {node.cluster.brokers}. For commands, add: --data {settings.data}")
                _serve(node)


def run_node(settings: Settings, inputs: "Inputs", *, until_idle: bool) -> None:
    """Starts a node, publishes the inputs, and then serves or, with `until_idle`, builds and stops."""
    from storyline.processors.build_mode import BuildMode
    from storyline.processors.publish import Publisher
    from storyline_services.cli.output import warn
    from storyline_services.node.node import running_node

    if until_idle and inputs.streams:
        raise StorylineError("A stream never ends, so it can't be run --until-idle.")
    with running_node(settings, until_idle=until_idle) as node:
        newest = node.folder.newest()
        for name, before in newest.recipe.items() if newest and "build" in node.roles else ():
            if (now := node.settings.recipe.get(name)) != before:
                warn(f"Rebuilding with {name} = {now!r}, where the last snapshot had {before!r}.")
        node.set_build_mode(BuildMode.HOLD if until_idle else BuildMode.USUAL)
        publisher = Publisher(node.cluster, node.folder if "count" in node.roles else None, node.check)
        succeeded = inputs.send_files(publisher.publish)
        if until_idle:
            _settle(node)
        elif inputs.streams:
            inputs.follow_stream(publisher.publish, node.folder, node.check)
        else:
            _serve(node)
    if until_idle and not succeeded:
        raise typer.Exit(1)


def _settle(node: "Node") -> None:
    from storyline_services.cli.output import say
    from storyline_services.cli.progress import progress_bar

    with progress_bar("Building the graph"):
        node.await_counted()
        node.await_built()
    if node.settings.fetch:
        with progress_bar("Reading linked pages"):
            node.await_fetched()
            node.await_built()
    built = node.folder.newest()
    say(
        f"Snapshot {built.id} has {built.posts:,} posts and {built.entities:,} entities."
        if built
        else "There are no posts."
    )


def _serve(node: "Node") -> None:
    from storyline_services.cli.output import say

    with suppress(KeyboardInterrupt):
        running = f"Running {', '.join(node.roles)}{f' on {node.url}' if node.url else ''}."
        if node.settings.log_format == "json":
            logging.getLogger("storyline.node").info(running)
        else:
            say(f"{running} Ctrl-C stops it.")
        node.wait(lambda: False)


COMMANDS = (demo, run)
