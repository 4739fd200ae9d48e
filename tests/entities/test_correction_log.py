import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from storyline.arrays.serialisation import unpack
from storyline.counts.format1 import OldBatch, upgrade_batch, upgrade_history
from storyline.counts.segment import merge_segments
from storyline.entities.correction_log import correction_id
from storyline.entities.corrections import Corrections
from storyline.exports.corrections import draw_corrections
from storyline.messages.corrections import CorrectionQuery
from storyline.posts.parse import parse_record
from storyline.posts.records import MAX_SEPARATED, Correction, Rejection
from storyline.queries.corrections import list_corrections
from tests.memory import InMemoryPipeline

TEXTS = [
    "Otto Varga met Tony Blair at Globex, said Mr Varga to @ov",
    "I saw Varga and Tony Blair with @ada_l",
    "Ada Lund joins Globex Corp, says @globex",
]
POSTS = [
    *({"text": f"{text}, day {n}", "author": f"reader{n}"} for n in range(6) for text in TEXTS),
    {"text": "Ada Lund is away", "author": "old"},
    {"profile": {"handle": "ov", "name": "Otto Varga", "verified": True}},
    {"profile": {"handle": "old", "id": 7, "name": "Ada Lund", "seen": 1e9}},
    {"profile": {"handle": "ada_l", "id": 7, "name": "Ada Lund", "seen": 1.1e9, "verified": True}},
]
NAMES = st.sampled_from(
    [
        "Otto Varga",
        "Varga",
        "Mr Varga",
        "Globex",
        "Ada Lund",
        "Nobody",
        "RT",
        "@ov",
        "@old",
        "@id:7",
        "globex~2",
    ]
)
ROW = st.fixed_dictionaries(
    {"name": NAMES, "aliases": st.lists(NAMES, max_size=2), "attributes": st.just({"party": "Green"})},
    optional={"handles": st.sampled_from([["ov"], ["old"], ["globex"]]), "ids": st.just(["7"])},
)
CORRECTIONS = st.lists(
    st.one_of(
        st.tuples(st.sampled_from(["merge", "separate"]), st.lists(NAMES, min_size=2, max_size=3)),
        st.tuples(st.sampled_from(["split", "hide", "show"]), st.lists(NAMES, min_size=1, max_size=2)),
        st.tuples(
            st.just("roster"),
            st.fixed_dictionaries({"name": st.just("r"), "rows": st.lists(ROW, max_size=3)}),
        ),
    ),
    max_size=5,
)


def state(*records):
    corpus = InMemoryPipeline(POSTS, records).corpus()
    return corpus.entities, corpus.table.members.starts.tolist(), corpus.table.members.ids.tolist()


def listed(*records, **query):
    return list_corrections(InMemoryPipeline(POSTS[:1], records).loaded(), CorrectionQuery(**query))


def states(*records):
    return [(each.id, each.state) for each in reversed(listed(*records).corrections)]


@settings(deadline=None, max_examples=60)
@given(CORRECTIONS, CORRECTIONS, st.randoms(use_true_random=False))
def test_corrections_that_are_undone_leave_the_entities_as_if_never_made(kept, undone, random):
    kept = [
        {action: said, "id": f"k{n}", "time": random.randint(10**9, 2 * 10**9)}
        for n, (action, said) in enumerate(kept)
    ]
    log = list(kept)
    for n, (action, said) in enumerate(undone):
        made = random.randint(0, len(log))
        log.insert(made, {action: said, "id": f"u{n}"})
        log.insert(random.randint(made + 1, len(log)), {"undo": [f"u{n}"]})
    assert state(*log) == state(*kept)


def test_a_split_changes_the_entities_until_it_is_undone():
    split = {"split": ["Varga", "Otto Varga"], "id": "a"}
    assert state(split) != state() == state(split, {"undo": ["a"]})
    assert state(split, {"undo": ["a"], "id": "b"}, {"undo": ["b"]}) == state(split)


def test_the_log_orders_corrections_and_no_clock_does():
    hide, show = {"hide": ["Globex"], "time": "2026-01-01"}, {"show": ["Globex"], "time": "2001-01-01"}
    assert state(hide, show) == state() != state(show, hide)


def test_a_correction_that_is_sent_again_keeps_its_place_and_its_undoing():
    hide, show = {"hide": ["Globex"]}, {"show": ["Globex"]}
    [(key, _)] = states(hide)
    assert state(hide, show, hide) == state(hide, {"undo": [key]}, hide) == state()


def test_an_undo_reaches_only_what_came_before_it():
    assert states({"undo": ["a"], "id": "b"}, {"hide": ["Globex"], "id": "a"})[1] == ("a", "standing")


def test_corrections_of_format_1_keep_the_order_of_their_clocks():
    hide, show = {"hide": ["Globex"], "time": "2026-01-01"}, {"show": ["Globex"], "time": "2001-01-01"}
    memory = InMemoryPipeline([hide, show])
    history = merge_segments(memory.segments)
    old = upgrade_history(history, history.repost_pairs(), list, memory.tallies)[0].corrections
    batch = unpack((Path(__file__).parents[1] / "store/formats/1-batch.msgpack").read_bytes(), OldBatch)
    logged = upgrade_batch(replace(batch, corrections=list(enumerate(history.corrections)))).corrections
    assert [each for _, each in logged] == old
    assert list(Corrections([*old, *history.corrections]).hidden) == ["globex"]
    assert not Corrections([*old, Correction("show", ("Globex",), 1)]).hidden
    assert not Corrections([*old, Correction("undo", (correction_id(old[0]),))]).hidden


def test_corrections_are_listed_latest_first_and_found_by_name_or_id():
    log = [
        {"merge": ["Globex", "Acme\u202e"], "id": "a", "time": "2020-03-01T09:30Z"},
        {"split": ["Lab", "Labour"], "id": "b"},
    ]
    log.append({"undo": ["a"], "id": "c"})
    assert [line.split() for line in draw_corrections(listed(*log))][1:] == [
        ["c", "standing", "undo", "a"],
        ["b", "standing", "split", "Lab", "from", "Labour"],
        ["a", "1", "Mar", "2020", "09:30", "undone", "merge", "Globex", "and", "Acme"],
    ]
    assert [each.id for each in listed(*log, text="GLOB").corrections] == ["a"]
    assert (listed(*log, limit=1, offset=1).count, listed(*log, limit=1, offset=1).corrections[0].id) == (
        3,
        "b",
    )


@pytest.mark.parametrize(
    "record", [b'{"undo": []}', b'{"hide": ["A"], "id": "-x"}', b'{"separate": ["A"]}', b'{"undo": "a"}']
)
def test_a_malformed_correction_is_rejected(record):
    assert [type(each) for each in parse_record(record)] == [Rejection]


@pytest.mark.parametrize(("names", "kind"), [(MAX_SEPARATED, Correction), (MAX_SEPARATED + 1, Rejection)])
def test_a_separate_has_a_limit(names, kind):
    record = json.dumps({"separate": [f"Name {n}" for n in range(names)]}).encode()
    assert [type(each) for each in parse_record(record)] == [kind]
