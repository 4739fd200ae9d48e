"""`storyline publish` and `storyline inspect`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from msgspec.structs import replace

from storyline.errors import StorylineError
from storyline.settings import Settings
from storyline.store.data_dir import DataDir
from storyline_services.cli.options import PIPELINE, PLACE, Columns, DateOrder, Encoding, with_settings
from storyline_services.cli.run import run_node

if TYPE_CHECKING:
    from storyline_services.cli.inputs import Inputs

Files = Annotated[
    list[str], typer.Argument(metavar="FILE...", help="Files, folders, or - for standard input.")
]


@with_settings(*PLACE, *PIPELINE)
def publish(
    settings: Settings,
    files: Files,
    column: Columns = None,
    date_order: DateOrder = None,
    encoding: Encoding = None,
) -> None:
    """Send files or a Jetstream (wss://) to the running system, or else store and build them."""
    from storyline_services.cli.inputs import Inputs

    deliver(settings, Inputs(files, column or (), date_order, encoding))


def deliver(settings: Settings, inputs: "Inputs") -> None:
    """Publishes inputs through the brokers, the folder's service, or a node started for them.

    Exits with 1 if an input can't be used.
    """
    from storyline.kafka.connection import open_cluster
    from storyline.processors.publish import Publisher
    from storyline_services.cli.inputs import Publish
    from storyline_services.client.discovery import running_service

    folder = DataDir(settings.data)
    running, progress = folder.running(), folder.progress()
    if running and progress.recipe and settings.remembering(progress.recipe).recipe != progress.recipe:
        raise StorylineError(
            "The running service has its own settings for building. Restart it to change them."
        )

    def send(to: Publish) -> None:
        succeeded = inputs.send_files(to)
        if inputs.streams:
            inputs.follow_stream(to, folder)
        if not succeeded:
            raise typer.Exit(1)

    def tick() -> None:
        if counted_here and not folder.running():
            raise StorylineError(
                "The service stopped. What was sent is on Kafka, and is counted when it is back."
            )

    if settings.brokers:
        with open_cluster(settings, ["publish"]) as cluster:
            if cluster.embedded:
                raise StorylineError(
                    "That is an embedded broker, which drops bulk input. Give --data in place of --brokers."
                )
            counted_here = running is not None and running.counting == cluster.log_id
            send(Publisher(cluster, folder if counted_here else None, tick).publish)
    elif service := running_service(folder):
        send(service.publish)
    else:
        run_node(settings, inputs, until_idle=not inputs.streams)


@with_settings("recogniser", "names_file")
def inspect(
    settings: Settings,
    files: Files,
    column: Columns = None,
    date_order: DateOrder = None,
    encoding: Encoding = None,
) -> None:
    """Print each post as read, with its names, as JSON Lines. Stores nothing."""
    from storyline.kafka.bundles import make_bundles
    from storyline.ner.post_names import find_names
    from storyline.posts.formats.native import encode_record
    from storyline.posts.parse import parse_record
    from storyline.posts.records import Notice, Post, Rejection
    from storyline.resources.recognisers import load_recogniser
    from storyline.sources.files import ReadReport, read_file
    from storyline_services.cli.inputs import Inputs, show_report, shown
    from storyline_services.cli.output import warn

    inputs = Inputs(files, column or (), date_order, encoding)
    if inputs.streams:
        raise StorylineError("`inspect` reads files. `storyline publish` follows a stream.")
    recogniser = load_recogniser(settings.recogniser, settings.names_file)

    def print_file(path: Path) -> None:
        report = ReadReport()
        for bundle in make_bundles(shown(path), read_file(path, options=inputs.options, report=report)):
            messages = zip(bundle.lines, bundle.records, strict=True)
            records = [(line, each) for line, raw in messages for each in parse_record(raw)]
            names = iter(find_names(recogniser, [each for _, each in records if isinstance(each, Post)]))
            for line, record in records:
                if isinstance(record, Post):
                    record = replace(record, names=tuple(name.text for name in next(names)), profiles=())
                if isinstance(record, Rejection):
                    warn(f"{bundle.origin}:{line}: {record.reason}")
                elif record == Notice("unreadable_value"):
                    report.notes["others"] += 1
                elif not isinstance(record, Notice):
                    sys.stdout.buffer.write(encode_record(record) + b"\n")
        sys.stdout.buffer.flush()
        show_report(shown(path), report)

    raise typer.Exit(0 if inputs.use_files(print_file) else 1)


COMMANDS = (publish, inspect)
