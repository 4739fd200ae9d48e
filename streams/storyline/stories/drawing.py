"""Replies as text for a terminal."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from itertools import pairwise

from rich.console import Console, ConsoleOptions, RenderableType
from rich.text import Text

from storyline.stories.messages import NOTABLE, EntityInfo, Evidence, Hop, Quote, Reply, Story

# Control characters would reach the terminal as commands, and direction overrides would reorder a quote.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_ROUTES = {
    "coherent": "Story",
    "strongest": "Strongest chain by similarity",
    "epsilon": "εCluster chain",
}
_VERBS = {"wrote_about": "wrote about", "replied_to": "replied to", "reposted": "reposted"}
_ONLY = {"follower": "followers", "place": "a place and day"}
_ALIASES_SHOWN = 5
_DIRECT_SHOWN = 3
_LONGEST_QUOTE = 600
_LEAST_SHARE = 0.1


@dataclass(frozen=True)
class _Indented:
    text: Text
    indent: int

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Text]:
        for line in self.text.wrap(console, max(options.max_width - self.indent, 10)):
            line.rstrip()
            yield Text(" " * self.indent) + line


def printable(text: str) -> str:
    return " ".join(_UNPRINTABLE.sub(" ", text).split())


def label(entity: EntityInfo) -> str:
    handle = f" (@{entity.handle})" if entity.handle and entity.kind != "account" else ""
    return printable(f"{entity.name}{handle}")


def plural(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def draw_reply(reply: Reply, *, unfold: bool) -> Iterator[RenderableType]:
    """Direct posts, then each story. Unless `unfold`, a chain that chance explains gets one line."""
    yield Text(" and ".join(f"{label(end)}, {plural(end.posts, 'post')}," for end in reply.ends)[:-1], "bold")
    for end in reply.ends:
        if aliases := [alias for alias in end.aliases if alias != f"@{end.handle}"][:_ALIASES_SHOWN]:
            yield Text(printable(f"{end.name} stands for {', '.join(aliases)} too."), "dim")
    for warning in reply.warnings:
        yield Text(printable(warning), "yellow")
    if reply.direct.count:
        spelled = f", {reply.direct.text_matches:,} by their words alone" if reply.direct.text_matches else ""
        yield Text(f"\nLinked directly by {plural(reply.direct.count, 'post')}{spelled}", "bold green")
        for quote in reply.direct.posts[:_DIRECT_SHOWN]:
            yield from draw_quote(quote, reply.ends, indent=2)
    elif reply.stories and not reply.notable:
        yield Text("\nNo notable connection.", "bold yellow")
    drawn, folded, told = [], False, False
    for story in reply.stories:
        if story.entities in drawn:
            continue
        drawn.append(story.entities)
        believable = story.chance <= NOTABLE or (len(story.hops) == 1 and reply.direct.count)
        if unfold or (believable and (story.route == "coherent" or not told)):
            told = True
            yield from _draw_story(story, reply.direct.posts[:_DIRECT_SHOWN])
        else:
            folded = True
            yield Text(f"\n{_ROUTES[story.route]}: {_chain(story)}\n  {_chance(story)}", "dim")
    if folded:
        route = " --route strongest" if len(reply.ends) > 1 else " --unfold"
        yield Text(f"  For its evidence, add{route}.", "dim")
    if reply.message:
        yield Text(f"\n{printable(reply.message)}")


def draw_quote(quote: Quote, entities: list[EntityInfo], *, indent: int) -> Iterator[RenderableType]:
    text = printable(quote.text)
    body = Text(f"“{text[:_LONGEST_QUOTE]}{'…' * (len(text) > _LONGEST_QUOTE)}”" if text else "(no text)")
    names = [name for entity in entities for name in (entity.name.strip('"'), *entity.aliases)]
    if names:
        body.highlight_regex(
            rf"(?i)(?<!\w)({'|'.join(map(re.escape, sorted(names, key=len)[::-1]))})(?!\w)", "cyan"
        )
    notes = [
        f"@{quote.author}" if quote.author else quote.reposted_by and f"reposted by @{quote.reposted_by}",
        quote.time and f"{quote.time.day} {quote.time:%b %Y %H:%M}",
        f"post {quote.id}",
        quote.copies > 2 and f"same text from {quote.copies:,} accounts",
        quote.match == "text" and "text match",
    ]
    yield _Indented(body, indent)
    credit = printable(" · ".join(str(note) for note in notes if note))
    yield _Indented(Text(credit, "dim"), indent + 2)


def _draw_story(story: Story, quoted: list[Quote]) -> Iterator[RenderableType]:
    yield Text(f"\n{_ROUTES[story.route]}: {_chain(story)}", "bold green")
    if len(story.hops) > 1 or not quoted:
        yield Text(f"  {_chance(story)}", "dim")
    for number, (hop, (left, right)) in enumerate(zip(story.hops, pairwise(story.entities), strict=True), 1):
        yield Text.assemble(f"\n  {number}. ", (_relation(hop, left, right), "bold"))
        yield _Indented(Text(_reasons(hop, [left, right])), 5)
        if hop.quote in quoted and len(story.hops) == 1:
            continue
        for quote in [hop.quote] if hop.quote else hop.evidence[0].posts:
            yield from draw_quote(quote, [left, right], indent=5)


def _chain(story: Story) -> str:
    return " → ".join(printable(entity.name) for entity in story.entities)


def _chance(story: Story) -> str:
    if story.chance >= 1:
        return "Its posts show no more than chance would."
    return f"{max(story.chance, 0.01):.0%} of random pairs this active have as good a story."


def _relation(hop: Hop, left: EntityInfo, right: EntityInfo) -> str:
    if hop.relation in _VERBS:
        actor, other = (left, right) if hop.by == left.id else (right, left)
        return f"{label(actor)} {_VERBS[hop.relation]} {label(other)}"
    kind = hop.evidence[0].kind
    how = "are named together" if hop.quote else f"are linked only by {_ONLY.get(kind, f'a {kind}')}"
    return f"{label(left)} and {label(right)} {how}"


def _reasons(hop: Hop, ends: list[EntityInfo]) -> str:
    shown = [
        each for each in hop.evidence if each.share >= _LEAST_SHARE or each.value is None
    ] or hop.evidence[:1]
    parts = [_reason(each, ends) + f" ({max(each.share, 0.01):.0%})" * (each.share < 0.995) for each in shown]
    reasons = ("; " if any(", " in part for part in parts) else ", ").join(parts)
    subject = f" Same subject as the post before: {', '.join(hop.subject)}." if hop.subject else ""
    return printable(f"Why: {reasons}.{subject}")


def _reason(evidence: Evidence, ends: list[EntityInfo]) -> str:
    match evidence.kind, evidence.value:
        case "follower", _:
            more = evidence.count - len(evidence.followers)
            names = [label(each) for each in evidence.followers] + [plural(more, "other")] * (more > 0)
            return f"both are followed by {_listed(names)}"
        case kind, None:
            return plural(evidence.count, "shared post" if kind == "tweet" else "repost")
        case "link", link:
            named = [end.name for end in ends if end.id in evidence.page_names]
            return f"the link {link}" + (f", whose page names {_listed(named)}" if named else "")
        case "place", str(value):
            cell, day = value.split()[0], date.fromisoformat(value.split()[1])
            where = f"near {evidence.town}" if evidence.town else f"the grid square {cell}"
            return f"posts from {where} on {day.day} {day:%b %Y}{', going by profiles' * evidence.by_profile}"
    return f"{'#' if evidence.kind == 'hashtag' else 'posts mentioning @'}{evidence.value}"


def _listed(names: list[str]) -> str:
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else names[0]
