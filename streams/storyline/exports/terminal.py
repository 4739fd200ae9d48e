"""Replies as text for a terminal."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from rich.console import Console, ConsoleOptions, RenderableType
from rich.text import Text

from storyline.exports import phrases
from storyline.exports.phrases import ROUTES, format_chain, format_chance, format_entity, plural
from storyline.messages.common import EntityInfo, Quote
from storyline.messages.queries import TopicInfo, TopicList
from storyline.messages.stories import Reply, Story
from storyline.messages.wording import printable

_DIRECT_SHOWN = 3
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


def draw_reply(reply: Reply, *, unfold: bool, hint: bool = True) -> Iterator[RenderableType]:
    """Yields a reply's lines for a terminal: the direct posts, and then each story.

    Unless `unfold`, a chain that chance explains gets one line. With `hint`, a last line names the flag
    that unfolds it.
    """
    yield Text(
        " and ".join(f"{format_entity(end)}, {plural(end.posts, 'post')}," for end in reply.ends)[:-1], "bold"
    )
    for aliases in filter(None, map(phrases.format_aliases, reply.ends)):
        yield Text(aliases, "dim")
    for warning in reply.warnings:
        yield Text(printable(warning), "yellow")
    if reply.direct.count:
        yield Text(f"\n{phrases.format_direct_count(reply.direct)}", "bold green")
        for quote in reply.direct.posts[:_DIRECT_SHOWN]:
            yield from draw_quote(quote, reply.ends, indent=2)
    elif reply.stories and not reply.notable:
        yield Text(f"\n{phrases.NOT_NOTABLE}", "bold yellow")
    folded = False
    for story, worthy in phrases.distinct_stories(reply):
        if unfold or worthy:
            yield from _draw_story(story, reply.direct.posts[:_DIRECT_SHOWN])
        else:
            folded = True
            yield Text(f"\n{ROUTES[story.route]}: {format_chain(story)}\n  {format_chance(story)}", "dim")
    if folded and hint:
        route = " --route strongest" if len(reply.ends) > 1 else " --unfold"
        yield Text(f"  For its evidence, add{route}.", "dim")
    if reply.message:
        yield Text(f"\n{printable(reply.message)}")


def draw_quote(quote: Quote, entities: Sequence[EntityInfo], *, indent: int) -> Iterator[RenderableType]:
    """Yields a post's text, with the entities' names highlighted, and its author and time."""
    text = printable(quote.text)
    body = Text(f"“{phrases.truncate(text, _LONGEST_QUOTE)}”" if text else "(no text)")
    body.highlight_regex(phrases.names_pattern(entities), "cyan")
    yield _Indented(body, indent)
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
    days = dict.fromkeys(phrases.format_day(moment) for moment in (topic.first, topic.last) if moment)
    return " · ".join(filter(None, (" to ".join(days), ", ".join(entity.name for entity in topic.entities))))


def _draw_story(story: Story, quoted: list[Quote]) -> Iterator[RenderableType]:
    yield Text(f"\n{ROUTES[story.route]}: {format_chain(story)}", "bold green")
    if len(story.hops) > 1 or not quoted:
        yield Text(f"  {format_chance(story)}", "dim")
    for number, (hop, (left, right)) in enumerate(zip(story.hops, pairwise(story.entities), strict=True), 1):
        yield Text.assemble(f"\n  {number}. ", (phrases.format_relation(hop, left, right), "bold"))
        yield _Indented(Text(phrases.format_reasons(hop, [left, right])), 5)
        if hop.topic:
            yield _Indented(Text(phrases.format_topic(hop.topic), "dim"), 5)
        if hop.quote in quoted and len(story.hops) == 1:
            continue
        for quote in phrases.leading_quotes(hop):
            yield from draw_quote(quote, [left, right], indent=5)
