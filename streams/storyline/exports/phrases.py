"""Formats the parts of a reply as plain English, the same for a terminal, a report and a picture."""

import re
from collections.abc import Iterator, Sequence
from datetime import date, datetime
from math import ceil

from storyline.messages.common import EntityInfo, Outcome, Quote, Topic
from storyline.messages.stories import NOTABLE, Direct, Episode, Evidence, Hop, HopCoordination, Reply, Story
from storyline.messages.wording import format_day as format_day
from storyline.messages.wording import format_minute as format_minute
from storyline.messages.wording import format_moment, format_period, join_names, printable
from storyline.messages.wording import plural as plural

ROUTES = {
    "coherent": "Story",
    "strongest": "Strongest chain by similarity",
    "epsilon": "εCluster chain",
}
NOT_NOTABLE = "No notable connection."
_VERBS = {"wrote_about": "wrote about", "replied_to": "replied to", "reposted": "reposted"}
_ONLY = {"follower": "followers", "place": "a place and day"}
_ALIASES_SHOWN = 5
_ATTRIBUTES_SHOWN = 4
_LEAST_SHARE = 0.1


def format_entity(entity: EntityInfo) -> str:
    """Returns an entity's name, followed by its handle if it has one."""
    handle = f" (@{entity.handle})" if entity.handle and entity.kind != "account" else ""
    return printable(f"{entity.name}{handle}")


def truncate(text: str, length: int) -> str:
    """Cuts a text to a length, and adds an ellipsis if anything was cut."""
    return text[:length] + "…" * (len(text) > length)


def format_aliases(end: EntityInfo) -> str | None:
    """Returns the sentence that lists an end's other names, or None if it has none."""
    aliases = [alias for alias in end.aliases if alias != f"@{end.handle}"][:_ALIASES_SHOWN]
    return printable(f"{end.name} stands for {', '.join(aliases)} too.") if aliases else None


def format_attributes(entity: EntityInfo) -> str:
    """Returns an entity's first few attributes, such as "party: Green; seat: Alder", or nothing."""
    shown = list(entity.attributes.items())[:_ATTRIBUTES_SHOWN]
    return printable("; ".join(f"{name}: {truncate(value, 60)}" for name, value in shown))


def format_end_notes(end: EntityInfo) -> list[str]:
    """Returns the lines under a reply's title that give an end's attributes and other names."""
    attributes = end.attributes and f"{printable(end.name)} has {format_attributes(end)}."
    return [note for note in (attributes, format_aliases(end)) if note]


def format_topic(topic: Topic) -> str:
    """Returns a topic's id and words on one line."""
    return printable(f"Topic {topic.id}{': ' * bool(topic.words)}{', '.join(topic.words)}")


def format_suggestions(outcome: Outcome) -> str:
    """Returns "Did you mean …?" for an answer's suggestions, or nothing if it has none."""
    names = [format_entity(each) for each in outcome.suggestions]
    return f"Did you mean {join_names(names, 'or')}?" if names else ""


def format_direct_count(direct: Direct) -> str:
    """Returns the heading that says how many posts link two ends directly."""
    spelled = f", {direct.text_matches:,} by their words alone" if direct.text_matches else ""
    return f"Linked directly by {plural(direct.count, 'post')}{spelled}"


def distinct_stories(reply: Reply) -> Iterator[tuple[Story, bool]]:
    """Yields each of a reply's chains once, with whether it is worth telling in full.

    It isn't if chance explains it, or if another says more.
    """
    seen, told = [], False
    for story in reply.stories:
        if story.entities not in seen:
            seen.append(story.entities)
            believable = story.chance <= NOTABLE or (len(story.hops) == 1 and reply.direct.count > 0)
            yield story, believable and (story.route == "coherent" or not told)
            told |= believable


def format_chain(story: Story) -> str:
    """Returns the names of a story's entities, joined by arrows."""
    return " → ".join(printable(entity.name) for entity in story.entities)


def format_chance(story: Story) -> str:
    """Returns the sentence that says how often random pairs have as good a story."""
    if story.chance >= 1:
        return "Its posts show no more than chance would."
    return f"{max(story.chance, 0.01):.0%} of random pairs this active have as good a story."


def format_pair_chance(chance: float) -> str:
    """Returns the sentence that says how often random pairs are as well linked as a reply's ends."""
    share = "Under 1%" if chance < 0.01 else f"{chance:.0%}"
    return f"{share} of random pairs this active are as well linked."


def format_episode(episode: Episode) -> str:
    """Returns an episode's heading: its period, and its numbers of posts and authors."""
    authors = f" by {plural(episode.authors, 'author')}" * (episode.count > 1 and episode.authors > 0)
    return f"{format_period(episode.since, episode.last)}: {plural(episode.count, 'post')}{authors}"


def format_relation(hop: Hop, left: EntityInfo, right: EntityInfo) -> str:
    """Returns the sentence that says how a hop's two entities are related, such as who replied to whom."""
    if hop.relation in _VERBS:
        actor, other = (left, right) if hop.by == left.id else (right, left)
        return f"{format_entity(actor)} {_VERBS[hop.relation]} {format_entity(other)}"
    if (left.kind == "issue") != (right.kind == "issue"):
        named, issue = (right, left) if left.kind == "issue" else (left, right)
        return f"{format_entity(named)} is named with {format_entity(issue)}"
    kind = hop.evidence[0].kind
    how = "are named together" if hop.quote else f"are linked only by {_ONLY.get(kind, f'a {kind}')}"
    return f"{format_entity(left)} and {format_entity(right)} {how}"


def format_reasons(hop: Hop, ends: Sequence[EntityInfo]) -> str:
    """Returns a hop's "Why:" line, which lists its main evidence."""
    shown = [
        each for each in hop.evidence if each.share >= _LEAST_SHARE or each.value is None
    ] or hop.evidence[:1]
    parts = [format_reason(each, ends) for each in shown]
    reasons = ("; " if any(", " in part for part in parts) else ", ").join(parts)
    subject = f" Same subject as the post before: {', '.join(hop.subject)}." if hop.subject else ""
    together = f" {format_coordinated(hop.coordinated)}" if hop.coordinated else ""
    return printable(f"Why: {reasons}.{subject}{together}")


def format_coordinated(found: HopCoordination) -> str:
    """Returns the sentence that says that a hop rests mostly on accounts that act together."""
    share = "All of it" if found.share > 0.995 else f"{found.share:.0%} of it"
    group = f"coordination group {found.group}"
    return f"{share} comes from {found.accounts:,} accounts that act together ({group})."


def leading_quotes(hop: Hop) -> list[Quote]:
    """Returns the posts to show first for a hop: its quote, or else those of its largest evidence."""
    return [hop.quote] if hop.quote else hop.evidence[0].posts


def format_account(handle: str, name: str | None) -> str:
    """Returns `Ann Lee (@al)`, or as much of that as is known."""
    account = f"account {handle[3:]}" if handle.startswith("id:") else f"@{handle}"
    return f"{name} ({account})" if name else account


def format_span(first: datetime, last: datetime) -> str:
    """Returns `in 13 minutes` or `over 3 days`. Two midnights are dates that have no time of day."""
    seconds = (last - first).total_seconds()
    if not any(each.hour or each.minute or each.second for each in (first, last)):
        return f"over {(last - first).days + 1:,} days" if seconds else "on one day"
    if seconds > 2 * 86400:
        return f"over {ceil(seconds / 86400):,} days"
    length, unit = (3600, "hour") if seconds > 7200 else (60, "minute")
    return f"in {plural(max(ceil(seconds / length), 1), unit)}"


def format_copies(quote: Quote) -> str:
    """Returns how many accounts posted a quote or a near-identical text, and over how long."""
    span = f" {format_span(*quote.copied)}" if quote.copied else ""
    return f"same text from {quote.copies:,} accounts{span}"


def format_credit(quote: Quote, *, with_id: bool = True) -> str:
    """Returns the line under a quote: its author, time, id and number of copies."""
    notes = [
        quote.author and format_account(quote.author, quote.author_name),
        quote.reposted_by and f"reposted by {format_account(quote.reposted_by, quote.reposter_name)}",
        quote.time and format_moment(quote.time),
        with_id and f"post {quote.id}",
        quote.copies > 1 and format_copies(quote),
        quote.match == "text" and "text match",
    ]
    return printable(" · ".join(str(note) for note in notes if note))


def names_pattern(entities: Sequence[EntityInfo]) -> str:
    """Returns a regular expression whose only group matches any name of the entities."""
    names = [name for entity in entities for name in (entity.name.strip('"'), *entity.aliases) if name]
    names += [f"@{entity.handle}" for entity in entities if entity.handle]
    return rf"(?i)(?<!\w)({'|'.join(map(re.escape, sorted(names, key=len)[::-1])) or '(?!)'})(?!\w)"


def format_reason(evidence: Evidence, ends: Sequence[EntityInfo]) -> str:
    """Returns one piece of a hop's evidence in words, with its number of posts."""
    posts = plural(evidence.count, "post")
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
            return f"{posts} with the link {link}" + (
                f", whose page names {join_names(named)}" if named else ""
            )
        case "place", str(value):
            cell, day = value.split()[0], date.fromisoformat(value.split()[1])
            where = f"near {evidence.town}" if evidence.town else f"the grid square {cell}"
            how = ", going by profiles" * evidence.by_profile + ", by inference" * evidence.inferred
            return f"{posts} from {where} on {format_day(day)}{how}"
    return f"{posts} {'with #' if evidence.kind == 'hashtag' else 'mentioning @'}{evidence.value}"
