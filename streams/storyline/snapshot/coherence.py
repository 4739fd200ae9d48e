"""Scores a chain by how well the posts of its hops agree, and searches for chains that score well.

    A ──── X ──── B     agreement(p, q) = (cosine(p, q) + bridge · salience(X)) / √(1 + days / patience)
       p      q
       ╰──────╯         score = log mean over choices of posts (Π merit · Π agreement)
    subject and time          + Σ hops support · log(summed merit) − Σ bridges (fame · log(posts) + toll)

The cosine is over salient words, without the chain's own names. A bridge who is in the news for one thing
is a subject in itself, and a celebrity is not. The score takes the mean, because among many posts some two
agree by luck; the quotes are the best choice, by Viterbi's method. Both use a sample of each hop's posts.
"""

from typing import NamedTuple

import numpy as np

from storyline.arrays.jit import kernel, light_kernel
from storyline.arrays.ragged import Ragged
from storyline.arrays.types import Floats, Hashes, Ids, Longs, Singles
from storyline.posts.times import DAY_MS
from storyline.snapshot.post_index import Pairs

INCOHERENT = -1000.0  # added for a hop without a post, or whose post disagrees with the one before
_SAMPLE = 48  # posts a hop
_WORDS = 32  # words a post
_BRIDGES = 48  # two-hop chains scored
_REACH = 24  # partners of each end tried for three hops
_LONGER = 16  # three-hop chains scored
_FULL_NORM = 10.0  # squared; that of ten average words, so that a word or two is no subject
_UNRELATED = 0.002  # the agreement of posts with nothing in common
_ONE_WORD = 0.75  # the part of the weightiest shared word that is put down to luck
_SAME_TEXT = 0.95  # one text twice is a template, sent to one account after another
_TINY = 1e-200


class CoherenceWeights(NamedTuple):
    """The coefficients of the coherence score."""

    support: float = 0.7
    fame: float = 0.75
    toll: float = 2.0  # for each bridge
    bridge: float = 0.06
    patience: float = 20.0
    least_agreement: float = 0.02


class CoherenceIndex(NamedTuple):
    """The arrays of a view that scoring and searching for coherent chains read."""

    pairs: Pairs
    by_entity: Ragged
    times: Longs
    words: Ragged
    salience: Singles
    entity_salience: Singles
    name_words: Ragged
    costs: CoherenceWeights


class _Sample(NamedTuple):
    """Some posts of each hop, with their words as unit vectors."""

    entries: Longs  # positions in `pairs.posts`
    sizes: Longs
    words: Ids
    weights: Singles
    lengths: Longs
    signatures: Hashes
    norms: Floats  # below 1 for a post of few words
    means: Floats  # over all ways to reach the post
    bests: Floats
    agreements: Floats  # with `previous`
    previous: Longs


@kernel
def score_chain(coherence: CoherenceIndex, chain: Ids) -> tuple[float, Ids]:
    """Returns a chain's coherence score, and the best post to quote for each hop, or -1."""
    quotes = np.empty(len(chain) - 1, np.int32)
    return _rate(coherence, chain, _new_sample(len(quotes)), quotes), quotes


@kernel
def find_bridges(
    coherence: CoherenceIndex, start: int, end: int, avoid: Ids, max_hops: int
) -> tuple[Ids, Floats]:
    """Finds promising chains of two and three hops. Returns their inner entities and their scores.

    The inner entities are padded with -1.
    """
    ids, starts = coherence.pairs.partners.ids, coherence.pairs.partners.starts
    inner, priors = np.full((_BRIDGES + _LONGER, 2), -1, np.int32), np.empty(_BRIDGES + _LONGER)
    few, many = (
        (start, end) if starts[start + 1] - starts[start] < starts[end + 1] - starts[end] else (end, start)
    )
    count, other = 0, starts[many]
    for entry in range(starts[few], starts[few + 1] if max_hops > 1 else 0):
        other = _seek(ids, other, starts[many + 1], ids[entry])
        if other < starts[many + 1] and ids[other] == ids[entry] and not _among(avoid, ids[entry]):
            prior = _support(coherence, entry) + _support(coherence, other) - _fame(coherence, ids[entry])
            count = _offer(inner[:_BRIDGES], priors, count, ids[entry], -1, prior)
    if max_hops > 2:
        count += _longer(coherence, start, end, avoid, inner[count : count + _LONGER], priors[count:])
    sample, chain, quotes = _new_sample(3), np.empty(4, np.int32), np.empty(3, np.int32)
    for i in range(count):
        hops = 2 if inner[i, 1] < 0 else 3
        chain[0], chain[1], chain[2] = start, inner[i, 0], inner[i, 1]
        chain[hops] = end
        priors[i] = _rate(coherence, chain[: hops + 1], sample, quotes)
    return inner[:count], priors[:count]


@kernel
def closest_partners(coherence: CoherenceIndex, entity: int, other: int, avoid: Ids) -> tuple[Ids, Floats]:
    """Returns the best next steps from an entity, among those it shares posts with, and their priors.

    They come best first, and leave out `other`.
    """
    partners = coherence.pairs.partners
    best, priors, count = np.empty((_REACH, 2), np.int32), np.empty(_REACH), 0
    for entry in range(partners.starts[entity], partners.starts[entity + 1]):
        partner = partners.ids[entry]
        prior = _support(coherence, entry) - _fame(coherence, partner)
        if (count < _REACH or prior > priors[-1]) and partner != other and not _among(avoid, partner):
            count = _offer(best, priors, count, partner, -1, prior)
    return best[:count, 0].copy(), priors[:count]


@light_kernel
def count_shared_posts(coherence: CoherenceIndex, left: int, right: int) -> int:
    """Returns how many posts have both entities, leaving out posts that are long lists of names."""
    entry = _entry(coherence.pairs.partners, left, right)
    return 0 if entry < 0 else coherence.pairs.posts.starts[entry + 1] - coherence.pairs.posts.starts[entry]


@kernel
def count_pair_posts(pairs: Pairs, ends: Longs) -> Longs:
    """Returns `count_shared_posts` for each row of two entities."""
    counts = np.zeros(len(ends), np.int64)
    for row in range(len(ends)):
        entry = _entry(pairs.partners, ends[row, 0], ends[row, 1])
        counts[row] = 0 if entry < 0 else pairs.posts.starts[entry + 1] - pairs.posts.starts[entry]
    return counts


@kernel
def _longer(coherence: CoherenceIndex, start: int, end: int, avoid: Ids, inner: Ids, priors: Floats) -> int:
    firsts, first_priors = closest_partners(coherence, start, end, avoid)
    lasts, last_priors = closest_partners(coherence, end, start, avoid)
    count = 0
    for i, first in enumerate(firsts):
        for j, last in enumerate(lasts):
            entry = _entry(coherence.pairs.partners, first, last)
            if entry >= 0:
                prior = first_priors[i] + _support(coherence, entry) + last_priors[j]
                count = _offer(inner, priors, count, first, last, prior)
    return count


@light_kernel
def _rate(coherence: CoherenceIndex, chain: Ids, sample: _Sample, quotes: Ids) -> float:
    hops, posts, partners = len(chain) - 1, coherence.pairs.posts, coherence.pairs.partners
    head, tail = (
        count_shared_posts(coherence, chain[0], chain[1]),
        count_shared_posts(coherence, chain[-2], chain[-1]),
    )
    backward = head > tail or (head == tail and chain[0] > chain[-1])  # the sample starts where posts are few
    total = 0.0
    for entity in chain[1:-1]:
        total -= _fame(coherence, entity)
    for step in range(hops):
        hop = hops - 1 - step if backward else step
        entry = _entry(partners, chain[hop], chain[hop + 1])
        sample.sizes[step] = 0
        total += INCOHERENT if entry < 0 else _support(coherence, entry)
        if entry >= 0:
            _choose(coherence, sample, step, posts.starts[entry], posts.starts[entry + 1])
        for k in range(sample.sizes[step]):
            _load(coherence, chain, sample, step, k)
            _extend(
                coherence, chain[hop + backward], sample, step, k, _spans(coherence, chain, sample, step, k)
            )
    k = -1
    for step in range(hops - 1, -1, -1):
        if k < 0 and sample.sizes[step]:
            k = int(np.argmax(sample.bests[step, : sample.sizes[step]]))
            total += np.log(sample.means[step, : sample.sizes[step]].mean())
        quotes[hops - 1 - step if backward else step] = -1 if k < 0 else posts.ids[sample.entries[step, k]]
        if k >= 0:
            total += INCOHERENT * (sample.agreements[step, k] < coherence.costs.least_agreement)
            k = sample.previous[step, k]
    return total


@light_kernel
def _choose(coherence: CoherenceIndex, sample: _Sample, step: int, start: int, stop: int) -> None:
    """All of a hop's posts, or those nearest in time to the previous hop's, or the best of each period."""
    posts, merits = coherence.pairs.posts.ids, coherence.pairs.merits
    anchors = sample.sizes[step - 1] if step else 0
    size = sample.sizes[step] = min(stop - start, _SAMPLE)
    at = start
    for k in range(size):
        if stop - start > size and anchors:
            near = _seek(posts, start, stop, posts[sample.entries[step - 1, k * anchors // size]])
            at = min(max(at, near - size // anchors // 2), stop - (size - k))
        elif stop - start > size:
            low, high = start + (stop - start) * k // size, start + (stop - start) * (k + 1) // size
            at = low + int(np.argmax(merits[low:high]))
        sample.entries[step, k] = at
        at += 1


@light_kernel
def _load(coherence: CoherenceIndex, chain: Ids, sample: _Sample, step: int, k: int) -> None:
    post, names = coherence.pairs.posts.ids[sample.entries[step, k]], coherence.name_words
    words, weights = sample.words[step, k], sample.weights[step, k]
    count, norm, signature = 0, 0.0, np.uint64(0)
    for word in coherence.words.ids[coherence.words.starts[post] : coherence.words.starts[post + 1]]:
        skip = count == _WORDS or _among(words[:count], word)
        for entity in chain:
            skip |= _among(names.ids[names.starts[entity] : names.starts[entity + 1]], word)
        if not skip:
            words[count], weights[count] = word, coherence.salience[word]
            norm += weights[count] ** 2
            signature |= np.uint64(1) << np.uint64(word & 63)
            count += 1
    for i in range(count):
        weights[i] /= np.sqrt(norm)
    sample.norms[step, k] = np.sqrt(min(norm / _FULL_NORM, 1.0))
    sample.lengths[step, k], sample.signatures[step, k] = count, signature


@light_kernel
def _spans(coherence: CoherenceIndex, chain: Ids, sample: _Sample, step: int, k: int) -> bool:
    """Whether a post holds both ends of a longer chain, and so is no step on the way between them."""
    post = coherence.pairs.posts.ids[sample.entries[step, k]]
    return (
        len(chain) > 2
        and _entry(coherence.by_entity, chain[0], post) >= 0
        and _entry(coherence.by_entity, chain[-1], post) >= 0
    )


@light_kernel
def _extend(coherence: CoherenceIndex, bridge: int, sample: _Sample, step: int, k: int, spans: bool) -> None:
    """Reaches post k of this hop from the posts of the one before."""
    posts, merits, costs = coherence.pairs.posts.ids, coherence.pairs.merits, coherence.costs
    entry, earlier = sample.entries[step, k], sample.sizes[step - 1] if step else 0
    merit = merits[entry] * (_UNRELATED if spans else 1.0)
    topical = costs.bridge * min(coherence.entity_salience[bridge], 1.5) * merit
    sample.norms[step, k] *= not spans
    mean = best = 0.0 if earlier else 1.0
    sample.previous[step, k], sample.agreements[step, k] = -1, 1.0
    for j in range(earlier):
        before = sample.entries[step - 1, j]
        days = min(abs(coherence.times[posts[entry]] - coherence.times[posts[before]]) / DAY_MS, 3650.0)
        subject = _subject(sample, step, j, k, topical * merits[before])
        agreement = (subject + _UNRELATED) / np.sqrt(1 + days / costs.patience)
        mean += sample.means[step - 1, j] * agreement / earlier
        if sample.bests[step - 1, j] * agreement > best:
            best = sample.bests[step - 1, j] * agreement
            sample.previous[step, k], sample.agreements[step, k] = j, agreement
    sample.means[step, k], sample.bests[step, k] = mean * merit + _TINY, best * merit + _TINY


@light_kernel
def _subject(sample: _Sample, step: int, j: int, k: int, topical: float) -> float:
    cosine = largest = 0.0
    for a in range(sample.lengths[step, k]):
        word = sample.words[step, k, a]
        if sample.signatures[step - 1, j] >> np.uint64(word & 63) & np.uint64(1):
            for b in range(sample.lengths[step - 1, j]):
                if sample.words[step - 1, j, b] == word:
                    term = sample.weights[step, k, a] * sample.weights[step - 1, j, b]
                    cosine, largest = cosine + term, max(largest, term)
    if cosine > _SAME_TEXT:
        return 0.0
    fullness = float(sample.norms[step, k] * sample.norms[step - 1, j])
    return min(cosine - _ONE_WORD * largest, 0.5) * fullness + topical


@kernel
def _new_sample(hops: int) -> _Sample:
    shape = (hops, _SAMPLE)
    return _Sample(
        np.empty(shape, np.int64),
        np.empty(hops, np.int64),
        np.empty((hops, _SAMPLE, _WORDS), np.int32),
        np.empty((hops, _SAMPLE, _WORDS), np.float32),
        np.empty(shape, np.int64),
        np.empty(shape, np.uint64),
        np.empty(shape),
        np.empty(shape),
        np.empty(shape),
        np.empty(shape),
        np.empty(shape, np.int64),
    )


@light_kernel
def _support(coherence: CoherenceIndex, entry: int) -> float:
    return coherence.costs.support * float(np.log(coherence.pairs.supports[entry]))


@light_kernel
def _fame(coherence: CoherenceIndex, entity: int) -> float:
    posts = coherence.by_entity.starts[entity + 1] - coherence.by_entity.starts[entity]
    return coherence.costs.fame * float(np.log(np.float32(posts))) + coherence.costs.toll


@light_kernel
def _entry(partners: Ragged, entity: int, partner: int) -> int:
    stop = partners.starts[entity + 1]
    at = _seek(partners.ids, partners.starts[entity], stop, partner)
    return at if at < stop and partners.ids[at] == partner else -1


@light_kernel
def _seek(ids: Ids, at: int, stop: int, wanted: int) -> int:
    """The first position in the ascending `ids[at:stop]` that is not below `wanted`."""
    for _ in range(4):
        if at == stop or ids[at] >= wanted:
            return at
        at += 1
    while at < stop:
        middle = (at + stop) >> 1
        at, stop = (middle + 1, stop) if ids[middle] < wanted else (at, middle)
    return at


@light_kernel
def _among(ids: Ids, wanted: int) -> bool:
    found = False
    for each in ids:
        found |= each == wanted
    return found


@light_kernel
def _offer(best: Ids, priors: Floats, count: int, first: int, second: int, prior: float) -> int:
    """Keeps the `len(best)` highest priors in order, and returns how many there now are."""
    if count == len(best) and prior <= priors[count - 1]:
        return count
    at = min(count, len(best) - 1)
    while at > 0 and priors[at - 1] < prior:
        best[at, 0], best[at, 1], priors[at] = best[at - 1, 0], best[at - 1, 1], priors[at - 1]
        at -= 1
    best[at, 0], best[at, 1], priors[at] = first, second, prior
    return min(count + 1, len(best))
