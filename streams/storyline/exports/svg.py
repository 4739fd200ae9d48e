"""A reply as SVG: each chain runs down the page, so that any number of hops and any name will fit.

●  Helena Marsh          a stop
│  are named together    a rail, dashed if no post links its ends
│  “Helena Marsh has…”   lines
●  Victor Alden
"""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from rich.cells import cell_len

from storyline.exports import outline, phrases
from storyline.exports.markup import render, split_at_names
from storyline.exports.provenance import Provenance
from storyline.messages.common import EntityInfo, Quote
from storyline.messages.stories import Reply, Request, Story
from storyline.messages.wording import printable

_WIDTH, _MARGIN, _INDENT = 720, 36, 28
_LONGEST_QUOTE = 280
_LONGEST_NOTE = 600
_HOPS_AT_A_GLANCE = 3
_WORDS = re.compile(r"\S+ ?")
# Widths in ems, on the wide side for Helvetica and Arial. Any other column takes `_USUAL_EMS`.
_EMS = {
    character: ems
    for ems, characters in (
        (0.29, " !'(),./:;I[]fijlt|’·"),
        (0.35, "-r“”"),
        (0.57, "#0123456789_abcdeghknopqsuvxyz"),
        (0.74, "&ABCDEFGHJKLNOPQRSTUVXYZw"),
        (1.02, "%@MWm—…→ЖШЩЮжшщю"),
    )
    for character in characters
}
_USUAL_EMS = 0.68
_BOLD = 1.1


class _Style(NamedTuple):
    name: str
    size: int
    bold: bool = False


_TITLE, _HEADING, _NAME = _Style("ink", 26, True), _Style("ink", 18, True), _Style("ink", 16, True)
_PLAIN, _SMALL, _WARNING = _Style("ink", 14), _Style("muted", 12), _Style("warning", 13, True)


class _Line(NamedTuple):
    x: int
    y: int
    style: _Style
    pieces: list[tuple[str, bool]]  # each with whether it is a name


class _Canvas:
    def __init__(self) -> None:
        self.y = _MARGIN - 10
        self.lines: list[_Line] = []
        self.stops: list[int] = []
        self.rails: list[tuple[int, int, outline.Step]] = []

    def write(
        self, text: str, style: _Style, *, gap: int = 0, indent: int = 0, names: Sequence[EntityInfo] = ()
    ) -> None:
        text, x, start = printable(text), _MARGIN + indent, 0
        named = [is_name for piece, is_name in split_at_names(text, names) for _ in piece]
        self.y += gap
        for line in _wrapped(text, (_WIDTH - _MARGIN - x) / style.size / (_BOLD if style.bold else 1)):
            self.y += round(style.size * 1.4)
            runs = groupby(zip(line, named[start:], strict=False), key=lambda pair: pair[1])
            pieces = [("".join(character for character, _ in run), is_name) for is_name, run in runs]
            self.lines.append(_Line(x, self.y, style, pieces))
            start += len(line)


def render_svg(reply: Reply, request: Request, provenance: Provenance) -> str:
    """Returns a reply as an SVG picture of its direct posts and stories."""
    canvas = _Canvas()
    canvas.write(outline.format_title(reply), _TITLE)
    if provenance.is_limited():
        canvas.write(f"Limits: {provenance.limits}", _PLAIN, gap=4)
    for number, notice in enumerate(outline.reply_notices(reply, request)):
        canvas.write(notice, _SMALL if number else _WARNING, gap=4)
    for number, line in enumerate(outline.lead_lines(reply)):
        canvas.write(line, _SMALL if number else _PLAIN, gap=6)
    if reply.direct.count:
        canvas.write(phrases.format_direct_count(reply.direct), _HEADING, gap=20)
    for heading, quotes, _ in outline.direct_passages(reply.direct):
        if heading:
            canvas.write(heading, _PLAIN._replace(bold=True), gap=14)
        for label, quote in quotes:
            _draw_quote(canvas, quote, reply.ends, indent=0, label=label)
    for story, in_full in outline.stories_shown(reply, request):
        if in_full:
            _draw_story(canvas, story, reply)
    canvas.write(outline.CAUTION if reply.stories else "", _SMALL, gap=28)
    for line in (*provenance.lines(), outline.SOURCE):
        canvas.write(phrases.truncate(line, _LONGEST_NOTE), _SMALL)
    return render(
        "picture.svg", reply=reply, canvas=canvas, width=_WIDTH, height=canvas.y + _MARGIN, x=_MARGIN + 7
    )


def _draw_story(canvas: _Canvas, story: Story, reply: Reply) -> None:
    canvas.write(outline.format_heading(story, reply), _HEADING, gap=20)
    for note in outline.story_notes(story, reply):
        canvas.write(note, _PLAIN._replace(name="muted"))
    if len(story.hops) > _HOPS_AT_A_GLANCE:
        canvas.write(phrases.format_chain(story), _PLAIN, gap=6, names=story.entities)
    _draw_stop(canvas, story.entities[0])
    for step in outline.story_steps(story):
        ends = [step.left, step.right]
        canvas.write("Weakest link" * step.weakest, _WARNING, gap=10, indent=_INDENT)
        canvas.write(step.relation, _PLAIN, indent=_INDENT)
        canvas.write(phrases.format_reasons(step.hop, ends), _SMALL, indent=_INDENT)
        if step.hop.topic:
            canvas.write(phrases.format_topic(step.hop.topic), _SMALL, indent=_INDENT)
        if step.hop.quote and (story.hops[1:] or not reply.direct.count):
            _draw_quote(canvas, step.hop.quote, ends, indent=_INDENT + 14)
        _draw_stop(canvas, step.right)
        canvas.rails.append((canvas.stops[-2], canvas.stops[-1], step))


def _draw_stop(canvas: _Canvas, entity: EntityInfo) -> None:
    canvas.stops.append(canvas.y + 14 + _NAME.size)
    canvas.write(entity.name, _NAME, gap=14, indent=_INDENT)
    canvas.write(outline.format_entity_details(entity), _SMALL, indent=_INDENT)


def _draw_quote(
    canvas: _Canvas, quote: Quote, ends: Sequence[EntityInfo], *, indent: int, label: str = ""
) -> None:
    text = phrases.truncate(printable(quote.text), _LONGEST_QUOTE)
    canvas.write(text and f"“{text}”", _PLAIN, gap=8, indent=indent, names=ends)
    canvas.write(
        f"{label} · " * bool(label) + phrases.format_credit(quote, with_id=False), _SMALL, indent=indent
    )


def _wrapped(text: str, room_ems: float) -> Iterator[str]:
    """Lines that join up to the text. SVG wraps nothing itself. A word is broken only if no line holds it."""
    line, used = "", 0.0
    for word in _WORDS.findall(text):
        for part in [word] if _ems(word) <= room_ems else word:
            if used + _ems(part) > room_ems:
                yield line
                line, used = "", 0.0
            line, used = line + part, used + _ems(part)
    if line:
        yield line


def _ems(text: str) -> float:
    return sum(_EMS.get(character) or cell_len(character) * _USUAL_EMS for character in text)
