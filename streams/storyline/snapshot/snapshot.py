"""Everything that answers a request, built from the corpus and never changed."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from storyline.arrays.ops import looked_up
from storyline.arrays.ragged import Rows
from storyline.corpus.build import Corpus
from storyline.corpus.matrix import weigh
from storyline.corpus.table import PostTable
from storyline.entities.corrections import Corrections
from storyline.entities.types import Entity
from storyline.graph.similarity_graph import Network, network_of
from storyline.posts.records import Correction
from storyline.snapshot.coherence import Costs, Subjects
from storyline.snapshot.entity_index import Listing, listing_of
from storyline.snapshot.null_model import Chance, Sample
from storyline.snapshot.post_index import PostIndex, index_of
from storyline.topics.summaries import Summaries, summarise
from storyline.topics.tokeniser import hash_words

_ALIASES = 8  # of an entity, whose words are not a post's subject
_TOPIC_WORDS = 6


class Snapshot(NamedTuple):
    listing: Listing
    weights: tuple[float, ...]
    table: PostTable
    network: Network
    post_index: PostIndex
    name_words: Rows
    samples: list[Sample]
    topics: Summaries
    hidden: list[str]  # names, as the analysts wrote them


def snapshot_of(
    corpus: Corpus, weights: tuple[float, ...], corrections: Iterable[Correction] = ()
) -> Snapshot:
    table = corpus.table
    index = index_of(table)
    name_words = _name_words(corpus.entities, table)
    return Snapshot(
        listing=listing_of(corpus.entities, index.by_entity.lengths),
        weights=weights,
        table=table,
        network=network_of(weigh(table, corpus.counts, weights)),
        post_index=index,
        name_words=name_words,
        samples=Chance(subjects_of(table, index, name_words), []).calibrate(),
        topics=summarise(table.words, table.topics, table.word_hashes, most=_TOPIC_WORDS),
        hidden=list(Corrections(corrections).hidden.values()),
    )


def subjects_of(table: PostTable, index: PostIndex, name_words: Rows) -> Subjects:
    return Subjects(
        index.pairs,
        index.by_entity,
        table.times,
        table.words,
        index.salience,
        index.entity_salience,
        name_words,
        Costs(),
    )


def words_in(table: PostTable, texts: Sequence[str]) -> Rows:
    """Each text's words by the table's numbers; -1 for a word that no post has."""
    starts, hashes = hash_words(texts)
    return Rows(starts, looked_up(hashes, table.word_hashes))


def _name_words(entities: Sequence[Entity], table: PostTable) -> Rows:
    def spellings(entity: Entity) -> str:
        name = entity.bare_name
        names = [name, *entity.aliases[:_ALIASES], name.replace(" ", ""), entity.handle or ""]
        return " ".join(names).replace("@", "")

    words = words_in(table, [spellings(entity) for entity in entities])
    words = words.keep(words.ids >= 0)
    return words.transposed(len(table.word_hashes)).transposed(len(entities))
