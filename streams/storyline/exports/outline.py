"""What the report, the picture and the sheet all say of a reply."""

from itertools import pairwise
from typing import NamedTuple

from storyline.stories.messages import EntityInfo, Hop, Reply, Story
from storyline.stories.wording import NOT_NOTABLE, ROUTES, label, minute_of, plural, stories_in

CAUTION = "A story is a lead. It shows what posts say, not that what they say is true."


class Step(NamedTuple):
    number: int
    left: EntityInfo
    right: EntityInfo
    hop: Hop
    weakest: bool


def steps_of(story: Story) -> list[Step]:
    """The weakest has the least similarity. Where all hops are equal, none is."""
    similarities = [hop.similarity for hop in story.hops]
    least = min(similarities) * (1 + 1e-9)
    return [
        Step(number, *ends, hop, hop.similarity <= least < max(similarities))
        for number, (hop, ends) in enumerate(zip(story.hops, pairwise(story.entities), strict=True), 1)
    ]


def stories_shown(reply: Reply) -> list[tuple[Story, bool]]:
    """Each chain, and whether it is unfolded. Those of the leading route are what was asked for."""
    return [(story, worthy or story.route == reply.stories[0].route) for story, worthy in stories_in(reply)]


def title_of(reply: Reply) -> str:
    names = " and ".join(end.name for end in reply.ends)
    return f"Stories from {names}" if len(reply.ends) == 1 else names or "No story"


def notices_of(reply: Reply) -> list[str]:
    """What to know before reading any chain."""
    doubt = reply.stories and not reply.notable and f"{NOT_NOTABLE} Chance alone could explain what follows."
    meant = reply.suggestions and f"Did you mean {' or '.join(map(label, reply.suggestions))}?"
    return [notice for notice in (reply.message, meant, doubt, *reply.warnings) if notice]


def heading_of(story: Story) -> str:
    return f"{ROUTES[story.route]}, in {plural(len(story.hops), 'hop')}"


def standing_of(entity: EntityInfo) -> str:
    handle = entity.kind != "account" and entity.handle and f"@{entity.handle}"
    notes = (handle, entity.kind != "name" and entity.kind, plural(entity.posts, "post"))
    return " · ".join(note for note in notes if note)


def source_of(reply: Reply) -> str:
    if reply.snapshot is None:
        return "Made with Storyline."
    posts, built = plural(reply.snapshot.posts, "post"), minute_of(reply.snapshot.built)
    return f"Made with Storyline from {posts}, as of {built}. Times are UTC."
