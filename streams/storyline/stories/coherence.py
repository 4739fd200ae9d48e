"""Scores a chain by how well the posts of its hops agree, and searches for chains that score well.

    A ──── X ──── B        score = Σ hops    log merit(post) + support · log(the pair's summed merit)
      post   post                + Σ bridges log cosine(posts) − delay(posts) − fame · log(X's posts) − toll
         ╰───╯
    subject and time       The cosine is over TF-IDF, without the words of the chain's own names.

The posts are chosen jointly, by Viterbi's method over a bounded sample of each hop's posts.
"""

from typing import NamedTuple

import numpy as np

from storyline.arrays import Floats, Hashes, Ids, Longs, Rows, Singles, kernel, light_kernel
from storyline.stories.index import Pairs

UNSUPPORTED = -1e6  # added for a hop without a post
_SAMPLE = 48  # posts a hop
_WORDS = 32  # words a post
_BRIDGES = 48  # two-hop chains scored
_REACH = 24  # partners of each end tried for three hops
_LONGER = 16  # three-hop chains scored
_DAY_MS = 86_400_000
_UNRELATED = 0.004  # the cosine of posts with no word in common


class Costs(NamedTuple):
    support: float = 0.3
    fame: float = 0.25
    delay: float = 0.5  # times log(1 + days apart / patience)
    patience: float = 3.0
    toll: float = 0.0


class Subjects(NamedTuple):
    """What coherence reads of a view."""

    pairs: Pairs
    activity: Longs  # the starts of each entity's posts
    times: Longs
    words: Rows
    rarities: Singles
    name_words: Rows
    costs: Costs


class _Sample(NamedTuple):
    """Some posts of each hop, with their words as unit vectors."""

    entries: Longs  # positions in `pairs.posts`
    sizes: Longs
    words: Ids
    weights: Singles
    lengths: Longs
    signatures: Hashes
    scores: Floats
    cosines: Floats  # with the best post of the hop before
    previous: Longs


@kernel
def rate(subjects: Subjects, chain: Ids) -> tuple[float, float, Ids]:
    """A chain's score, the least cosine between its posts, and each hop's post or -1."""
    quotes = np.empty(len(chain) - 1, np.int32)
    score, cosine = _rate(subjects, chain, _new_sample(len(quotes)), quotes)
    return score, cosine, quotes


@kernel
def bridges(subjects: Subjects, start: int, end: int, avoid: Ids, max_hops: int) -> tuple[Ids, Floats]:
    """Promising chains of two and three hops, as their inner entities (padded with -1), and their scores."""
    ids, starts = subjects.pairs.partners.ids, subjects.pairs.partners.starts
    inner, priors = np.full((_BRIDGES + _LONGER, 2), -1, np.int32), np.empty(_BRIDGES + _LONGER)
    few, many = (
        (start, end) if starts[start + 1] - starts[start] < starts[end + 1] - starts[end] else (end, start)
    )
    count, other = 0, starts[many]
    for entry in range(starts[few], starts[few + 1] if max_hops > 1 else 0):
        other = _seek(ids, other, starts[many + 1], ids[entry])
        if other < starts[many + 1] and ids[other] == ids[entry] and not _among(avoid, ids[entry]):
            prior = _support(subjects, entry) + _support(subjects, other) - _fame(subjects, ids[entry])
            count = _offer(inner[:_BRIDGES], priors, count, ids[entry], -1, prior)
    if max_hops > 2:
        count += _longer(subjects, start, end, avoid, inner[count : count + _LONGER], priors[count:])
    sample, chain, quotes = _new_sample(3), np.empty(4, np.int32), np.empty(3, np.int32)
    for i in range(count):
        hops = 2 if inner[i, 1] < 0 else 3
        chain[0], chain[1], chain[2] = start, inner[i, 0], inner[i, 1]
        chain[hops] = end
        priors[i], _ = _rate(subjects, chain[: hops + 1], sample, quotes)
    return inner[:count], priors[:count]


@kernel
def closest(subjects: Subjects, entity: int, other: int, avoid: Ids) -> tuple[Ids, Floats]:
    """An entity's most promising partners but `other`, best first, and their priors."""
    partners = subjects.pairs.partners
    best, priors, count = np.empty((_REACH, 2), np.int32), np.empty(_REACH), 0
    for entry in range(partners.starts[entity], partners.starts[entity + 1]):
        partner = partners.ids[entry]
        prior = _support(subjects, entry) - _fame(subjects, partner)
        if (count < _REACH or prior > priors[-1]) and partner != other and not _among(avoid, partner):
            count = _offer(best, priors, count, partner, -1, prior)
    return best[:count, 0].copy(), priors[:count]


@light_kernel
def shared_posts(subjects: Subjects, left: int, right: int) -> int:
    entry = _entry(subjects.pairs.partners, left, right)
    return 0 if entry < 0 else subjects.pairs.posts.starts[entry + 1] - subjects.pairs.posts.starts[entry]


@kernel
def _longer(subjects: Subjects, start: int, end: int, avoid: Ids, inner: Ids, priors: Floats) -> int:
    firsts, first_priors = closest(subjects, start, end, avoid)
    lasts, last_priors = closest(subjects, end, start, avoid)
    count = 0
    for i, first in enumerate(firsts):
        for j, last in enumerate(lasts):
            entry = _entry(subjects.pairs.partners, first, last)
            if entry >= 0:
                prior = first_priors[i] + _support(subjects, entry) + last_priors[j]
                count = _offer(inner, priors, count, first, last, prior)
    return count


@light_kernel
def _rate(subjects: Subjects, chain: Ids, sample: _Sample, quotes: Ids) -> tuple[float, float]:
    hops, posts, partners = len(chain) - 1, subjects.pairs.posts, subjects.pairs.partners
    head, tail = shared_posts(subjects, chain[0], chain[1]), shared_posts(subjects, chain[-2], chain[-1])
    backward = head > tail or (head == tail and chain[0] > chain[-1])  # the sample starts where posts are few
    total = 0.0
    for entity in chain[1:-1]:
        total -= _fame(subjects, entity)
    for step in range(hops):
        hop = hops - 1 - step if backward else step
        entry = _entry(partners, chain[hop], chain[hop + 1])
        sample.sizes[step] = 0
        total += UNSUPPORTED if entry < 0 else _support(subjects, entry)
        if entry >= 0:
            _choose(subjects, sample, step, posts.starts[entry], posts.starts[entry + 1])
        for k in range(sample.sizes[step]):
            _load(subjects, chain, sample, step, k)
            _extend(subjects, sample, step, k)
    k, weakest = -1, 1.0
    for step in range(hops - 1, -1, -1):
        if k < 0 and sample.sizes[step]:
            k = int(np.argmax(sample.scores[step, : sample.sizes[step]]))
            total += sample.scores[step, k]
        quotes[hops - 1 - step if backward else step] = -1 if k < 0 else posts.ids[sample.entries[step, k]]
        weakest = 0.0 if k < 0 else min(weakest, sample.cosines[step, k])
        k = -1 if k < 0 else sample.previous[step, k]
    return total, weakest


@light_kernel
def _choose(subjects: Subjects, sample: _Sample, step: int, start: int, stop: int) -> None:
    """All of a hop's posts, or those nearest in time to the previous hop's, or the best of each period."""
    posts, merits = subjects.pairs.posts.ids, subjects.pairs.merits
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
def _load(subjects: Subjects, chain: Ids, sample: _Sample, step: int, k: int) -> None:
    post, names = subjects.pairs.posts.ids[sample.entries[step, k]], subjects.name_words
    words, weights = sample.words[step, k], sample.weights[step, k]
    count, norm, signature = 0, 0.0, np.uint64(0)
    for word in subjects.words.ids[subjects.words.starts[post] : subjects.words.starts[post + 1]]:
        skip = count == _WORDS or _among(words[:count], word)
        for entity in chain:
            skip |= _among(names.ids[names.starts[entity] : names.starts[entity + 1]], word)
        if not skip:
            words[count], weights[count] = word, subjects.rarities[word]
            norm += weights[count] ** 2
            signature |= np.uint64(1) << np.uint64(word & 63)
            count += 1
    norm = np.sqrt(max(norm, 4 * np.log(len(subjects.times) + 1) ** 2 / 2))  # a word or two is no subject
    for i in range(count):
        weights[i] /= norm
    sample.lengths[step, k], sample.signatures[step, k] = count, signature


@light_kernel
def _extend(subjects: Subjects, sample: _Sample, step: int, k: int) -> None:
    """The best way to reach post k of this hop from a post of the one before."""
    posts, costs = subjects.pairs.posts.ids, subjects.costs
    post = posts[sample.entries[step, k]]
    best, sample.previous[step, k], sample.cosines[step, k] = 0.0, -1, 1.0
    for j in range(sample.sizes[step - 1] if step else 0):
        before = posts[sample.entries[step - 1, j]]
        cosine = _cosine(sample, step, j, k)
        days = min(abs(subjects.times[post] - subjects.times[before]) / _DAY_MS, 3650.0)
        score = sample.scores[step - 1, j] + np.log(cosine + _UNRELATED)
        if j == 0 or score > best:
            score -= costs.delay * np.log1p(days / costs.patience)
        if j == 0 or score > best:
            best, sample.previous[step, k], sample.cosines[step, k] = score, j, cosine
    sample.scores[step, k] = best + np.log(subjects.pairs.merits[sample.entries[step, k]])


@light_kernel
def _cosine(sample: _Sample, step: int, j: int, k: int) -> float:
    cosine = 0.0
    for a in range(sample.lengths[step, k]):
        word = sample.words[step, k, a]
        if sample.signatures[step - 1, j] >> np.uint64(word & 63) & np.uint64(1):
            for b in range(sample.lengths[step - 1, j]):
                if sample.words[step - 1, j, b] == word:
                    cosine += sample.weights[step, k, a] * sample.weights[step - 1, j, b]
    # One text twice adds nothing: it is the same post, or a template sent to one account after another.
    return 0.05 if cosine > 0.9 else min(cosine, 0.6)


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
        np.empty(shape, np.int64),
    )


@light_kernel
def _support(subjects: Subjects, entry: int) -> float:
    return subjects.costs.support * float(np.log(subjects.pairs.supports[entry]))


@light_kernel
def _fame(subjects: Subjects, entity: int) -> float:
    posts = subjects.activity[entity + 1] - subjects.activity[entity]
    return subjects.costs.fame * float(np.log(np.float32(posts))) + subjects.costs.toll


@light_kernel
def _entry(partners: Rows, entity: int, partner: int) -> int:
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
