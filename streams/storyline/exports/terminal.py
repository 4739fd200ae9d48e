"""Replies as text for a terminal."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from rich.console import Console, ConsoleOptions, RenderableType
from rich.text import Text

from storyline.exports import outline, phrases
from storyline.exports.phrases import format_chain, format_entity
from storyline.messages.common import EntityInfo, Quote
from storyline.messages.queries import TopicInfo, TopicList
from storyline.messages.stories import Reply, Request, Story
from storyline.messages.wording import format_day, plural, printable

_LONGEST_QUOTE = 600
_LONGEST_EXAMPLE = 200


@dataclass(frozen=True)
class _Indented:
    text: Text
    indent: int

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Text]:
        for line in self.text.wrap(console, max(options.max_width - self.indent, 10)):
            line.rstrip()
            yield Text(" " * self.indent) + line


def draw_reply(
    reply: Reply, request: Request | None = None, *, unfold: bool = False, hint: bool = True
) -> Iterator[RenderableType]:
    """Yields a reply's lines for a terminal: its lead sentence, the direct posts, and then each story.

    With `unfold`, every chain is shown in full. With `hint`, a last line names the flag that shows the rest.
    """
    yield Text(
        " and ".join(f"{format_entity(end)}, {plural(end.posts, 'post')}," for end in reply.ends)[:-1], "bold"
    )
    for end in reply.ends:
        yield from (Text(note, "dim") for note in phrases.format_end_notes(end))
    for warning in reply.warnings:
        yield Text(printable(warning), "yellow")
    if verdict := outline.format_verdict(reply):
        yield Text(f"\n{verdict}", "bold yellow")
    for number, line in enumerate(outline.lead_lines(reply)):
        yield Text(line, "dim") if number else Text("\n" * (not verdict) + line, "bold")
    if reply.direct.count:
        yield from _draw_direct(reply)
    shown = outline.stories_shown(reply, request, unfold=unfold)
    for story, in_full in shown:
        yield from _draw_story(story, reply, in_full=in_full)
    if hint and not all(in_full for _, in_full in shown):
        yield Text(f"  For its evidence, add {'--route strongest' if reply.ends[1:] else '--unfold'}.", "dim")
    elif hint and reply.stories and not shown and not reply.direct.count:
        yield Text("For the strongest chain anyway, add --route strongest.", "dim")
    if reply.message:
        yield Text(f"\n{printable(reply.message)}")


def draw_quote(
    quote: Quote, entities: Sequence[EntityInfo], *, indent: int, label: str = ""
) -> Iterator[RenderableType]:
    """Yields a post's text, with the entities' names highlighted, and its author and time."""
    text = printable(quote.text)
    body = Text(f"“{phrases.truncate(text, _LONGEST_QUOTE)}”" if text else "(no text)")
    body.highlight_regex(phrases.names_pattern(entities), "cyan")
    yield _Indented(Text.assemble((f"{label}: " * bool(label), "dim"), body), indent)
    yield _Indented(Text(phrases.format_credit(quote), "dim"), indent + 2)


class TopicRow(NamedTuple):
    """One topic in the terminal's table of topics."""

    id: int
    posts: int
    words: Sequence[str]
    example: str
    note: str = ""


def draw_topics(found: TopicList) -> Iterator[str]:
    """Yields the lines of the table of topics for a `TopicList`."""
    rows = [
        TopicRow(each.id, each.posts, each.words, each.example.text, _when_and_who(each))
        for each in found.topics
    ]
    return draw_topic_rows(rows, topics=found.count, posts=found.posts, chatter=found.chatter)


def draw_topic_rows(rows: Sequence[TopicRow], *, topics: int, posts: int, chatter: int) -> Iterator[str]:
    """Yields the lines of a table of topics, under a line with the totals."""
    yield f"{plural(topics, 'topic')} in {plural(posts, 'post')}; {chatter:,} unassigned."
    if rows:
        yield "\n  topic    posts  words, and an example"
    for row in rows:
        yield f"{row.id:>7}  {row.posts:>7,}  {printable(', '.join(row.words))}"
        if row.note:
            yield f"{'':18}{printable(row.note)}"
        yield f"{'':18}“{phrases.truncate(printable(row.example), _LONGEST_EXAMPLE)}”"
    if topics > len(rows):
        yield f"\n--limit shows the other {topics - len(rows):,}."


def _when_and_who(topic: TopicInfo) -> str:
    days = dict.fromkeys(format_day(moment) for moment in (topic.first, topic.last) if moment)
    return " · ".join(filter(None, (" to ".join(days), ", ".join(entity.name for entity in topic.entities))))


def _draw_direct(reply: Reply) -> Iterator[RenderableType]:
    yield Text(f"\n{phrases.format_direct_count(reply.direct)}", "bold green")
    for heading, quotes, _ in outline.direct_passages(reply.direct):
        if heading:
            yield Text(f"\n  {heading}", "bold")
        for label, quote in quotes:
            yield from draw_quote(quote, reply.ends, indent=4 if heading else 2, label=label)


def _draw_story(story: Story, reply: Reply, *, in_full: bool) -> Iterator[RenderableType]:
    yield Text(
        f"\n{outline.format_route(story, reply)}: {format_chain(story)}", "bold green" if in_full else "dim"
    )
    for note in outline.story_notes(story, reply):
        yield _Indented(Text(note, "" if in_full and note == story.reason else "dim"), 2)
    if not in_full:
        return
    for number, (hop, (left, right)) in enumerate(zip(story.hops, pairwise(story.entities), strict=True), 1):
        yield Text.assemble(f"\n  {number}. ", (phrases.format_relation(hop, left, right), "bold"))
        yield _Indented(Text(phrases.format_reasons(hop, [left, right])), 5)
        if hop.topic:
            yield _Indented(Text(phrases.format_topic(hop.topic), "dim"), 5)
        if hop.quote and len(story.hops) == 1 and reply.direct.count:
            continue
        for quote in phrases.leading_quotes(hop):
            yield from draw_quote(quote, [left, right], indent=5)
