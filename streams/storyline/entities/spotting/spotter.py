"""Finds a corpus's known names in the words of posts, and describes each place where one stands."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from storyline.arrays.jit import kernel
from storyline.arrays.ops import lookup_sorted
from storyline.arrays.ragged import Ragged
from storyline.arrays.types import Hashes, Ids, Longs, Mask, Shorts
from storyline.counts.word_shapes import BREAK, CAPITAL, CLOSED, HASHTAG, STOP, TICKER, UPPER
from storyline.entities import lexicons
from storyline.entities.dictionary import Dictionary
from storyline.entities.documents import Documents
from storyline.entities.keys import written_form
from storyline.entities.spotting.phrases import Matches, PhraseTable
from storyline.posts.names import Name, Role, fold_name
from storyline.topics.tokeniser import hash_words

# What is true of a match: the number of each bit of its cues.
(
    RECOGNISED,  # the recogniser found this name in the post
    SMALL,  # it has no capital
    SHOUTED,
    TAGGED,  # it is a hashtag
    SYMBOL,  # it is a ticker
    SENTENCE_CASE,  # its text keeps capitals for names
    INNER_CAPITAL,  # it has a capital inside a sentence of such a text
    AFTER_CAPITAL,  # in such a text, the word before it has one, and is no title
    BEFORE_CAPITAL,
    AFTER_TITLE,
    AFTER_DETERMINER,
    AFTER_INDEFINITE,
    AFTER_LOCATIVE,
    AFTER_FIRST_NAME,
    AFTER_STORM,
    POSSESSIVE,
) = range(CUES := 16)

_WORD_CLASSES = (
    lexicons.TITLES,
    lexicons.DETERMINERS,
    lexicons.INDEFINITES,
    lexicons.LOCATIVES,
    lexicons.COMMON_NAMES,
    lexicons.STORMS,
    ["s"],
)
_SHORTEST_JOINED = 6  # letters, before a name is also looked for without its spaces
_INNER_MARK = re.compile(r"\w['’.]\w")
_TAG_PARTS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|\d+")


class Spots(NamedTuple):
    """The places where known names stand in posts, and the cues around each."""

    matches: Matches  # their values are keys
    cues: Ids
    before: Ids  # the word that runs on into each, or -1
    after: Ids

    def has(self, cue: int) -> Mask:
        """Returns whether a cue holds at each place."""
        return np.asarray(self.cues & (1 << cue) != 0)

    def keep(self, wanted: Mask) -> "Spots":
        """Returns the places that a mask selects."""
        kept = np.flatnonzero(wanted)
        return Spots(self.matches.keep(kept), self.cues[kept], self.before[kept], self.after[kept])


class Spotter:
    """Matches all of a dictionary's names and tickers against posts' words at once."""

    def __init__(self, dictionary: Dictionary, spellings: Sequence[Name], uses: Longs) -> None:
        keys = dictionary.keys
        only_given = dictionary.given & (dictionary.by_role[:, : Role.GIVEN].sum(axis=1) == 0)
        sought = np.flatnonzero(dictionary.names & ~only_given).tolist()
        phrases = [(keys[key], key) for key in sought]
        written = [(text, dictionary.index.get(key, -1)) for key, text in dictionary.unposted.items()]
        recognised = zip(spellings, dictionary.of_name.tolist(), uses.tolist(), strict=True)
        written += [(name.text, key) for name, key, used in recognised if used and name.role < Role.GIVEN]
        punctuated = {(text, key) for text, key in written if key >= 0 and _INNER_MARK.search(text)}
        phrases += sorted((written_form([text], keys[key]) or "", key) for text, key in punctuated)
        joined = [(keys[key].replace(" ", ""), key) for key in sought if " " in keys[key]]
        phrases += [
            phrase
            for phrase in joined
            if len(phrase[0]) >= _SHORTEST_JOINED and phrase[0] not in lexicons.VAGUE
        ]
        texts, values = [text for text, _ in phrases], np.array([key for _, key in phrases], np.int32)
        self._table = PhraseTable(*hash_words(texts), values)
        tickers = np.flatnonzero(dictionary.tickers).astype(np.int32)
        symbols = first_words([keys[key] for key in tickers.tolist()])
        self._tickers = np.sort(symbols), tickers[np.argsort(symbols)]

    def spot_tickers(self, documents: Documents) -> tuple[Ids, Ids]:
        """Returns the post and the key of each ticker."""
        return find_tagged(documents, TICKER, *self._tickers)

    def spot(self, documents: Documents, named: Ragged) -> Spots:
        """Finds every match, nested ones too. `named` has the keys that each post is known to have."""
        rows, shapes = documents.words, documents.shapes
        matches = self._table.find(rows, documents.word_hashes, shapes & (BREAK | HASHTAG | TICKER) != 0)
        classes = np.zeros(len(documents.word_hashes), np.int32)
        for cue, hashes in enumerate(_class_hashes(), AFTER_TITLE):
            classes[np.isin(documents.word_hashes, hashes)] |= 1 << cue
        spots = Spots(
            matches, *_describe(matches, rows, shapes, find_sentence_case(rows, shapes), classes, named)
        )
        return spots.keep(shapes[matches.firsts] & CLOSED == 0)


def find_tagged(documents: Documents, sigil: int, hashes: Hashes, values: Ids) -> tuple[Ids, Ids]:
    """Returns the post and the value of each word that has this sigil and one of the ascending `hashes`."""
    places = np.flatnonzero(documents.shapes & (sigil | CLOSED) == sigil)
    found = lookup_sorted(documents.word_hashes[documents.words.ids[places]], hashes, values)
    return documents.words.row_indices_at(places[found >= 0]), found[found >= 0]


def split_hashtags(tags: Iterable[str], known: Mapping[str, int]) -> tuple[Hashes, Ids]:
    """Finds the hashtags that hold a known name (`#GlobexKnew`). Returns their sorted hashes and names."""
    found: dict[str, tuple[int, int]] = {}
    openings, refused = {name.partition(" ")[0] for name in known}, set()
    for tag in (tag[1:] for tag in tags if tag[0] == "#" and "_" not in tag):
        parts = fold_name(" ".join(_TAG_PARTS.findall(tag))).split()
        starts = (at for at, part in enumerate(parts) if part in openings)
        runs = (" ".join(parts[at : at + size]) for at in starts for size in range(1, 5))
        if held := [(len(run), known[run]) for run in runs if run in known]:
            found[tag.lower()] = max(*held, found.get(tag.lower(), (0, 0)))
        else:
            refused.add(tag.lower())  # so `#ActonNow` counts for nothing beside `#ActOnNow`
    found = {tag: name for tag, name in found.items() if tag not in refused}
    hashes = first_words(list(found))
    keys = np.array([key for _, key in found.values()], np.int32)
    order = np.lexsort((keys, hashes))
    return hashes[order], keys[order]


def first_words(texts: Sequence[str]) -> Hashes:
    """The hash of each text's first word, or 0."""
    starts, hashes = hash_words(texts)
    return np.where(np.diff(starts) > 0, np.append(hashes, np.uint64(0))[starts[:-1]], np.uint64(0))


@cache
def _class_hashes() -> list[Hashes]:
    return [first_words(sorted(each)) for each in _WORD_CLASSES]


@kernel
def find_sentence_case(rows: Ragged, shapes: Shorts) -> Mask:
    """Finds the texts that keep capitals for names, unlike a headline or a shout."""
    cased = np.zeros(len(rows.starts) - 1, np.bool_)
    for row in range(len(cased)):
        plain = capitals = 0
        for shape in shapes[rows.starts[row] : rows.starts[row + 1]]:
            if not shape & (HASHTAG | TICKER | BREAK):
                plain, capitals = plain + 1, capitals + (shape & CAPITAL)
        cased[row] = 2 * capitals <= plain
    return cased


@kernel
def _describe(
    matches: Matches, rows: Ragged, shapes: Shorts, cased: Mask, classes: Ids, named: Ragged
) -> tuple[Ids, Ids, Ids]:
    count = len(matches.rows)
    cues, before, after = (
        np.zeros(count, np.int32),
        np.full(count, -1, np.int32),
        np.full(count, -1, np.int32),
    )
    apart = BREAK | HASHTAG | TICKER
    for n in range(count):
        row, first, stop = matches.rows[n], matches.firsts[n], matches.stops[n]
        shape, cue = shapes[first], cased[row] << SENTENCE_CASE
        for at in range(named.starts[row], named.starts[row + 1]):
            cue |= (named.ids[at] == matches.values[n]) << RECOGNISED
        if shape & (HASHTAG | TICKER):
            cue |= 1 << (TAGGED if shape & HASHTAG else SYMBOL)
        else:
            cue |= ((shape | shapes[stop - 1]) & CAPITAL == 0) << SMALL | (shape & UPPER != 0) << SHOUTED
            cue |= (cased[row] and shape & (CAPITAL | BREAK | STOP) == CAPITAL) << INNER_CAPITAL
        if not shape & BREAK:
            kinds = classes[rows.ids[first - 1]] & ~(1 << POSSESSIVE)
            if not shape & STOP or kinds & (1 << AFTER_TITLE):
                before[n], cue = rows.ids[first - 1], cue | kinds
                inner = shapes[first - 1] & (CAPITAL | apart | STOP) == CAPITAL
                cue |= (cased[row] and inner and not kinds & (1 << AFTER_TITLE)) << AFTER_CAPITAL
        if stop < rows.starts[row + 1] and not shapes[stop] & (apart | STOP):
            after[n], cue = rows.ids[stop], cue | classes[rows.ids[stop]] & (1 << POSSESSIVE)
            cue |= (cased[row] and shapes[stop] & CAPITAL != 0) << BEFORE_CAPITAL
        cues[n] = cue
    return cues, before, after
