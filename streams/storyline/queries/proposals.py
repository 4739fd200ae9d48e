"""Stories worth opening: notable chains between well-known entities that no post links directly."""

from collections.abc import Iterator
from itertools import chain, islice, pairwise

import numpy as np

from storyline.counts.features import FeatureKind
from storyline.graph.paths.shortest import NO_LIMITS
from storyline.messages.queries import MAX_PROPOSALS, ProposalQuery, Proposals
from storyline.messages.stories import NOTABLE, Request, Story
from storyline.snapshot.coherence import count_shared_posts
from storyline.snapshot.loaded import LoadedSnapshot
from storyline.snapshot.reader import ViewReader
from storyline.stories.coherent import outgoing_chains
from storyline.stories.direct import find_direct_posts
from storyline.stories.routes import ResolvedRequest, find_stories

_STARTS = 150  # of the most mentioned entities
_TRIED = 150  # chains
_LEAST_POSTS = 2  # of a hop: one post is often a slip of the recogniser


def propose_stories(snapshot: LoadedSnapshot, query: ProposalQuery) -> Proposals:
    """Lists stories worth opening, for someone who has no question yet."""
    return Proposals(stories=snapshot.whole.memoised(_proposals)[: query.limit])


def _proposals(reader: ViewReader) -> list[Story]:
    """Each is the story that asking about its ends gives, and no two have an entity in common.

    Where too few chains are notable, pairs that many posts link fill the list.
    """
    if not reader.view.weights[FeatureKind.TWEET]:
        return []
    known = np.argsort(-reader.view.index.by_entity.lengths, kind="stable")[: 10 * _STARTS].tolist()
    starts = sorted(known, key=lambda each: reader.entity(each).kind == "account")[:_STARTS]
    return list(islice(_different(chain(_bridged(reader, starts), _linked(reader, starts))), MAX_PROPOSALS))


def _different(stories: Iterator[Story]) -> Iterator[Story]:
    used: set[str] = set()
    for story in stories:
        if used.isdisjoint(ids := {entity.id for entity in story.entities}):
            used |= ids
            yield story


def _bridged(reader: ViewReader, starts: list[int]) -> Iterator[Story]:
    coherence = reader.view.coherence
    chains = [
        each
        for start in starts
        for each in outgoing_chains(coherence, start, NO_LIMITS._replace(indirect=True))
    ]
    for start, *_, end in sorted(chains, key=lambda each: _rank(reader, each))[:_TRIED]:
        for story in _told(reader, start, end):
            if _is_convincing(story) and not len(find_direct_posts(reader, start, end).all):
                yield story


def _linked(reader: ViewReader, starts: list[int]) -> Iterator[Story]:
    for start in starts:
        for _, end in outgoing_chains(reader.view.coherence, start, NO_LIMITS._replace(max_hops=1)):
            yield from _told(reader, start, end)


def _is_convincing(story: Story) -> bool:
    posts = [each.count for hop in story.hops for each in hop.evidence if each.kind == "tweet"]
    return (
        story.chance <= NOTABLE and min(posts) >= _LEAST_POSTS and all(hop.subject for hop in story.hops[1:])
    )


def _rank(reader: ViewReader, entities: list[int]) -> tuple[bool, bool, int]:
    """Names before bare accounts, and then by the posts of the weaker hop."""
    fewest = min(count_shared_posts(reader.view.coherence, left, right) for left, right in pairwise(entities))
    return fewest < _LEAST_POSTS, any(reader.entity(each).kind == "account" for each in entities), -fewest


def _told(reader: ViewReader, start: int, end: int) -> list[Story]:
    request = Request(reader.entity(start).id, reader.entity(end).id, route="coherent")
    return find_stories(reader, ResolvedRequest(request, [start, end], NO_LIMITS))
