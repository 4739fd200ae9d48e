"""Explains a hop by the very terms that make up its similarity."""

from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from storyline.arrays import Floats, Ids, common, distinct, joined
from storyline.graph.features import Kind, features_of, hash_feature
from storyline.graph.similarity import terms
from storyline.graph.table import Part
from storyline.stories.messages import Evidence, Hop, Quote
from storyline.stories.quoting import Quoting
from storyline.topics.words import spell_words

_FEATURES_SHOWN = 5
_SLIGHT = 0.03  # a share that isn't listed when there are more features than that
_POSTS_SHOWN = 3
_SUBJECT_WORDS = 4
_LEAST_SALIENCE = 0.6


class _Shared(NamedTuple):
    """What two entities share, with each part's term of their link."""

    link: float
    posts: Ids
    posts_term: float
    reposts: Ids  # rows of `table.reposts`
    reposts_term: float
    features: Ids
    feature_terms: Floats


class _Explanation(NamedTuple):
    """All of a hop that doesn't depend on the chain around it."""

    link: float
    evidence: list[Evidence]
    other_share: float
    best_posts: list[int]
    reposter: int | None


def hop_of(quoting: Quoting, chain: list[int], quotes: list[int], number: int) -> Hop:
    """`quotes` has the post that each hop of the chain leads with, or -1 to have one chosen."""
    left, right = chain[number : number + 2]
    post, before = quotes[number], quotes[number - 1] if number else -1
    link, evidence, other_share, best_posts, by = quoting.remembered(_explain, left, right)
    relation, lead, subject = f"shared_{evidence[0].kind}", None, []
    if best_posts:
        if min(post, before) >= 0:
            subject = _subject(quoting, before, post, chain)
        post = best_posts[0] if post < 0 else post
        (relation, by), lead = _relation(quoting, post, left, right), quoting.quote(post)
        evidence = [_led_by(lead, each) if each.kind == "tweet" else each for each in evidence]
    elif by is not None:
        relation, lead = "reposted", next(each.posts[0] for each in evidence if each.kind == "repost")
    return Hop(
        similarity=link / float(quoting.view.network.volumes[left]),
        strength=quoting.view.network.hierarchy.strength(link),
        relation=relation,
        by=None if by is None else quoting.entity(by).id,
        quote=lead,
        subject=subject,
        evidence=evidence,
        other_share=other_share,
    )


def posts_behind(quoting: Quoting, left: int, right: int) -> Ids:
    """Every post that adds to the link of two entities."""
    index, shared = quoting.view.index, _shared(quoting, left, right)
    featured = distinct(index.by_feature.take(shared.features).ids)
    parts = [common(featured, index.by_entity.row(end)) for end in (left, right)]
    return distinct(
        joined([shared.posts, quoting.view.table.reposts.posts[shared.reposts], *parts], np.int32)
    )


def _explain(quoting: Quoting, left: int, right: int) -> _Explanation:
    shared, reposts = _shared(quoting, left, right), quoting.view.table.reposts
    evidence, best_posts, reposter = [], [], None
    if shared.posts_term:
        best_posts = quoting.best(shared.posts, left, right, _POSTS_SHOWN)
        quotes = [quoting.quote(post) for post in best_posts]
        evidence.append(Evidence("tweet", None, shared.posts_term / shared.link, len(shared.posts), quotes))
    if shared.reposts_term:
        rows = shared.reposts[-_POSTS_SHOWN:]
        reposter = int(reposts.reposters[rows[0]])
        quotes = [quoting.quote(post) for post in reposts.posts[rows].tolist()]
        evidence.append(
            Evidence("repost", None, shared.reposts_term / shared.link, len(shared.reposts), quotes)
        )
    shares, other_share = shared.feature_terms / shared.link, 0.0
    order = np.argsort(-shares, kind="stable")
    if len(order) > _FEATURES_SHOWN:
        shown = min(max(int(np.count_nonzero(shares >= _SLIGHT)), 1), _FEATURES_SHOWN)
        order, other_share = order[:shown], float(shares[order[shown:]].sum())
    for feature, share in zip(shared.features[order].tolist(), shares[order].tolist(), strict=True):
        evidence.append(_feature_evidence(quoting, feature, share, left, right))
    evidence.sort(key=lambda each: -each.share)
    return _Explanation(shared.link, evidence, other_share, best_posts, reposter)


def _led_by(lead: Quote, evidence: Evidence) -> Evidence:
    others = [quote for quote in evidence.posts if quote.id != lead.id]
    return replace(evidence, posts=[lead, *others[: _POSTS_SHOWN - 1]])


def _shared(quoting: Quoting, left: int, right: int) -> _Shared:
    table, index = quoting.view.table, quoting.view.index
    columns, values = terms(quoting.view.network.w, left, right)
    features = columns - len(table.slots)
    is_post, is_repost = features < 0, features >= len(table.feature_hashes)
    posts = columns[is_post]
    for end in (left, right):  # a mention of an end stands for the posts that it is in
        for mention in quoting.remembered(_mentions_of, end):
            is_post |= features == mention
    if not quoting.view.weights[Kind.TWEET]:
        posts = common(index.by_entity.row(left), index.by_entity.row(right))
    is_feature = ~(is_post | is_repost)
    return _Shared(
        link=float(values.sum()),
        posts=posts,
        posts_term=float(values[is_post].sum()),
        reposts=features[is_repost] - len(table.feature_hashes),
        reposts_term=float(values[is_repost].sum()),
        features=features[is_feature],
        feature_terms=values[is_feature],
    )


def _mentions_of(quoting: Quoting, number: int) -> list[int]:
    """The features that are a mention of one of an entity's accounts."""
    entity, hashes = quoting.entity(number), quoting.view.table.feature_hashes
    handles = {entity.handle or "", *(alias[1:] for alias in entity.aliases if alias.startswith("@"))} - {""}
    wanted = [np.uint64(hash_feature(Kind.MENTION, handle)) for handle in handles]
    return [
        at for each in wanted if (at := int(hashes.searchsorted(each))) < len(hashes) and hashes[at] == each
    ]


def _feature_evidence(quoting: Quoting, feature: int, share: float, left: int, right: int) -> Evidence:
    """Quotes a post that has the feature with both ends, or else the two nearest in time, one for each."""
    table, index = quoting.view.table, quoting.view.index
    lefts, rights = (common(index.by_feature.row(feature), index.by_entity.row(end)) for end in (left, right))
    both = common(lefts, rights)
    if len(both):
        posts = [int(both[-1])]
    else:
        after = rights.searchsorted(lefts)
        near = rights[np.stack([after - 1, after]).clip(0, len(rights) - 1)]
        side, at = divmod(int(np.abs(table.times[near] - table.times[lefts]).argmin()), len(lefts))
        posts = [int(lefts[at]), int(near[side, at])]
    wanted = int(table.feature_hashes[feature])
    return Evidence(
        kind=Kind.of(wanted).name.lower(),
        value=features_of(quoting.observation(posts[0]).post)[wanted],
        share=share,
        count=len(lefts) + len(rights) - len(both),
        posts=[quoting.quote(post) for post in posts],
    )


def _relation(quoting: Quoting, post: int, left: int, right: int) -> tuple[str, int | None]:
    members = quoting.view.table.members
    own = quoting.view.table.parts[members.starts[post] : members.starts[post + 1]]
    parts = dict(zip(members.row(post).tolist(), own.tolist(), strict=True))
    for writer, other in ((left, right), (right, left)):
        if parts[writer] & Part.AUTHOR.value:
            return "replied_to" if parts[other] & Part.ADDRESSED.value else "wrote_about", writer
    return "named_together", None


def _subject(quoting: Quoting, before: int, post: int, chain: list[int]) -> list[str]:
    table, index = quoting.view.table, quoting.view.index
    words = set(table.words.row(before).tolist()) & set(table.words.row(post).tolist())
    for entity in chain:
        words -= set(quoting.view.subjects.name_words.row(entity).tolist())
    salient = sorted((-index.salience[word], int(table.word_hashes[word])) for word in words)[:_SUBJECT_WORDS]
    wanted = {hashed for salience, hashed in salient if -salience >= _LEAST_SALIENCE}
    if not wanted:
        return []
    spelled = spell_words(quoting.observation(post).post.text)
    return [word for hashed, word in reversed(spelled.items()) if hashed in wanted and len(word) > 1]
