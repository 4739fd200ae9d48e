"""`storyline corrections` and `undo`, and the sending of any correction."""

import time
from typing import Annotated

import typer

from storyline.errors import StorylineError
from storyline.posts.records import Correction
from storyline.settings import Settings
from storyline.store.data_dir import DataDir
from storyline_services.cli.options import PIPELINE, PLACE, AsJson, Limit, checked, with_settings
from storyline_services.cli.publish import deliver

_PATIENCE_S = 60  # for a running service to answer from a snapshot that has the correction


@with_settings(*PLACE)
def corrections(
    settings: Settings,
    text: Annotated[str, typer.Argument(help="Part of a name, or a correction's id.")] = "",
    offset: Annotated[int, typer.Option(help="How many to pass over.")] = 0,
    limit: Limit = 20,
    as_json: AsJson = False,
) -> None:
    """List the merges, splits, rosters and other corrections, the latest first."""
    from storyline.exports.corrections import draw_corrections
    from storyline.messages.corrections import CorrectionQuery
    from storyline.queries.registry import Questions
    from storyline_services.cli.output import present, warn
    from storyline_services.client.discovery import connect

    query = checked(CorrectionQuery, text=text, offset=offset, limit=limit)
    found = connect(settings, warn).ask(Questions.corrections, query)
    present(found, draw_corrections(found), as_json=as_json)


@with_settings(*PLACE, *PIPELINE)
def undo(
    settings: Settings,
    ids: Annotated[list[str], typer.Argument(metavar="ID...", help="As `storyline corrections` lists them.")],
    unchecked: Annotated[bool, typer.Option("--unchecked", help="Don't look the ids up first.")] = False,
) -> None:
    """Take corrections back, as if they had never been made."""
    from storyline_services.client.corrections import new_correction

    known = not unchecked and has_own_snapshots(settings)
    undone = [_describe_undoable(settings, each) for each in ids] if known else ids
    send_correction(settings, new_correction("undo", ids), f"Undid {'; '.join(undone)}.")


def has_own_snapshots(settings: Settings) -> bool:
    """Tells whether the data folder can say what has been corrected. A client of brokers can't."""
    return not settings.brokers or DataDir(settings.data).newest() is not None


def send_correction(settings: Settings, correction: Correction, done: str) -> None:
    """Publishes a correction, waits until answers reflect it, and says `done` and how to undo it."""
    from storyline_services.cli.inputs import Inputs, Publish
    from storyline_services.cli.output import say
    from storyline_services.client.corrections import bundle_correction, check_accepted

    bundles = list(bundle_correction(correction))

    class OneCorrection(Inputs):
        def send_files(self, publish: Publish) -> bool:
            check_accepted(publish(bundles))
            return True

    deliver(settings, OneCorrection((), (), None, None))
    say(done if _await_snapshot(DataDir(settings.data)) else f"{done} It shows with the next snapshot.")
    if correction.action != "undo":
        say(f"`storyline undo {correction.id}` takes it back.", "dim")


def _describe_undoable(settings: Settings, correction_id: str) -> str:
    from storyline.exports.corrections import format_correction
    from storyline.messages.corrections import CorrectionQuery
    from storyline.queries.registry import Questions
    from storyline_services.cli.output import present, warn
    from storyline_services.client.discovery import connect

    query = checked(CorrectionQuery, text=correction_id, limit=1000)
    present(listed := connect(settings, warn).ask(Questions.corrections, query), [], as_json=False)
    found = next((each for each in listed.corrections if each.id == correction_id), None)
    if found is None:
        raise StorylineError(
            f"No correction has the id {correction_id!r}. `storyline corrections` lists them."
        )
    if found.state == "undone":
        raise StorylineError(f"{correction_id} is undone already.")
    return format_correction(found)


def _await_snapshot(folder: DataDir) -> bool:
    """Whether answers from this folder have everything that it has counted so far."""
    from storyline_services.client.http import HttpClient

    revision, deadline = folder.progress().revision, time.monotonic() + _PATIENCE_S
    while (running := folder.running()) and revision and time.monotonic() < deadline:
        if (built := folder.newest()) and built.revision >= revision:
            served = HttpClient(running.url, running.token).status().snapshot if running.url else built
            if served and served.id >= built.id:
                return True
        time.sleep(0.05)
    return bool(not running and (built := folder.newest()) and built.revision >= revision)


COMMANDS = (corrections, undo)
