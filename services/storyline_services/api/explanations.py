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


def explanation_of(reply: Reply) -> Explanation:
    stories = [
        StoryWords(
            reply.stories.index(story),
            outline.heading_of(story),
            phrases.chance_of(story),
            worthy,
            _hops(story),
        )
        for story, worthy in phrases.stories_in(reply)
    ]
    return Explanation(reply, outline.title_of(reply), phrases.directness_of(reply.direct), stories)


def _hops(story: Story) -> list[HopWords]:
    return [
        HopWords(
            phrases.relation_of(step.hop, step.left, step.right),
            [phrases.reason_of(each, (step.left, step.right)) for each in step.hop.evidence],
            step.weakest,
        )
        for step in outline.steps_of(story)
    ]
