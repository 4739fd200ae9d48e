"""Finds the reasons for a link: each a bridge that both ends' posts have, with a quote on each side.

    A ── p ── bridge ── q ── B       worth = share(bridge) · affinity(p, q)

A bridge is an entity, a hashtag or a phrase. Its share is its part in what the two ends have in common, so
one that everybody posts about has next to none. Two posts have affinity if they agree in words, names and
time, and if each is like many posts of the other end: the most similar two alone are often a coincidence.
"""

import re
from calendar import day_abbr, day_name, month_abbr, month_name
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from storyline.arrays.ops import distinct, intersection
from storyline.arrays.types import Floats, Ids, Longs, Mask
from storyline.corpus.table import Part
from storyline.counts.features import FeatureKind
from storyline.posts.times import DAY_MS
from storyline.snapshot.issues import Issue, Stop, find_subject, is_recurring
from storyline.snapshot.links.profiles import Subject
from storyline.snapshot.post_index import evidence_scores
from storyline.snapshot.reader import ViewReader
from storyline.snapshot.snapshot import lookup_words
from storyline.snapshot.text_search import posts_with_phrase
from storyline.topics.tokeniser import spell_phrase, spell_words

_POSTS = 256  # of each end, read
_QUOTABLE = 32  # of those, compared with each of the other end's
_TERMS = 32  # tried as bridges
_FULL_NORM = 6.0  # squared; a post of less says too little to be quoted
_ENOUGH_ALIKE, _TEMPLATE, _OWN_TEMPLATE = 0.5, 0.92, 0.7  # cosines
_PATIENCE_DAYS = 20.0
_TIMELY, _SHARE = 0.25, 0.7  # powers: of nearness in time, and of a bridge's share
_SURPRISING = 10.0  # a term that an end has this many times as often as other posts do counts half
_ENTITY_WEIGHT, _ENTITY_BONUS = 0.2, 1.5  # of its rarity, beside words' salience; of its share
_COVERED = 0.3  # what is left of a post's worth once a reason has its bridge
_LEAST_WORTH = 0.001  # of the first reason's
_EDGE_SALIENCE, _NAME_SALIENCE, _WORD_SALIENCE, _RARE_SALIENCE = 0.25, 0.8, 1.3, 2.2
_CALENDAR = {
    name.lower() for name in (*month_name, *month_abbr, *day_name, *day_abbr)
}  # bursty, yet no issue
_LONGEST_PHRASE = 5
_CLAUSE_END = re.compile(r"[,;:!?]\s|\w{4}\.\s")
_COMMON_SHARE, _FEW_POSTS = 0.02, 50  # an issue in more posts than both is everybody's


class Reason(NamedTuple):
    """A bridge, and a post that has it with each end."""

    bridge: Stop
    quotes: tuple[int, int]


class _Side(NamedTuple):
    """Some posts of one end as unit vectors, in coordinate form. Entities are numbered after words."""

    posts: Ids
    rows: Longs
    terms: Longs
    values: Floats


def find_reasons(reader: ViewReader, start: Subject, end: Subject, avoid: Ids) -> Iterator[Reason]:
    """Yields different reasons, best first. None rests on a post that has both ends or an avoided entity."""
    table = reader.view.table
    sides = [_read_side(reader, own, other, avoid) for own, other in ((start, end), (end, start))]
    terms = np.intersect1d(distinct(sides[0].terms), distinct(sides[1].terms), assume_unique=True)
    if not len(terms):
        return
    (lefts, left, left_profile), (rights, right, right_profile) = _quotable(sides, terms)
    affinity = _affinity(reader, lefts, rights, left @ right.T)
    affinity *= np.outer(
        (left @ right_profile) * evidence_scores(table, reader.view.index, lefts, *[start.entity] * 2),
        (right @ left_profile) * evidence_scores(table, reader.view.index, rights, *[end.entity] * 2),
    )
    shares = (left_profile * right_profile) ** _SHARE
    shares *= np.where(terms >= len(table.word_hashes), _ENTITY_BONUS, 1) * _surprise(reader, sides, terms)
    best = np.argsort(-shares, kind="stable")[:_TERMS]
    terms, shares, in_left, in_right = terms[best], shares[best], left[:, best].T > 0, right[:, best].T > 0
    having = in_left[:, :, None] & in_right[:, None, :]
    told: list[Subject] = [start, end]
    least, worths = 0.0, (having * affinity).max(axis=(1, 2)) * shares
    while worths.max() > least:
        at = int(worths.argmax())
        i, j = np.unravel_index((having[at] * affinity).argmax(), affinity.shape)
        quotes, worth = (int(lefts[i]), int(rights[j])), worths[at]
        shares[at] = worths[at] = 0
        if (bridge := _find_bridge(reader, int(terms[at]), quotes, told)) is not None:
            yield Reason(bridge, quotes)
            told.append(find_subject(reader, bridge))
            affinity *= np.outer(
                *(np.where(_among(each, told[-1].posts), _COVERED, 1) for each in (lefts, rights))
            )
            affinity[i] = affinity[:, j] = 0
            least, worths = least or _LEAST_WORTH * worth, (having * affinity).max(axis=(1, 2)) * shares


def _read_side(reader: ViewReader, own: Subject, other: Subject, avoid: Ids) -> _Side:
    table, index = reader.view.table, reader.view.index
    posts = reader.view.links.profiler.witnesses(own.posts, _POSTS)
    for unwanted in (other.posts, *map(index.by_entity.row, avoid.tolist())):
        posts = posts[~_among(posts, unwanted)]
    words, (starts, places) = table.words.take(posts), table.members.locate(posts)
    said = ~np.isin(words.ids, np.concatenate([own.name_words, other.name_words]), kind="sort")
    members = table.members.ids[places]
    named = (table.parts[places] != Part.AUTHOR) & (members != own.entity)
    rows = np.concatenate([words.owners[said], np.repeat(np.arange(len(posts)), np.diff(starts))[named]])
    cells = distinct(rows << 32 | np.concatenate([words.ids[said], members[named] + len(table.word_hashes)]))
    rows, terms = cells >> 32, cells & 0xFFFFFFFF
    is_word, values = terms < len(table.word_hashes), np.empty(len(terms))
    values[is_word] = index.salience[terms[is_word]]
    size = max(len(table.slots) + 1, _FEW_POSTS / _COMMON_SHARE)  # a name in all of a few posts is no hub
    values[~is_word] = _ENTITY_WEIGHT * np.log(size / _count_uses(reader, terms[~is_word]))
    return _Side(posts, rows, terms, values / np.sqrt(np.bincount(rows, values**2).clip(_FULL_NORM))[rows])


def _quotable(sides: list[_Side], terms: Longs) -> Iterator[tuple[Ids, Floats, Floats]]:
    """Yields each side's posts that are most like the other side, their shared terms, and the side's sum."""
    shared = []
    for side in sides:
        columns = terms.searchsorted(side.terms).clip(max=len(terms) - 1)
        kept = terms[columns] == side.terms
        rows, columns, values = side.rows[kept], columns[kept], side.values[kept]
        sums, counts = np.bincount(columns, values), np.bincount(columns)
        shared.append((rows, columns, values, sums / np.sqrt(counts + 1)))
    for side, (rows, columns, values, own), (*_, other) in zip(sides, shared, shared[::-1], strict=True):
        likeness = np.bincount(rows, values * other[columns], len(side.posts))
        best = np.sort(np.argsort(-likeness, kind="stable")[:_QUOTABLE])
        places = np.full(len(side.posts), len(best))
        places[best] = np.arange(len(best))
        matrix = np.zeros((len(best) + 1, len(terms)))
        matrix[places[rows], columns] = values
        yield side.posts[best], matrix[:-1], own


def _surprise(reader: ViewReader, sides: list[_Side], terms: Longs) -> Floats:
    """Returns a weight near 1 for a term that both ends have far more often than other posts, else less."""
    expected, weights = _count_uses(reader, terms) / len(reader.view.table.slots), np.ones(len(terms))
    for side in sides:
        ordered = np.sort(side.terms)
        seen = (ordered.searchsorted(terms, "right") - ordered.searchsorted(terms)) / len(side.posts)
        weights *= seen / (seen + _SURPRISING * expected)
    return weights


def _count_uses(reader: ViewReader, terms: Longs) -> Longs:
    index, words = reader.view.index, len(reader.view.table.word_hashes)
    uses, is_word = np.empty(len(terms), np.int64), terms < words
    for kind, starts, own in (
        (is_word, index.by_word.starts, terms),
        (~is_word, index.by_entity.starts, terms - words),
    ):
        uses[kind] = starts[own[kind] + 1] - starts[own[kind]]
    return uses


def _affinity(reader: ViewReader, lefts: Ids, rights: Ids, cosines: Floats) -> Floats:
    """Returns how well each two posts agree. A text that the other end has too agrees with none."""
    table = reader.view.table
    authors = table.author_hashes[lefts, None]
    one_author = (authors == table.author_hashes[rights]) & (authors != 0)
    automatic = cosines > np.where(one_author, _OWN_TEMPLATE, _TEMPLATE)
    automatic |= table.copy_groups[lefts, None] == table.copy_groups[rights]
    original = np.outer(~automatic.any(axis=1), ~automatic.any(axis=0))
    days = np.abs(table.times[lefts, None] / DAY_MS - table.times[rights] / DAY_MS).clip(max=3650)
    affinity: Floats = cosines.clip(max=_ENOUGH_ALIKE) * original / (1 + days / _PATIENCE_DAYS) ** _TIMELY
    return affinity


def _find_bridge(reader: ViewReader, term: int, quotes: tuple[int, int], told: list[Subject]) -> Stop | None:
    """Returns the entity or issue that a term of two posts is part of, unless it has been told.

    An entity whose name holds an end's is most likely that end again, and is no bridge.
    """
    table, names = reader.view.table, reader.view.coherence.name_words
    taken = {word for each in told for word in each.name_words.tolist()}
    entity = term - len(table.word_hashes)
    if entity >= 0:
        words = _name(reader, entity)
        ends = (_name(reader, each.entity) for each in told[:2] if each.entity >= 0)
        twin = any(set() < end <= words and -1 not in end for end in ends)
        repeats = any(entity == each.entity for each in told) or set() < words <= taken
        return None if twin or repeats else entity
    if term in taken:
        return None
    for entity in intersection(*map(table.members.row, quotes)).tolist():
        if term in names.row(entity):
            return _find_bridge(reader, entity + len(table.word_hashes), quotes, told)
    most = max(_COMMON_SHARE * len(table.slots), _FEW_POSTS)
    for issue in _issues_around(reader, term, quotes, taken):
        posts = find_subject(reader, issue).posts
        quoted = _among(np.array(quotes, np.int32), posts).all()
        recurs = is_recurring(reader, posts) and (
            len(issue.words.split()) > 1 or issue.hashtag or _stands_alone(reader, issue, quotes, told)
        )
        if quoted and len(posts) <= most and recurs:
            return issue
    return None


def _name(reader: ViewReader, entity: int) -> set[int]:
    """Returns the words of an entity's main name, if it is no bare handle. -1 is any that no post has."""
    return set(lookup_words(reader.view.table, [reader.entity(entity).bare_name]).ids.tolist())


def _stands_alone(reader: ViewReader, word: Issue, quotes: tuple[int, int], told: list[Subject]) -> bool:
    """Tells whether one word is an issue. Any two posts share some word by luck.

    So each end needs it in several posts, unless it is rare and both quotes write it as a name.
    """
    subject, profiler = find_subject(reader, word), reader.view.links.profiler
    salience = reader.view.index.salience[subject.name_words].min()
    as_name = not any((spell_phrase(reader.quote(post).text, word.words) or "").islower() for post in quotes)
    if word.words in _CALENDAR or salience < (_NAME_SALIENCE if as_name else _WORD_SALIENCE):
        return False
    least = 1 if as_name and salience >= _RARE_SALIENCE else 2
    return all(
        len(profiler.witnesses(intersection(subject.posts, end.posts), 8)) >= least for end in told[:2]
    )


def _issues_around(
    reader: ViewReader, word: int, quotes: tuple[int, int], taken: set[int]
) -> Iterator[Issue]:
    """Yields what a word of two posts may be part of: a hashtag, their longest common phrase, or itself."""
    table, salience = reader.view.table, reader.view.index.salience
    post = reader.observation(quotes[0]).post
    spellings = spell_words(post.text)
    spelled = spellings.get(int(table.word_hashes[word]), "")
    tag = Issue.from_text(f"#{spelled}")
    if reader.view.weights[FeatureKind.HASHTAG] and tag.hashtag in post.hashtags:
        yield tag
    first, second = (table.words.row(each).tolist() for each in quotes)
    i, j = first.index(word), second.index(word)
    before = _common_run(first[:i][::-1], second[:j][::-1], taken)
    phrase = [*before[::-1], word, *_common_run(first[i + 1 :], second[j + 1 :], taken)]
    while len(phrase) > 1:
        written = [spellings.get(each, "") for each in table.word_hashes[phrase].tolist()]
        edge = min(
            (at for at in (0, -1) if phrase[at] != word), key=lambda at: salience[phrase[at]], default=0
        )
        telling = salience[phrase[edge]] >= _EDGE_SALIENCE or _is_fixed(reader, phrase, edge)
        broken = _CLAUSE_END.search(spell_phrase(post.text, " ".join(written)) or "")
        if len(phrase) <= _LONGEST_PHRASE and telling and not broken:
            yield Issue.from_text(" ".join(written))
        del phrase[edge]
    if len(spelled) > 2 and not spelled.isdigit():
        yield Issue.from_text(spelled)


def _is_fixed(reader: ViewReader, phrase: list[int], edge: int) -> bool:
    """Tells whether a phrase seldom comes without its first or last word, as "Green New" without "Deal"."""
    table, index = reader.view.table, reader.view.index
    if len(index.by_word.row(phrase[edge])) > _COMMON_SHARE * len(table.slots):
        return False
    whole, rest = (np.array(each, np.int32) for each in (phrase, phrase[:-1] if edge else phrase[1:]))
    return 2 * len(posts_with_phrase(table, index, whole)) > len(posts_with_phrase(table, index, rest))


def _common_run(first: list[int], second: list[int], taken: set[int]) -> list[int]:
    run = []
    for one, other in zip(first[:_LONGEST_PHRASE], second, strict=False):
        if one != other or one in taken:
            break
        run.append(one)
    return run


def _among(posts: Ids, others: Ids) -> Mask:
    """Returns which of some posts are among ascending others."""
    among: Mask = others.searchsorted(posts, "right") > others.searchsorted(posts)
    return among
