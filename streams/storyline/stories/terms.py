"""Spells out the terms that an expansion rests on."""

from collections.abc import Iterator

import numpy as np

from storyline.graph.features import Kind, value_of
from storyline.stories.messages import Term
from storyline.stories.quoting import Quoting
from storyline.topics.expansion import Expansion
from storyline.topics.words import spell_words

_SIGILS = {Kind.HASHTAG: "#", Kind.MENTION: "@"}


def terms_of(quoting: Quoting, expansion: Expansion) -> Iterator[Term]:
    """Those that tell the related posts apart best come first. A hashtag stands for its word too."""
    table, index = quoting.view.table, quoting.view.index
    telling = expansion.weights * np.sqrt(expansion.uses) * (expansion.uses > 1)
    seen = set()
    for term in np.argsort(-telling, kind="stable")[: np.count_nonzero(telling > 0)].tolist():
        if (feature := term - len(table.word_hashes)) < 0:
            post = quoting.observation(index.by_word.row(term)[0]).post
            text = spell_words(post.text)[int(table.word_hashes[term])].casefold()
        else:
            post, wanted = (
                quoting.observation(index.by_feature.row(feature)[0]).post,
                int(table.feature_hashes[feature]),
            )
            text = _SIGILS.get(Kind.of(wanted), "") + value_of(post, wanted)
        if text.lstrip("#") not in seen:
            seen.add(text.lstrip("#"))
            yield Term(text, float(expansion.weights[term]), int(expansion.uses[term]))
