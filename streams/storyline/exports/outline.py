"""The titles, notices and order of a reply's parts, shared by its HTML, SVG and CSV exports."""

from itertools import pairwise
from typing import NamedTuple

from msgspec.structs import replace

from storyline.exports.phrases import (
    NOT_NOTABLE,
    ROUTES,
    distinct_stories,
    format_minute,
    format_relation,
    format_suggestions,
    plural,
)
from storyline.messages.common import EntityInfo
from storyline.messages.stories import Hop, Reply, Story

CAUTION = "A story is a lead. It shows what posts say, not that what they say is true."


class Step(NamedTuple):
    """A hop with its number, its two entities, and whether it is its story's weakest."""

    number: int
    left: EntityInfo
    right: EntityInfo
    hop: Hop
    weakest: bool

    @property
    def relation(self) -> str:
        """The sentence on how the two entities are related, without their handles."""
        return format_relation(self.hop, replace(self.left, handle=None), replace(self.right, handle=None))


def story_steps(story: Story) -> list[Step]:
    """Returns a story's hops as steps. The weakest has the least similarity, unless all are equal."""
    similarities = [hop.similarity for hop in story.hops]
    least = min(similarities) * (1 + 1e-9)
    return [
        Step(number, *ends, hop, hop.similarity <= least < max(similarities))
        for number, (hop, ends) in enumerate(zip(story.hops, pairwise(story.entities), strict=True), 1)
    ]


def stories_shown(reply: Reply) -> list[tuple[Story, bool]]:
    """Returns each story to export, and whether it is shown in full. Those of the first route always are."""
    return [
        (story, worthy or story.route == reply.stories[0].route) for story, worthy in distinct_stories(reply)
    ]


def format_title(reply: Reply) -> str:
    """Returns an export's title, made from the names of the ends."""
    names = " and ".join(end.name for end in reply.ends)
    return f"Stories from {names}" if len(reply.ends) == 1 else names or "No story"


def reply_notices(reply: Reply) -> list[str]:
    """Returns the messages and warnings that stand above a reply's stories."""
    doubt = reply.stories and not reply.notable and f"{NOT_NOTABLE} Chance alone could explain what follows."
    return [notice for notice in (*reply.warnings, reply.message, format_suggestions(reply), doubt) if notice]


def format_heading(story: Story) -> str:
    """Returns a story's heading: its route and its number of hops."""
    return f"{ROUTES[story.route]}, in {plural(len(story.hops), 'hop')}"


def format_entity_details(entity: EntityInfo) -> str:
    """Returns the line under an entity's name: its handle, kind and number of posts."""
    handle = entity.kind != "account" and entity.handle and f"@{entity.handle}"
    notes = (handle, entity.kind != "name" and entity.kind, plural(entity.posts, "post"))
    return " · ".join(note for note in notes if note)


def format_source(reply: Reply) -> str:
    """Returns an export's footer: the snapshot's number of posts and its time."""
    if reply.snapshot is None:
        return "Made with Storyline."
    posts, built = plural(reply.snapshot.posts, "post"), format_minute(reply.snapshot.built)
    return f"Made with Storyline from {posts}, as of {built}. Times are UTC."
