"""A reply in plain words, the same in a terminal, a report and a picture."""

import re
from collections.abc import Iterator, Sequence
from datetime import date, datetime

from storyline.messages.common import EntityInfo, Outcome, Quote, Topic
from storyline.messages.stories import NOTABLE, Direct, Evidence, Hop, Reply, Story
from storyline.messages.wording import join_names, printable

ROUTES = {
    "coherent": "Story",
    "strongest": "Strongest chain by similarity",
    "epsilon": "εCluster chain",
}
NOT_NOTABLE = "No notable connection."
_VERBS = {"wrote_about": "wrote about", "replied_to": "replied to", "reposted": "reposted"}
_ONLY = {"follower": "followers", "place": "a place and day"}
_ALIASES_SHOWN = 5
_LEAST_SHARE = 0.1


def format_entity(entity: EntityInfo) -> str:
    handle = f" (@{entity.handle})" if entity.handle and entity.kind != "account" else ""
    return printable(f"{entity.name}{handle}")


def plural(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def truncate(text: str, length: int) -> str:
    return text[:length] + "…" * (len(text) > length)


def format_day(moment: date) -> str:
    return f"{moment.day} {moment:%b %Y}"


def format_minute(moment: datetime) -> str:
    return f"{format_day(moment)} {moment:%H:%M}"


def format_aliases(end: EntityInfo) -> str | None:
    aliases = [alias for alias in end.aliases if alias != f"@{end.handle}"][:_ALIASES_SHOWN]
    return printable(f"{end.name} stands for {', '.join(aliases)} too.") if aliases else None


def format_topic(topic: Topic) -> str:
    return printable(f"Topic {topic.id}{': ' * bool(topic.words)}{', '.join(topic.words)}")


def format_suggestions(outcome: Outcome) -> str:
    names = [format_entity(each) for each in outcome.suggestions]
    return f"Did you mean {join_names(names, 'or')}?" if names else ""


def format_direct_count(direct: Direct) -> str:
    spelled = f", {direct.text_matches:,} by their words alone" if direct.text_matches else ""
    return f"Linked directly by {plural(direct.count, 'post')}{spelled}"


def distinct_stories(reply: Reply) -> Iterator[tuple[Story, bool]]:
    """Each chain once, and whether to tell it in full: not if chance explains it or another says more."""
    seen, told = [], False
    for story in reply.stories:
        if story.entities not in seen:
            seen.append(story.entities)
            believable = story.chance <= NOTABLE or (len(story.hops) == 1 and reply.direct.count > 0)
            yield story, believable and (story.route == "coherent" or not told)
            told |= believable


def format_chain(story: Story) -> str:
    return " → ".join(printable(entity.name) for entity in story.entities)


def format_chance(story: Story) -> str:
    if story.chance >= 1:
        return "Its posts show no more than chance would."
    return f"{max(story.chance, 0.01):.0%} of random pairs this active have as good a story."


def format_relation(hop: Hop, left: EntityInfo, right: EntityInfo) -> str:
    if hop.relation in _VERBS:
        actor, other = (left, right) if hop.by == left.id else (right, left)
        return f"{format_entity(actor)} {_VERBS[hop.relation]} {format_entity(other)}"
    kind = hop.evidence[0].kind
    how = "are named together" if hop.quote else f"are linked only by {_ONLY.get(kind, f'a {kind}')}"
    return f"{format_entity(left)} and {format_entity(right)} {how}"


def format_reasons(hop: Hop, ends: Sequence[EntityInfo]) -> str:
    shown = [
        each for each in hop.evidence if each.share >= _LEAST_SHARE or each.value is None
    ] or hop.evidence[:1]
    parts = [format_reason(each, ends) for each in shown]
    reasons = ("; " if any(", " in part for part in parts) else ", ").join(parts)
    subject = f" Same subject as the post before: {', '.join(hop.subject)}." if hop.subject else ""
    return printable(f"Why: {reasons}.{subject}")


def format_reason(evidence: Evidence, ends: Sequence[EntityInfo]) -> str:
    """With its share of the hop, unless that is all."""
    return _shared(evidence, ends) + f" ({max(evidence.share, 0.01):.0%})" * (evidence.share < 0.995)


def leading_quotes(hop: Hop) -> list[Quote]:
    """The posts that a hop leads with."""
    return [hop.quote] if hop.quote else hop.evidence[0].posts


def format_credit(quote: Quote, *, with_id: bool = True) -> str:
    notes = [
        f"@{quote.author}" if quote.author else quote.reposted_by and f"reposted by @{quote.reposted_by}",
        quote.time and format_minute(quote.time),
        with_id and f"post {quote.id}",
        quote.copies > 2 and f"same text from {quote.copies:,} accounts",
        quote.match == "text" and "text match",
    ]
    return printable(" · ".join(str(note) for note in notes if note))


def names_pattern(entities: Sequence[EntityInfo]) -> str:
    """Matches any of their names in a post, as its only group."""
    names = [name for entity in entities for name in (entity.name.strip('"'), *entity.aliases) if name]
    names += [f"@{entity.handle}" for entity in entities if entity.handle]
    return rf"(?i)(?<!\w)({'|'.join(map(re.escape, sorted(names, key=len)[::-1])) or '(?!)'})(?!\w)"


def _shared(evidence: Evidence, ends: Sequence[EntityInfo]) -> str:
    match evidence.kind, evidence.value:
        case "follower", _:
            more = evidence.count - len(evidence.followers)
            names = [format_entity(each) for each in evidence.followers] + [plural(more, "other")] * (
                more > 0
            )
            return f"both are followed by {join_names(names)}"
        case kind, None:
            return plural(evidence.count, "shared post" if kind == "tweet" else "repost")
        case "link", link:
            named = [end.name for end in ends if end.id in evidence.page_names]
            return f"the link {link}" + (f", whose page names {join_names(named)}" if named else "")
        case "place", str(value):
            cell, day = value.split()[0], date.fromisoformat(value.split()[1])
            where = f"near {evidence.town}" if evidence.town else f"the grid square {cell}"
            how = ", going by profiles" * evidence.by_profile + ", by inference" * evidence.inferred
            return f"posts from {where} on {format_day(day)}{how}"
    return f"{'#' if evidence.kind == 'hashtag' else 'posts mentioning @'}{evidence.value}"
