"""Runs a recogniser over posts."""

from collections.abc import Sequence

from storyline.ner.base import Recogniser
from storyline.posts.names import Name, Role
from storyline.posts.records import Post


def find_names(recogniser: Recogniser, posts: Sequence[Post]) -> list[tuple[Name, ...]]:
    """Returns each post's names: those that it gives itself, or else those that the recogniser finds."""
    found = iter(recogniser.find([post.text for post in posts if post.names is None]))
    return [
        next(found) if post.names is None else tuple(Name(name, Role.GIVEN) for name in post.names)
        for post in posts
    ]
