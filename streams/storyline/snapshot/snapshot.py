"""Everything that answers a request, built from the corpus and never changed."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

from storyline.arrays.ops import lookup_sorted
from storyline.arrays.ragged import Ragged
from storyline.corpus.build import Corpus
from storyline.corpus.matrix import build_matrix
from storyline.corpus.table import PostTable
from storyline.counts.segment import Segment
from storyline.counts.sightings import live_profiles
from storyline.entities.correction_log import LoggedCorrection, replay_corrections
from storyline.entities.corrections import Corrections
from storyline.entities.doubts import Doubt
from storyline.entities.rosters import Member, read_rosters
from storyline.entities.types import Entity
from storyline.graph.similarity_graph import SimilarityGraph, build_graph
from storyline.messages.corrections import CorrectionInfo
from storyline.posts.times import to_datetime
from storyline.snapshot.accounts import AccountTable, pack_accounts
from storyline.snapshot.actions import Actions, build_actions
from storyline.snapshot.coherence import CoherenceIndex, CoherenceWeights
from storyline.snapshot.coordinated_posts import CoordinatedPosts, find_coordinated_posts
from storyline.snapshot.entity_index import PackedEntities, pack_entities
from storyline.snapshot.links.model import Calibration, LinkModel
from storyline.snapshot.links.profiles import Profiler
from storyline.snapshot.post_index import PostIndex, build_post_index
from storyline.topics.summaries import TopicSummaries, summarise
from storyline.topics.tokeniser import hash_words
from storyline.topics.word_vectors import NO_VECTORS, WordVectors

_ALIASES = 8  # of an entity, whose words are not a post's subject
_TOPIC_WORDS = 6
_NO_HISTORY = Segment()


class Snapshot(NamedTuple):
    """The immutable result of a build: the entities, posts, graph and indexes that answer questions."""

    listing: PackedEntities
    weights: tuple[float, ...]
    table: PostTable
    graph: SimilarityGraph
    post_index: PostIndex
    name_words: Ragged
    vectors: WordVectors
    calibration: Calibration
    topics: TopicSummaries
    hidden: list[str]  # names, as the analysts wrote them
    accounts: AccountTable
    actions: Actions
    coordinated: CoordinatedPosts
    corrections: list[CorrectionInfo]  # in the order of the log
    doubts: list[Doubt]
    suggested_splits: list[int]  # the entities that have hints


def build_snapshot(
    corpus: Corpus,
    weights: tuple[float, ...],
    history: Segment = _NO_HISTORY,
    vectors: WordVectors = NO_VECTORS,
) -> Snapshot:
    """Builds a corpus's graph and indexes. `history` gives the profiles, reposts and corrections."""
    table, profiles = corpus.table, live_profiles(history)
    index, (rosters, seen) = build_post_index(table), read_rosters(history.corrections, profiles, ())
    name_words = _name_words(corpus.entities, table)
    actions = build_actions(table, history, seen)
    return Snapshot(
        listing=pack_entities(corpus.entities, index.by_entity.lengths),
        weights=weights,
        table=table,
        graph=build_graph(build_matrix(table, corpus.counts, weights)),
        post_index=index,
        name_words=name_words,
        vectors=vectors,
        calibration=LinkModel(Profiler(table, index, name_words, vectors)).calibrate(),
        topics=summarise(table.words, table.topics, table.word_hashes, most=_TOPIC_WORDS),
        hidden=list(Corrections(history.corrections).hidden.values()),
        accounts=pack_accounts(seen, profiles, _listed_accounts(chain(*rosters), corpus.entities)),
        doubts=list(corpus.doubts),
        suggested_splits=[number for number, entity in enumerate(corpus.entities) if entity.hints],
        actions=actions,
        coordinated=find_coordinated_posts(table, actions),
        corrections=list(map(_describe_correction, replay_corrections(history.corrections))),
    )


def _listed_accounts(members: Iterable[Member], entities: Iterable[Entity]) -> list[Member]:
    """Returns the labels that rosters' attributes apply to: those of the entities, then the rows' own."""
    owners = (each for each in entities if each.attributes)
    return [
        *(
            Member((f"@{each.handle}" if each.handle else each.id, *each.aliases), each.attributes)
            for each in owners
        ),
        *members,
    ]


def _describe_correction(logged: LoggedCorrection) -> CorrectionInfo:
    said = logged.correction
    time = to_datetime(said.time_ms) if said.time_ms else None
    sizes = len(said.examples), len(said.rows)
    return CorrectionInfo(logged.id, said.action, said.names, time, logged.state, *sizes)


def build_coherence_index(table: PostTable, index: PostIndex, name_words: Ragged) -> CoherenceIndex:
    """Gathers the arrays that the coherence score reads from a table and its indexes."""
    return CoherenceIndex(
        index.pairs,
        index.by_entity,
        table.times,
        table.words,
        index.salience,
        index.entity_salience,
        name_words,
        CoherenceWeights(),
    )


def lookup_words(table: PostTable, texts: Sequence[str]) -> Ragged:
    """Converts texts to rows of the table's word numbers, with -1 for a word that no post has."""
    starts, hashes = hash_words(texts)
    return Ragged(starts, lookup_sorted(hashes, table.word_hashes))


def _name_words(entities: Sequence[Entity], table: PostTable) -> Ragged:
    def spellings(entity: Entity) -> str:
        name = entity.bare_name
        names = [name, *entity.aliases[:_ALIASES], name.replace(" ", ""), entity.handle or ""]
        return " ".join(names).replace("@", "")

    words = lookup_words(table, [spellings(entity) for entity in entities])
    words = words.keep(words.ids >= 0)
    return words.transposed(len(table.word_hashes)).transposed(len(entities))
