"""No valid record may stop a build, since it stays on the log and every node reads it."""

from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from storyline.corpus.place_feature import PlaceOptions
from storyline.corpus.weights import parse_weights, profile_weight
from storyline.counts.segment import merge_segments
from storyline.processors.enrichers import choose_enrichers
from storyline.processors.enrichment import EnrichmentRunner
from storyline.queries.nearest import MODELS, train_vectors
from storyline.settings import Settings
from storyline.snapshot.entity_index import EntityIndex
from storyline.snapshot.focus import build_focused_corpus
from storyline.snapshot.snapshot import build_snapshot
from tests.memory import InMemoryPipeline, batch_of, geocoder
from tests.namesakes import NAME, two_worlds

IDS = st.sampled_from(["1", "2", "3", "4", "sport-R1", "science-R1"])
HANDLES = st.sampled_from(["ann", "rh", "ж"])
NAMES = st.sampled_from([NAME, NAME, "Robin", "Ida Voss", "王", ":~)", "A~B", "robin-hale~2", "@rh", "🔥"])
SENSES = st.sampled_from(["", "a", "A", "a-", "goal", "²", "ﱞ", "sense_2", "王"])
TIMES = st.sampled_from([1_700_000_000, 1_700_400_000, 1_900_000_000, "1969-01-01"])
TEXTS = st.sampled_from(
    ["", "goal", "goal acid York", "東京 نعم", "ha " * 200, NAME, "@ann #x https://a.example"]
)
POSTS = st.fixed_dictionaries(
    {"id": IDS, "names": st.lists(NAMES, max_size=3)},
    optional={
        "text": TEXTS,
        "time": TIMES,
        "author": HANDLES,
        "reposted_by": HANDLES,
        "mentions": st.lists(HANDLES, max_size=2),
        "place": st.just("York")
        | st.fixed_dictionaries({"lat": st.floats(-90, 90), "lon": st.floats(-180, 180)}),
    },
)
EXAMPLES = st.dictionaries(SENSES, st.lists(IDS, min_size=1, max_size=1), min_size=1, max_size=3)
OTHERS = [
    {"split": st.fixed_dictionaries({"name": NAMES, "examples": EXAMPLES})},
    {"delete": IDS},
    {"follower": HANDLES, "followed": HANDLES},
    {"profile": st.fixed_dictionaries({"handle": HANDLES, "id": IDS, "location": st.just("Leeds")})},
    {"page": st.fixed_dictionaries({"link": st.just("https://a.example"), "names": st.lists(NAMES)})},
    {"merge": st.lists(NAMES | st.just("robin-hale~a"), min_size=2, max_size=3)},
    *({action: st.lists(NAMES, min_size=1, max_size=2)} for action in ("split", "hide")),
]
RECORDS = st.lists(POSTS | st.one_of(*map(st.fixed_dictionaries, OTHERS)) | POSTS, min_size=1, max_size=12)
SETTINGS = st.builds(
    Settings,
    authors=st.sampled_from(["all", "mentioned", "none"]),
    weights=st.sampled_from(["default", "paper"]),
    focus=st.sampled_from([None, None, "goal", "?"]),
    auto_split=st.booleans(),
    infer_places=st.just(True),
    window=st.sampled_from([None, "1d"]),
)


def corpus_of(memory, chosen):
    if not chosen.focus:
        return memory.corpus(chosen.authors, chosen.weights)
    locating = PlaceOptions(geocoder.find_cell, profile_weight(chosen.weights))
    return build_focused_corpus(
        [merge_segments(memory.segments)], chosen.focus, authors=chosen.authors, locating=locating
    )[0]


def check_builds(batches, chosen):
    memory, runner = InMemoryPipeline(window=chosen.window), EnrichmentRunner(choose_enrichers(chosen))
    for revision, records in enumerate(batches):
        memory.add(batch_of(records))
        if memory.segments:
            history, posts = merge_segments(memory.segments), SimpleNamespace(post=memory.post)
            corpus = runner.enrich(corpus_of(memory, chosen), history, revision, posts, hurry=False)
            snapshot = build_snapshot(corpus, parse_weights(chosen.weights), history)
            entity_index, ids = EntityIndex(snapshot.listing), [entity.id for entity in corpus.entities]
            assert ids == sorted(set(ids))
            for number, entity in enumerate(corpus.entities):
                assert entity.bare_name and number in entity_index.named(entity.id)
            train_vectors(corpus.table, MODELS[revision % 2])


@settings(max_examples=25, derandomize=True, deadline=None, database=None)
@given(st.sampled_from([0, 0, 3, 45]), RECORDS, RECORDS, SETTINGS)
def test_any_records_build(size, first, second, chosen):
    check_builds([two_worlds(size) + first, second], chosen)


CROWDS = {
    "one spot": lambda n: {"lat": 54.0, "lon": -1.1, "mentions": [f"u{(n + 1) % 50}"], "time": 1_700_000_000},
    "no ties or times": lambda n: {"lat": 54.0 - n % 2, "lon": -1.1},
    "strangers": lambda n: {"lat": 20.0 + n, "lon": 10.0 + n, "mentions": ["hub"], "time": 1_700_000_000 + n},
    "one text": lambda n: {"text": f"{NAME} wins in York", "place": "York" if n % 2 else None},
    "one word": lambda n: {"text": f"w{n} " * 300},
}


@pytest.mark.parametrize("fields", CROWDS.values(), ids=CROWDS)
def test_uniform_crowds_build_and_can_all_be_deleted(fields):
    posts = [{"id": str(n), "author": f"u{n}", "names": [NAME]} | fields(n) for n in range(50)]
    split = {"split": {"name": NAME, "examples": {"": ["1"]}}}
    check_builds(
        [posts, [split], [{"delete": post["id"]} for post in posts]],
        Settings(auto_split=True, infer_places=True),
    )
