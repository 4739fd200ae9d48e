"""Answers the question of which terms some seed words grow into, and spells hashed words out."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice

import numpy as np

from storyline.counts.features import FeatureKind, feature_value
from storyline.messages.queries import (
    ExpandedTerms,
    SeedQuery,
    Term,
)
from storyline.snapshot.focus import expand_matches
from storyline.snapshot.loaded import LoadedSnapshot
from storyline.snapshot.reader import ViewReader
from storyline.snapshot.view import match_seeds
from storyline.topics.expansion import Expansion
from storyline.topics.tokeniser import spell_words

_SIGILS = {FeatureKind.HASHTAG: "#", FeatureKind.MENTION: "@"}
_VOTERS = 5


def expand_seeds(snapshot: LoadedSnapshot, query: SeedQuery) -> ExpandedTerms:
    """Grows seed words into the weighted terms of their subject, by Dynamic Query Expansion."""
    table, index = snapshot.whole.view.table, snapshot.whole.view.index
    matches = match_seeds(table, index, query.seeds)
    expansion = expand_matches(table, index, matches)
    terms = list(islice(ranked_terms(snapshot.whole, expansion), query.limit))
    return ExpandedTerms(matching=len(matches), related=len(expansion.posts), terms=terms)


def spell_word(reader: ViewReader, word: int) -> str:
    """Returns the lower-case spelling of a word that the table knows only by number.

    It is read from the word's first post or, if accented or styled there, from the majority of a few.
    """
    posts, wanted = reader.view.index.by_word.row(word), int(reader.view.table.word_hashes[word])
    spellings = (
        spell_words(reader.observation(post).post.text)[wanted].lower()
        for post in posts[:: -(-len(posts) // _VOTERS)]
    )
    first = next(spellings)
    return first if first.isascii() else Counter([first, *spellings]).most_common(1)[0][0]


def ranked_terms(reader: ViewReader, expansion: Expansion) -> Iterator[Term]:
    """Yields an expansion's terms as text, the most distinctive first. A hashtag stands for its word too."""
    table, index = reader.view.table, reader.view.index
    telling = expansion.weights * np.sqrt(expansion.uses) * (expansion.uses > 1)
    seen = set()
    for term in np.argsort(-telling, kind="stable")[: np.count_nonzero(telling > 0)].tolist():
        if (feature := term - len(table.word_hashes)) < 0:
            text = spell_word(reader, term)
        else:
            post, wanted = (
                reader.observation(index.by_feature.row(feature)[0]).post,
                int(table.feature_hashes[feature]),
            )
            text = _SIGILS.get(FeatureKind.of(wanted), "") + feature_value(post, wanted)
        if text.lstrip("#") not in seen:
            seen.add(text.lstrip("#"))
            yield Term(text, float(expansion.weights[term]), int(expansion.uses[term]))
