"""Results go to standard output; progress and warnings to standard error."""

import sys
from collections.abc import Iterable

import msgspec
import typer
from rich.console import Console, RenderableType
from rich.text import Text

from storyline.exports.phrases import format_entity
from storyline.messages.common import Outcome
from storyline.messages.stories import Reply
from storyline.messages.wording import plural, printable

_WIDEST = 110
_UNWRAPPED = 10_000  # so that grep finds a phrase

messages = Console(stderr=True, highlight=False, markup=False, emoji=False)


def show(lines: Iterable[RenderableType]) -> None:
    """Prints the lines of a result on standard output."""
    console = Console(highlight=False, markup=False, emoji=False)
    console.width = min(console.width, _WIDEST) if console.is_terminal else _UNWRAPPED
    for line in lines:
        console.print(line)


def say(message: str, style: str = "") -> None:
    """Prints a message about progress on standard error."""
    messages.print(Text(printable(message), style), soft_wrap=True)


def warn(message: str) -> None:
    """Prints a warning, in yellow, on standard error."""
    say(message, "yellow")


def print_json(value: object) -> None:
    """Prints a value as one line of JSON on standard output."""
    sys.stdout.buffer.write(msgspec.json.encode(value) + b"\n")
    sys.stdout.buffer.flush()


def present(outcome: Outcome, lines: Iterable[RenderableType], *, as_json: bool) -> None:
    """Prints an answer as text or JSON. For a refusal, prints the reason and exits with 1."""
    answered = outcome.status in ("ok", "no_story")
    if as_json:
        print_json(outcome)
    elif answered:
        for warning in [] if isinstance(outcome, Reply) else outcome.warnings:  # a reply draws its own
            warn(warning)
        show(lines)
    else:
        say(f"{outcome.message}{' Did you mean:' if outcome.suggestions else ''}")
        for entity in outcome.suggestions:
            messages.print(f"  {format_entity(entity)}, {plural(entity.posts, 'post')}")
    if not answered:
        raise typer.Exit(1)
