"""Stories worth opening: notable chains between well-known entities that no post links directly."""

from collections.abc import Iterator
from itertools import chain, islice

import numpy as np

from storyline.arrays.types import NO_IDS
from storyline.counts.features import FeatureKind
from storyline.graph.paths.shortest import NO_LIMITS
from storyline.messages.queries import MAX_PROPOSALS, ProposalQuery, Proposals
from storyline.messages.stories import NOTABLE, Request, Story
from storyline.snapshot.loaded import LoadedSnapshot
from storyline.snapshot.reader import ViewReader
from storyline.stories.direct import find_direct_posts
from storyline.stories.leads import find_leads, find_partners
from storyline.stories.routes import ResolvedRequest, find_stories, tell_lead

_STARTS = 150  # of the most mentioned entities
_SCORED = 8  # leads out of each
_LEAST_POSTS = 2  # of a hop: one post is often a slip of the recogniser


def propose_stories(snapshot: LoadedSnapshot, query: ProposalQuery) -> Proposals:
    """Lists stories worth opening, for someone who has no question yet."""
    return Proposals(stories=snapshot.whole.memoised(_proposals)[: query.limit])


def _proposals(reader: ViewReader) -> list[Story]:
    """Each is the first story that asking about its ends gives, but for its chance. None share an entity.

    Where too few chains are notable, pairs that many posts link fill the list.
    """
    if not reader.view.weights[FeatureKind.TWEET]:
        return []
    known = np.argsort(-reader.view.index.by_entity.lengths, kind="stable")[: 10 * _STARTS].tolist()
    starts = sorted(known, key=lambda each: reader.entity(each).kind == "account")[:_STARTS]
    names = {each for each in known if reader.entity(each).kind != "account"}
    return list(
        islice(_different(chain(_bridged(reader, starts, names), _linked(reader, starts))), MAX_PROPOSALS)
    )


def _different(stories: Iterator[Story]) -> Iterator[Story]:
    used: set[str] = set()
    for story in stories:
        if used.isdisjoint(ids := {entity.id for entity in story.entities}):
            used |= ids
            yield story


def _bridged(reader: ViewReader, starts: list[int], ends: set[int]) -> Iterator[Story]:
    for lead in find_leads(reader, starts, NO_IDS, scored=_SCORED, among=ends):
        if lead.chance > NOTABLE:
            return
        story = None if len(find_direct_posts(reader, lead.start, lead.end).all) else tell_lead(reader, lead)
        if story and _is_convincing(story):
            yield story


def _linked(reader: ViewReader, starts: list[int]) -> Iterator[Story]:
    for start in starts:
        for end in find_partners(reader, start, NO_IDS):
            request = Request(reader.entity(start).id, reader.entity(end).id, route="coherent")
            yield from find_stories(reader, ResolvedRequest(request, [start, end], NO_LIMITS)).stories


def _is_convincing(story: Story) -> bool:
    return all(
        each.count >= _LEAST_POSTS for hop in story.hops for each in hop.evidence if each.kind == "tweet"
    )
