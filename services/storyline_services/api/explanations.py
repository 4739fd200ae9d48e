"""Adds to a reply the sentences that the terminal and the reports use, for the explorer to show."""

from msgspec import Struct

from storyline.exports import outline, phrases
from storyline.messages.common import Quote
from storyline.messages.stories import Reply, Request, Story


class HopWords(Struct, frozen=True):
    """The English sentences that describe one hop."""

    relation: str
    reasons: list[str]  # one for each piece of evidence
    weakest: bool


class StoryWords(Struct, frozen=True):
    """The English sentences that describe one story and its hops."""

    story: int  # its place in the reply
    heading: str
    chance: str
    notes: list[str]  # its reason, and its chance unless that is said above
    worthy: bool  # to be told in full: it was asked for, or chance doesn't explain it and no other says more
    hops: list[HopWords]


class PassageWords(Struct, frozen=True):
    """Some direct posts under a heading, which may be empty."""

    heading: str
    quotes: list[tuple[str, Quote]]  # each with why it was chosen
    episode: int | None  # its place in the direct posts' episodes


class Explanation(Struct, frozen=True):
    """A reply together with the English sentences that describe it."""

    reply: Reply
    title: str
    directness: str
    stories: list[StoryWords]  # each chain once, without those that are not shown
    lead: list[str]
    verdict: str | None
    passages: list[PassageWords]
    caution: str = outline.CAUTION


def explain_reply(reply: Reply, request: Request | None) -> Explanation:
    """Returns the reply with its title and the sentences for each distinct story."""
    stories = [
        StoryWords(
            reply.stories.index(story),
            outline.format_heading(story, reply),
            phrases.format_chance(story),
            outline.story_notes(story, reply),
            worthy,
            _hops(story),
        )
        for story, worthy in outline.stories_shown(reply, request)
    ]
    passages = [
        PassageWords(heading, quotes, reply.direct.episodes.index(episode) if episode else None)
        for heading, quotes, episode in outline.direct_passages(reply.direct)
    ]
    title, directness = outline.format_title(reply), phrases.format_direct_count(reply.direct)
    lead, verdict = outline.lead_lines(reply), outline.format_verdict(reply)
    return Explanation(reply, title, directness, stories, lead, verdict, passages)


def _hops(story: Story) -> list[HopWords]:
    return [
        HopWords(
            phrases.format_relation(step.hop, step.left, step.right),
            [phrases.format_reason(each, (step.left, step.right)) for each in step.hop.evidence],
            step.weakest,
        )
        for step in outline.story_steps(story)
    ]
