"""Keeps suggested splits beside a reply's stories, and out of them.

Suggestions are found on each node's own schedule, and stories must be the same on every node at one offset.
"""

from msgspec.structs import replace

from storyline.messages.common import EntityInfo
from storyline.messages.stories import Story


def find_doubtful(stories: list[Story]) -> list[EntityInfo]:
    """Returns the bridges whose name may cover several people, which would make a false link."""
    return list({each.id: each for story in stories for each in story.entities[1:-1] if each.hints}.values())


def strip_hints(story: Story) -> Story:
    """Returns the story without the suggested splits of its entities."""
    return replace(story, entities=[replace(each, hints=()) for each in story.entities])
