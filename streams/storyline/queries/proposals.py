"""Stories worth opening: notable chains between well-known entities that no post links directly."""

from collections.abc import Iterator
from itertools import chain, islice, pairwise

import numpy as np

from storyline.counts.features import Kind
from storyline.graph.paths.shortest import NO_LIMITS
from storyline.messages.queries import MAX_PROPOSALS
from storyline.messages.stories import NOTABLE, Request, Story
from storyline.snapshot.coherence import shared_posts
from storyline.snapshot.reader import Quoting
from storyline.stories.coherent import leads
from storyline.stories.direct import direct_of
from storyline.stories.routes import Question, stories_of

_STARTS = 150  # of the most mentioned entities
_TRIED = 150  # chains
_LEAST_POSTS = 2  # of a hop: one post is often a slip of the recogniser


def proposals_of(quoting: Quoting) -> list[Story]:
    """Each is the story that asking about its ends gives, and no two have an entity in common.

    Where too few chains are notable, pairs that many posts link fill the list.
    """
    if not quoting.view.weights[Kind.TWEET]:
        return []
    known = np.argsort(-quoting.view.index.by_entity.lengths, kind="stable")[: 10 * _STARTS].tolist()
    starts = sorted(known, key=lambda each: quoting.entity(each).kind == "account")[:_STARTS]
    return list(islice(_different(chain(_bridged(quoting, starts), _linked(quoting, starts))), MAX_PROPOSALS))


def _different(stories: Iterator[Story]) -> Iterator[Story]:
    used: set[str] = set()
    for story in stories:
        if used.isdisjoint(ids := {entity.id for entity in story.entities}):
            used |= ids
            yield story


def _bridged(quoting: Quoting, starts: list[int]) -> Iterator[Story]:
    subjects = quoting.view.subjects
    chains = [each for start in starts for each in leads(subjects, start, NO_LIMITS._replace(indirect=True))]
    for start, *_, end in sorted(chains, key=lambda each: _rank(quoting, each))[:_TRIED]:
        for story in _told(quoting, start, end):
            if _is_convincing(story) and not direct_of(quoting, start, end).count:
                yield story


def _linked(quoting: Quoting, starts: list[int]) -> Iterator[Story]:
    for start in starts:
        for _, end in leads(quoting.view.subjects, start, NO_LIMITS._replace(max_hops=1)):
            yield from _told(quoting, start, end)


def _is_convincing(story: Story) -> bool:
    posts = [each.count for hop in story.hops for each in hop.evidence if each.kind == "tweet"]
    return (
        story.chance <= NOTABLE and min(posts) >= _LEAST_POSTS and all(hop.subject for hop in story.hops[1:])
    )


def _rank(quoting: Quoting, entities: list[int]) -> tuple[bool, bool, int]:
    """Names before bare accounts, and then by the posts of the weaker hop."""
    fewest = min(shared_posts(quoting.view.subjects, left, right) for left, right in pairwise(entities))
    return fewest < _LEAST_POSTS, any(quoting.entity(each).kind == "account" for each in entities), -fewest


def _told(quoting: Quoting, start: int, end: int) -> list[Story]:
    request = Request(quoting.entity(start).id, quoting.entity(end).id, route="coherent")
    return stories_of(quoting, Question(request, [start, end], NO_LIMITS))
