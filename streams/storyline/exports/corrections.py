"""Corrections, and those that a review proposes, as text for a terminal."""

from collections.abc import Iterator
from typing import NamedTuple

from rich.console import RenderableType
from rich.segment import Segment
from rich.text import Text

from storyline.exports.phrases import format_entity, truncate
from storyline.exports.terminal import draw_quote
from storyline.messages.corrections import CorrectionInfo, CorrectionList, Review, ReviewItem, ReviewSide
from storyline.messages.wording import format_minute, join_names, plural, printable

_LONGEST = 200  # characters of a correction's names


def format_correction(correction: CorrectionInfo) -> str:
    """Returns what a correction does, such as "split Lab from Labour"."""
    names = list(correction.names)
    if correction.action == "roster":
        what = f"{names[0]}, {plural(correction.rows, 'row')}"
    elif correction.examples:
        what = f"{names[0]} by {plural(correction.examples, 'example')}"
    else:
        what = " from ".join(names[:2]) if correction.action == "split" else join_names(names)
    return f"{correction.action} {truncate(printable(what), _LONGEST)}"


def draw_corrections(found: CorrectionList) -> Iterator[str]:
    """Yields the lines of a table of corrections."""
    if not found.corrections:
        yield "No corrections."
        return
    yield f"{'id':<10}  {'sent (UTC)':<17}  {'state':<10}  correction"
    for each in found.corrections:
        sent = format_minute(each.time) if each.time else ""
        yield f"{each.id:<10}  {sent:>17}  {each.state:<10}  {format_correction(each)}"
    if found.count > len(found.corrections):
        yield f"\n{len(found.corrections):,} of {found.count:,}. --limit and --offset show the others."


def draw_review(found: Review, *, offset: int = 0) -> Iterator[RenderableType]:
    """Yields the lines of each doubtful decision: its question, a post of each side, and two commands."""
    shown = (
        f"; {offset + 1:,} to {offset + len(found.items):,} follow"
        if 0 < len(found.items) < found.count
        else ""
    )
    yield f"{plural(found.count, 'decision')} in doubt{shown}."
    for number, item in enumerate(found.items, offset + 1):
        yield Text(f"\n{number}. {printable(_format_question(item))}", "bold")
        for verdict, sign in (("For", 1), ("Against", -1)):
            if signals := [each.feature for each in item.signals if each.weight * sign > 0]:
                yield Text(f"   {verdict}, by the model's features: {', '.join(signals)}.", "dim")
        for side in item.sides:
            yield f"   {printable(_format_side(side))}"
            for quote in side.quotes:
                yield from draw_quote(quote, [side.entity] if side.entity else [], indent=5)
        same, different = (item.command, item.keep) if item.kind == "twin" else (item.keep, item.command)
        yield _Command("   If the same:  ", same)
        yield _Command("   If different: ", different)


class _Command(NamedTuple):
    """A line that is never wrapped, so that it can be copied."""

    label: str
    command: str

    def __rich_console__(self, *_: object) -> Iterator[Segment]:
        yield Segment(f"{self.label}{printable(self.command)}\n")


def _format_question(item: ReviewItem) -> str:
    names, posts = [side.name for side in item.sides], plural(item.posts, "post")
    if item.probability is None:
        whole = item.sides[0].entity
        return f"Is {whole.name if whole else 'this'} several namesakes? It has {posts}."
    state = "They are merged" if item.kind == "merge" else "They are apart"
    return f"Is {names[0]} the same as {names[1]}? {item.probability:.0%} likely. {state}; {posts} at stake."


def _format_side(side: ReviewSide) -> str:
    if side.posts is None:
        return f"With the words {side.name}:"
    shown = format_entity(side.entity) if side.entity and side.entity.id == side.name else side.name
    return f"{shown}, {plural(side.posts, 'post')}:"
