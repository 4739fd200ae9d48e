"""Adds to a reply the sentences that the terminal and the reports use, for the explorer to show."""

from msgspec import Struct

from storyline.exports import outline, phrases
from storyline.messages.stories import Reply, Story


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
    worthy: bool  # to be told in full: chance doesn't explain it, and no other says more
    hops: list[HopWords]


class Explanation(Struct, frozen=True):
    """A reply together with the English sentences that describe it."""

    reply: Reply
    title: str
    directness: str
    stories: list[StoryWords]  # each chain once
    caution: str = outline.CAUTION


def explain_reply(reply: Reply) -> Explanation:
    """Returns the reply with its title and the sentences for each distinct story."""
    stories = [
        StoryWords(
            reply.stories.index(story),
            outline.format_heading(story),
            phrases.format_chance(story),
            worthy,
            _hops(story),
        )
        for story, worthy in phrases.distinct_stories(reply)
    ]
    return Explanation(reply, outline.format_title(reply), phrases.format_direct_count(reply.direct), stories)


def _hops(story: Story) -> list[HopWords]:
    return [
        HopWords(
            phrases.format_relation(step.hop, step.left, step.right),
            [phrases.format_reason(each, (step.left, step.right)) for each in step.hop.evidence],
            step.weakest,
        )
        for step in outline.story_steps(story)
    ]
