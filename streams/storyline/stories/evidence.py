"""Explains a hop by the very terms that make up its similarity."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from storyline.arrays.jit import light_kernel
from storyline.arrays.ops import concatenate, distinct, intersection
from storyline.arrays.types import Ids, Longs
from storyline.corpus.place_feature import PlaceSource
from storyline.corpus.table import Part, PostTable
from storyline.counts.features import FeatureKind, feature_value
from storyline.messages.common import Quote, Topic
from storyline.messages.stories import Evidence, Hop, HopCoordination
from storyline.snapshot.issues import Issue, Stop, find_subject
from storyline.snapshot.reader import ViewReader
from storyline.stories.coordinated import find_hop_coordination
from storyline.stories.shared_features import (
    SharedFeatures,
    find_shared_features,
    format_spot,
    posts_at,
    posts_behind,
    posts_linking,
)
from storyline.topics.tokeniser import spell_words

_FEATURES_SHOWN = 5
_SLIGHT = 0.03  # a share that isn't listed when there are more features than that
_POSTS_SHOWN = 3
_FOLLOWERS_SHOWN = 3
_LEAST_SUBJECT_WORDS, _SUBJECT_WORDS = 2, 4  # any two posts share one word by luck
_LEAST_SALIENCE = 0.6


class _Explanation(NamedTuple):
    """All of a hop that doesn't depend on the chain around it."""

    link: float
    evidence: list[Evidence]
    other_share: float
    best_posts: list[int]
    reposter: int | None
    shown: list[int]  # the posts of its reposts, or else of its largest feature
    coordinated: HopCoordination | None


def explain_hop(reader: ViewReader, chain: Sequence[Stop], quotes: list[int], number: int) -> Hop:
    """Builds hop `number` of a chain, with its relation, its quote and its evidence.

    `quotes` has the post that each hop of the chain leads with, or -1 to have one chosen.
    """
    left, right = chain[number : number + 2]
    post, before = quotes[number], quotes[number - 1] if number else -1
    if isinstance(left, Issue) or isinstance(right, Issue):
        return _explain_issue_hop(reader, chain, (left, right), before, post)
    link, evidence, other_share, best_posts, by, shown, coordinated = reader.memoised(_explain, left, right)
    relation, lead, subject = f"shared_{evidence[0].kind}", None, []
    if best_posts:
        if min(post, before) >= 0:
            subject = _subject(reader, before, post, chain)
        post = best_posts[0] if post < 0 else post
        (relation, by), lead = _relation(reader, post, left, right), reader.quote(post)
        evidence = [_led_by(lead, each) if each.kind == "tweet" else each for each in evidence]
    elif by is not None:
        relation, lead = "reposted", next(each.posts[0] for each in evidence if each.kind == "repost")
    return Hop(
        similarity=link / float(reader.view.graph.volumes[left]),
        strength=reader.view.graph.hierarchy.strength(link),
        relation=relation,
        by=None if by is None else reader.entity(by).id,
        quote=lead,
        subject=subject,
        topic=reader.topic(post if best_posts else shown[0]) if lead else _common_topic(reader, shown),
        evidence=evidence,
        other_share=other_share,
        coordinated=coordinated,
    )


def _explain_issue_hop(
    reader: ViewReader, chain: Sequence[Stop], ends: tuple[Stop, Stop], before: int, post: int
) -> Hop:
    """Builds a hop to or from an issue. An issue is not in the graph, so its posts are all the evidence."""
    left, right = (find_subject(reader, end) for end in ends)
    posts = intersection(left.posts, right.posts)
    best = reader.best(posts, left.entity, right.entity, _POSTS_SHOWN)
    post = best[0] if post < 0 else post
    (relation, by), lead = _relation(reader, post, left.entity, right.entity), reader.quote(post)
    return Hop(
        similarity=0.0,
        strength=0.0,
        relation=relation,
        by=None if by is None else reader.entity(by).id,
        quote=lead,
        subject=_subject(reader, before, post, chain) if before >= 0 else [],
        topic=reader.topic(post),
        evidence=[_led_by(lead, Evidence("tweet", None, 1.0, len(posts), list(map(reader.quote, best))))],
        other_share=0.0,
        coordinated=find_hop_coordination(reader, posts),
    )


def _explain(reader: ViewReader, left: int, right: int) -> _Explanation:
    shared, reposts = find_shared_features(reader, left, right), reader.view.table.reposts
    evidence, best_posts, reposted, reposter = [], [], [], None
    examples: list[int] = []
    if shared.posts_term:
        best_posts = reader.best(shared.posts, left, right, _POSTS_SHOWN)
        quotes = [reader.quote(post) for post in best_posts]
        evidence.append(Evidence("tweet", None, shared.posts_term / shared.link, len(shared.posts), quotes))
    if len(shared.reposts.ids):
        rows = shared.reposts.ids[-_POSTS_SHOWN:]
        reposter, reposted = int(reposts.reposters[rows[0]]), reposts.posts[rows].tolist()
        quotes = list(map(reader.repost, reposted, reposts.reposters[rows].tolist()))
        share = float(shared.reposts.values.sum()) / shared.link
        evidence.append(Evidence("repost", None, share, len(shared.reposts.ids), quotes))
    if len(shared.followers.ids):
        evidence.append(_follower_evidence(reader, shared))
    ids = np.concatenate((shared.features.ids, shared.spots.ids))
    shares, other_share = np.concatenate((shared.features.values, shared.spots.values)) / shared.link, 0.0
    order = (-shares).argsort(kind="stable")
    if len(order) > _FEATURES_SHOWN:
        shown = min(max(int(np.count_nonzero(shares >= _SLIGHT)), 1), _FEATURES_SHOWN)
        order, other_share = order[:shown], float(shares[order[shown:]].sum())
    for at in order.tolist():
        explain = _feature_evidence if at < len(shared.features.ids) else _place_evidence
        found, posts = explain(reader, int(ids[at]), float(shares[at]), (left, right))
        evidence.append(found)
        examples = examples or posts
    evidence.sort(key=lambda each: -each.share)
    indirect = not len(shared.posts) and len(reader.whole.coordinated.sizes)
    coordinated = find_hop_coordination(
        reader, posts_behind(reader, left, right) if indirect else shared.posts
    )
    return _Explanation(
        shared.link, evidence, other_share, best_posts, reposter, reposted or examples, coordinated
    )


def _common_topic(reader: ViewReader, posts: list[int]) -> Topic | None:
    topics = set(map(reader.topic, posts))
    return topics.pop() if len(topics) == 1 else None


def _led_by(lead: Quote, evidence: Evidence) -> Evidence:
    others = [quote for quote in evidence.posts if quote.id != lead.id]
    return replace(evidence, posts=[lead, *others[: _POSTS_SHOWN - 1]])


def _follower_evidence(reader: ViewReader, shared: SharedFeatures) -> Evidence:
    """Those who follow the fewest others say the most, and are the ones named."""
    followers, values = shared.followers
    named = followers[np.argsort(-values, kind="stable")[:_FOLLOWERS_SHOWN]].tolist()
    share = float(values.sum()) / shared.link
    return Evidence("follower", None, share, len(followers), [], [reader.describe(each) for each in named])


def _feature_evidence(
    reader: ViewReader, feature: int, share: float, ends: tuple[int, int]
) -> tuple[Evidence, list[int]]:
    table, index = reader.view.table, reader.view.index
    wanted = int(table.feature_hashes[feature])
    kind, featured = FeatureKind.of(wanted), index.by_feature.row(feature)
    sides, named = [intersection(featured, index.by_entity.row(end)) for end in ends], []
    for side, end in enumerate(ends if kind == FeatureKind.LINK and len(table.pages.posts) else ()):
        if len(linking := posts_linking(table, np.array([feature], np.int32), end)):
            sides[side] = distinct(concatenate([sides[side], linking], np.int32))
            named.append(reader.entity(end).id)
    posts, count = _examples(table, *sides)
    value = feature_value(reader.observation(posts[0]).post, wanted)
    quotes = [reader.quote(post) for post in posts]
    return Evidence(kind.name.lower(), value, share, count, quotes, page_names=named), posts


def _place_evidence(
    reader: ViewReader, spot: int, share: float, ends: tuple[int, int]
) -> tuple[Evidence, list[int]]:
    table, where = reader.view.table, reader.view.table.place_features
    sides = [posts_at(reader.view, np.array([spot], np.int32), end) for end in ends]
    sources = [where.sources[where.posts.searchsorted(posts)] for posts in sides]
    firmest = [PlaceSource(each.min()) for each in sources]
    shown = [posts[each == best] for posts, each, best in zip(sides, sources, firmest, strict=True)]
    (posts, _), count = _examples(table, *shown), len(np.union1d(*sides))
    cell = where.cells[where.spot_cells[spot]]
    quotes = [reader.quote(post) for post in posts]
    return Evidence(
        "place",
        format_spot(table, posts[0]),
        share,
        count,
        quotes,
        town=cell.town,
        by_profile=PlaceSource.PROFILE in firmest,
        inferred=PlaceSource.INFERRED in firmest,
    ), posts


def _examples(table: PostTable, lefts: Ids, rights: Ids) -> tuple[list[int], int]:
    """A post of both ends, or else the two nearest in time, one for each; and how many posts there are."""
    left, right, both = _nearest(lefts, rights, table.times)
    return [left] if both else [left, right], len(lefts) + len(rights) - both


@light_kernel
def _nearest(lefts: Ids, rights: Ids, times: Longs) -> tuple[int, int, int]:
    """Walks two lists of posts in step. Of the posts that are in both, it takes the last and counts all."""
    i = j = both = 0
    left, right = lefts[0], rights[0]
    while i < len(lefts) and j < len(rights):
        a, b = lefts[i], rights[j]
        if a == b or (not both and abs(times[a] - times[b]) < abs(times[left] - times[right])):
            left, right = a, b
        i, j, both = i + (a <= b), j + (b <= a), both + (a == b)
    return left, right, both


def _relation(reader: ViewReader, post: int, left: int, right: int) -> tuple[str, int | None]:
    members = reader.view.table.members
    own = reader.view.table.parts[members.starts[post] : members.starts[post + 1]]
    parts = dict(zip(members.row(post).tolist(), own.tolist(), strict=True))
    for writer, other in ((left, right), (right, left)):
        if parts.get(writer, 0) & Part.AUTHOR.value:
            return "replied_to" if parts.get(other, 0) & Part.ADDRESSED.value else "wrote_about", writer
    return "named_together", None


def _subject(reader: ViewReader, before: int, post: int, chain: Sequence[Stop]) -> list[str]:
    table, index = reader.view.table, reader.view.index
    words = set(table.words.row(before).tolist()) & set(table.words.row(post).tolist())
    for stop in chain:
        words -= set(find_subject(reader, stop).name_words.tolist())
    salient = sorted((-index.salience[word], int(table.word_hashes[word])) for word in words)[:_SUBJECT_WORDS]
    wanted = {hashed for salience, hashed in salient if -salience >= _LEAST_SALIENCE}
    if len(wanted) < _LEAST_SUBJECT_WORDS:
        return []
    spelled = spell_words(reader.observation(post).post.text)
    return [word for hashed, word in reversed(spelled.items()) if hashed in wanted and len(word) > 1]
