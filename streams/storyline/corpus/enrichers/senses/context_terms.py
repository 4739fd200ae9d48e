"""A post's terms, by which namesakes are told apart: its words in order, and then its entities."""

from typing import NamedTuple

import numpy as np

from storyline.arrays.jit import kernel
from storyline.arrays.ops import distinct
from storyline.arrays.ragged import Ragged
from storyline.arrays.types import Hashes, Ids, Longs
from storyline.corpus.build import Corpus
from storyline.counts.features import hash_tagged
from storyline.entities.senses.contexts import Contexts, build_contexts
from storyline.entities.senses.embeddings import TermEmbeddings
from storyline.entities.types import Entity
from storyline.topics.tokeniser import hash_words

_ENTITY = 15  # a tag that no name or feature has
_ALIASES = 16
_MOST_WORDS = 100  # of a post
_MOST_ENTITIES = 20
MOST_TERMS = _MOST_WORDS + _MOST_ENTITIES


class ContextTerms(NamedTuple):
    """One numbering of a corpus's words and entities, the terms by which namesakes are told apart.

    An entity is hashed once a post has needed it.
    """

    corpus: Corpus
    hashes: Hashes

    @classmethod
    def from_corpus(cls, corpus: Corpus) -> "ContextTerms":
        """Numbers a corpus's words, and then its entities."""
        return cls(corpus, np.append(corpus.table.word_hashes, np.zeros(len(corpus.entities), np.uint64)))

    def rows(self, posts: Ids) -> Ragged:
        """Returns the terms of each of these posts: its words in order, and then its entities."""
        table, first = self.corpus.table, len(self.corpus.table.word_hashes)
        rows = Ragged(*_rows(table.words, table.members, posts, first))
        for term in distinct(rows.ids[self.hashes[rows.ids] == 0]).tolist():
            self.hashes[term] = hash_tagged(_ENTITY, self.corpus.entities[term - first].id)
        return rows

    def contexts(self, entity: int, posts: Ids, embeddings: TermEmbeddings) -> Contexts:
        """Returns the vectors of what surrounds an entity in each of these posts."""
        return build_contexts(
            self.rows(posts), self.hashes, _own_terms(self.corpus.entities[entity]), embeddings
        )


def _own_terms(entity: Entity) -> Hashes:
    names = [entity.name, *entity.aliases[:_ALIASES]]
    text = " ".join([*names, *(name.replace(" ", "") for name in names)]).replace("@", "")
    return np.append(hash_words([text])[1], np.uint64(hash_tagged(_ENTITY, entity.id)))


@kernel
def _rows(words: Ragged, members: Ragged, posts: Ids, first_entity: int) -> tuple[Longs, Ids]:
    spoken = np.minimum(words.starts[posts + 1] - words.starts[posts], _MOST_WORDS)
    named = np.minimum(members.starts[posts + 1] - members.starts[posts], _MOST_ENTITIES)
    starts = np.append(0, np.cumsum(spoken + named))
    terms = np.empty(starts[-1], np.int32)
    for row, post in enumerate(posts):
        for k in range(spoken[row]):
            terms[starts[row] + k] = words.ids[words.starts[post] + k]
        for k in range(named[row]):
            terms[starts[row] + spoken[row] + k] = first_entity + members.ids[members.starts[post] + k]
    return starts, terms
