"""Explains a hop by the very terms that make up its similarity."""

from typing import NamedTuple

import numpy as np

from storyline.arrays import Floats, Ids, common, distinct, joined
from storyline.graph.features import Kind, features_of, hash_feature
from storyline.graph.similarity import terms
from storyline.graph.table import Part
from storyline.stories.messages import Evidence, Hop
from storyline.stories.quoting import Quoting
from storyline.topics.words import spell_words

_FEATURES_SHOWN = 4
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


def hop_of(quoting: Quoting, chain: list[int], quotes: list[int], number: int) -> Hop:
    """`quotes` has the post that each hop of the chain leads with, or -1 to have one chosen."""
    left, right, quote, before = (
        chain[number],
        chain[number + 1],
        quotes[number],
        quotes[number - 1] if number else -1,
    )
    view, shared = quoting.view, _shared(quoting, left, right)
    evidence: list[Evidence] = []
    relation, by, lead = "", None, None
    if shared.posts_term:
        best = ([quote] if quote >= 0 else []) + quoting.best(shared.posts, left, right, _POSTS_SHOWN)
        posts = list(dict.fromkeys(best))[:_POSTS_SHOWN]
        shown = [quoting.quote(post) for post in posts]
        evidence.append(Evidence("tweet", None, shared.posts_term / shared.link, len(shared.posts), shown))
        (relation, by), lead = _relation(quoting, posts[0], left, right), shown[0]
    if shared.reposts_term:
        rows = shared.reposts[-_POSTS_SHOWN:]
        shown = [quoting.quote(post) for post in view.table.reposts.posts[rows].tolist()]
        evidence.append(
            Evidence("repost", None, shared.reposts_term / shared.link, len(shared.reposts), shown)
        )
        if not lead:
            relation, by, lead = "reposted", int(view.table.reposts.reposters[rows[0]]), shown[0]
    order = np.argsort(-shared.feature_terms, kind="stable")
    for at in order[:_FEATURES_SHOWN].tolist():
        share = float(shared.feature_terms[at]) / shared.link
        evidence.append(_feature_evidence(quoting, int(shared.features[at]), share, left, right))
    evidence.sort(key=lambda each: -each.share)
    return Hop(
        similarity=shared.link / float(view.network.volumes[left]),
        strength=view.network.hierarchy.strength(shared.link),
        relation=relation or f"shared_{evidence[0].kind}",
        by=None if by is None else quoting.entity(by).id,
        quote=lead,
        subject=_subject(quoting, before, quote, chain) if min(quote, before) >= 0 and lead else [],
        evidence=evidence,
        other_share=float(shared.feature_terms[order[_FEATURES_SHOWN:]].sum()) / shared.link,
    )


def posts_behind(quoting: Quoting, left: int, right: int) -> Ids:
    """Every post that adds to the link of two entities."""
    index, shared = quoting.view.index, _shared(quoting, left, right)
    featured = distinct(index.by_feature.take(shared.features).ids)
    parts = [common(featured, index.by_entity.row(end)) for end in (left, right)]
    return distinct(
        joined([shared.posts, quoting.view.table.reposts.posts[shared.reposts], *parts], np.int32)
    )


def _shared(quoting: Quoting, left: int, right: int) -> _Shared:
    table, index = quoting.view.table, quoting.view.index
    columns, values = terms(quoting.view.network.w, left, right)
    features = columns - len(table.slots)
    is_post, is_repost = features < 0, features >= len(table.feature_hashes)
    posts = columns[is_post]
    for end in (left, right):  # a mention of an end stands for the posts that it is in
        if handle := quoting.entity(end).handle:
            mention = np.uint64(hash_feature(Kind.MENTION, handle))
            at = table.feature_hashes.searchsorted(mention)
            if at < len(table.feature_hashes) and table.feature_hashes[at] == mention:
                is_post |= features == at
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
