"""A reply with the sentences that the terminal and the reports use, so that the page says the same."""

from msgspec import Struct

from storyline.exports import outline, phrases
from storyline.messages.stories import Reply, Story


class HopWords(Struct, frozen=True):
    relation: str
    reasons: list[str]  # one for each piece of evidence
    weakest: bool


class StoryWords(Struct, frozen=True):
    story: int  # its place in the reply
    heading: str
    chance: str
    worthy: bool  # to be told in full: chance doesn't explain it, and no other says more
    hops: list[HopWords]


class Explanation(Struct, frozen=True):
    reply: Reply
    title: str
    directness: str
    stories: list[StoryWords]  # each chain once
    caution: str = outline.CAUTION


def explain_reply(reply: Reply) -> Explanation:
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
