"""Spells out words, and the terms that an expansion rests on."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from storyline.counts.features import Kind, value_of
from storyline.messages.queries import Term
from storyline.snapshot.reader import Quoting
from storyline.topics.expansion import Expansion
from storyline.topics.tokeniser import spell_words

_SIGILS = {Kind.HASHTAG: "#", Kind.MENTION: "@"}
_VOTERS = 5


def spelling_of(quoting: Quoting, word: int) -> str:
    """In lower case, as its first post has it; or, if that is accented or styled, as most of a few do."""
    posts, wanted = quoting.view.index.by_word.row(word), int(quoting.view.table.word_hashes[word])
    spellings = (
        spell_words(quoting.observation(post).post.text)[wanted].lower()
        for post in posts[:: -(-len(posts) // _VOTERS)]
    )
    first = next(spellings)
    return first if first.isascii() else Counter([first, *spellings]).most_common(1)[0][0]


def terms_of(quoting: Quoting, expansion: Expansion) -> Iterator[Term]:
    """Those that tell the related posts apart best come first. A hashtag stands for its word too."""
    table, index = quoting.view.table, quoting.view.index
    telling = expansion.weights * np.sqrt(expansion.uses) * (expansion.uses > 1)
    seen = set()
    for term in np.argsort(-telling, kind="stable")[: np.count_nonzero(telling > 0)].tolist():
        if (feature := term - len(table.word_hashes)) < 0:
            text = spelling_of(quoting, term)
        else:
            post, wanted = (
                quoting.observation(index.by_feature.row(feature)[0]).post,
                int(table.feature_hashes[feature]),
            )
            text = _SIGILS.get(Kind.of(wanted), "") + value_of(post, wanted)
        if text.lstrip("#") not in seen:
            seen.add(text.lstrip("#"))
            yield Term(text, float(expansion.weights[term]), int(expansion.uses[term]))
