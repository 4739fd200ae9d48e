import json
from collections import Counter
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from storyline.arrays.serialisation import pack, unpack
from storyline.corpus.enrichers.senses import fit
from storyline.corpus.enrichers.senses.apply import Senses, with_senses
from storyline.corpus.enrichers.senses.fit import apply_labels
from storyline.corpus.table import Part
from storyline.counts.cooccurrence import count_cooccurrences, sum_counts
from storyline.entities.senses.labels import Labels
from storyline.entities.types import Entity, whole_id
from storyline.messages.errors import QueryError
from storyline.posts.formats.native import encode_record
from storyline.posts.parse import parse_record
from storyline.posts.records import Correction, Example, Rejection
from storyline.snapshot.entity_index import EntityIndex, pack_entities
from storyline.sources.sample import sample_posts
from tests.memory import InMemoryPipeline, ask
from tests.namesakes import (
    NAME,
    SUBJECTS,
    corrections_of,
    divided,
    posts_by_sense,
    posts_on,
    senses_of,
    teller_of,
    two_worlds,
)


def subjects(memory, corpus):
    """For each sense, the subjects of its posts."""
    return {
        sense: {post.split("-")[0] for post in posts}
        for sense, posts in posts_by_sense(memory, corpus).items()
    }


def split(time=1, **examples):
    return {"split": {"name": NAME, "examples": examples}, "time": 1_900_000_000 + time}


def test_namesakes_become_entities_named_by_their_words():
    memory = InMemoryPipeline(two_worlds())
    corpus = divided(memory)
    found = subjects(memory, corpus)
    assert sorted(map(sorted, found.values())) == [["science"], ["sport"]]
    for entity in filter(lambda entity: entity.is_sense, corpus.entities):
        (subject,) = found[entity.id]
        words = entity.name.removeprefix(f"{NAME} (").removesuffix(")").split(", ")
        assert len(words) == 2 and {*words, entity.id.removeprefix("robin-hale~")} <= set(SUBJECTS[subject])


def test_the_false_bridge_is_gone_and_the_bare_name_is_ambiguous():
    memory = InMemoryPipeline(two_worlds())
    assert ask(memory.loaded(), "Tom Acker", "Ida Voss").status == "ok"
    loaded = teller_of(memory, corpus := divided(memory))
    assert ask(loaded, "Tom Acker", "Ida Voss").status == "no_story"
    for text in (NAME, "robin-hale", "#RobinHale", "robin-hale~forgotten"):
        with pytest.raises(QueryError) as refusal:
            ask(loaded, text, "Ida Voss")
        assert refusal.value.status == "ambiguous_entity"
        assert {each.id for each in refusal.value.suggestions} == set(posts_by_sense(memory, corpus))


def test_one_person_whose_subjects_overlap_stays_whole():
    random, words = Random(0), [word for subject in SUBJECTS.values() for word in subject]
    posts = two_worlds(40) + [
        {"text": " ".join([NAME, *random.sample(words, 6)]), "names": [NAME]} for _ in range(80)
    ]
    assert not senses_of(InMemoryPipeline(posts)).splits


def test_one_story_posted_many_times_is_no_sense():
    copies = [{"text": f"#tag{n} {NAME} wins polymer grant #x{n}", "names": [NAME]} for n in range(80)]
    assert not senses_of(InMemoryPipeline([*posts_on("sport", 80), *copies])).splits


@pytest.mark.parametrize("credit", ["", "– {}", "({})"])
def test_a_third_bearer_is_found_unless_the_name_only_credits_its_posts(credit):
    words = [f"loaf{letter}" for letter in "abcdefghijklmnopqrstuvwxyz"]
    ending = (credit or "{}").format(NAME)
    third = [{"text": " ".join([*Random(n).sample(words, 6), ending]), "names": [NAME]} for n in range(60)]
    senses = senses_of(InMemoryPipeline([*two_worlds(), *third]))
    assert [len(split.senses) for split in senses.splits] == ([] if credit else [3])
    assert [len(hints) for _, hints in senses.suggestions] == ([3] if credit else [])


def test_nothing_in_the_demo_is_split_or_suggested():
    memory = InMemoryPipeline(list(sample_posts()))
    corpus, senses = memory.corpus(), senses_of(memory)
    assert with_senses(corpus, senses) is corpus


def test_a_suggestion_is_carried_by_its_entity_and_its_examples_make_the_split(monkeypatch):
    monkeypatch.setattr(fit, "SPLIT", 100)
    (hints,) = [entity.hints for entity in divided(InMemoryPipeline(two_worlds())).entities if entity.hints]
    memory = InMemoryPipeline([*two_worlds(), split(**{hint.words[0]: hint.posts for hint in hints})])
    corpus = divided(memory)
    assert sorted(map(sorted, subjects(memory, corpus).values())) == [["science"], ["sport"]]
    assert not any(entity.hints for entity in corpus.entities)


def test_order_and_deleted_posts_make_no_difference():
    posts = two_worlds()
    gone = [{"id": "x", "text": "zebra crossing", "names": ["Zed"]}]
    shuffled = Random(1).sample(posts, len(posts))
    other = InMemoryPipeline(gone + shuffled[:50], [*shuffled[50:], {"delete": "x"}])
    assert pack(senses_of(InMemoryPipeline(posts))) == pack(senses_of(other))


def test_stored_senses_sort_new_posts_and_ids_outlast_them():
    stored = unpack(pack(senses_of(InMemoryPipeline(two_worlds(50)))), Senses)
    later = InMemoryPipeline([{"names": ["Aaron Abbot", "Zoe Young"]}, *two_worlds(120)])
    applied = with_senses(later.corpus(), stored)
    assert sorted(map(len, posts_by_sense(later, applied).values())) == [120, 120]
    assert subjects(later, applied) == subjects(later, divided(later))


def test_a_name_with_one_sense_left_is_whole_and_answers_to_the_senses_id():
    senses = senses_of(InMemoryPipeline(two_worlds()))
    corpus = with_senses(InMemoryPipeline(list(posts_on("sport", 9))).corpus(), senses)
    entity_index = EntityIndex(pack_entities(corpus.entities, np.zeros(len(corpus.entities), np.int64)))
    assert [entity_index[n].id for n in entity_index.named("robin-hale~catalyst")] == ["robin-hale"]
    assert with_senses(InMemoryPipeline([{"names": ["Zed"]}]).corpus(), senses).entities[0].id == "zed"


@pytest.mark.parametrize("slow_run", [True, False])
def test_examples_take_effect_without_a_slow_run(slow_run):
    posts = two_worlds(8)
    senses = senses_of(InMemoryPipeline(posts)) if slow_run else Senses()
    assert not senses.splits
    memory = InMemoryPipeline(
        [*posts, split(Keeper=["sport-R1", "sport-R2"], chemist=["science-R1", "unknown"])]
    )
    senses = apply_labels(memory.corpus(), senses, corrections_of(memory), memory.post)
    corpus = with_senses(memory.corpus(), senses)
    assert subjects(memory, corpus) == {"robin-hale~keeper": {"sport"}, "robin-hale~chemist": {"science"}}
    assert f"{NAME} (Keeper)" in [entity.name for entity in corpus.entities]
    again = apply_labels(memory.corpus(), senses, corrections_of(memory), memory.post)
    assert pack(again) == pack(senses)


def test_a_lone_sense_is_parted_from_the_rest():
    memory = InMemoryPipeline([*two_worlds(12), split(**{"": ["science-R1", "science-R2"]})])
    assert sorted(map(sorted, subjects(memory, divided(memory)).values())) == [["science"], ["sport"]]


def test_an_example_stays_where_the_latest_word_put_it():
    said = [split(2, a=["sport-R1", "sport-R2", "sport-R3"], b=["science-R1"]), split(1, b=["sport-R1"])]
    memory = InMemoryPipeline([*two_worlds(), *said])
    assert "sport-R1" in posts_by_sense(memory, divided(memory))["robin-hale~b"]


@pytest.mark.parametrize("posts", [[{"id": "1", "names": [NAME]}, {"id": "2", "names": [NAME]}], []])
def test_examples_without_words_or_posts_do_no_harm(posts):
    for examples in ({"a": ["1"], "b": ["2"]}, {"": ["1"]}, {"": ["1", "2"]}):
        memory = InMemoryPipeline([*posts, split(**examples)])
        expected = {"robin-hale~a": {"1"}, "robin-hale~b": {"2"}} if posts and "a" in examples else {}
        assert posts_by_sense(memory, divided(memory)) == expected


def test_merging_senses_undoes_a_split_until_there_are_new_examples():
    senses = senses_of(InMemoryPipeline(two_worlds()))
    rejoin = {"merge": ["robin-hale~goal", "robin-hale~acid"], "time": 1_900_000_005}
    memory = InMemoryPipeline([*two_worlds(), split(1, a=["sport-R1"]), rejoin])
    assert not apply_labels(memory.corpus(), senses, corrections_of(memory), memory.post).splits
    assert not senses_of(memory).splits
    memory = InMemoryPipeline([*two_worlds(), rejoin, split(9, a=["sport-R1"], b=["science-R1"])])
    assert subjects(memory, divided(memory)) == {"robin-hale~a": {"sport"}, "robin-hale~b": {"science"}}


def test_an_account_stays_with_one_sense():
    mentions = [post | {"id": f"m{n}", "mentions": ["rh"]} for n, post in enumerate(posts_on("sport", 3))]
    wrote = {"id": "w", "author": "rh", "text": "catalyst polymer enzyme", "names": []}
    memory = InMemoryPipeline([*two_worlds(), *mentions, wrote, {"merge": [NAME, "@rh"]}])
    corpus = divided(memory)
    (owner,) = [entity for entity in corpus.entities if entity.handle or "@rh" in entity.aliases]
    assert posts_by_sense(memory, corpus)[owner.id] >= {"m0", "m1", "m2", "w", "sport-R5"}
    assert ask(teller_of(memory, corpus), "@rh", "Tom Acker").ends[0].id == owner.id


HANDLES = st.sampled_from(["rh", "ann", "zed"])
NAMES = st.lists(st.sampled_from([NAME, "Robin Hale Trust", "Ida Voss", "Zoe Young", "Al Bo"]), max_size=4)
POSTS = st.fixed_dictionaries(
    {
        "text": st.lists(st.sampled_from([*SUBJECTS["sport"][:3], *SUBJECTS["science"][:3]])).map(" ".join),
        "names": NAMES,
        "author": HANDLES,
        "mentions": st.lists(HANDLES, max_size=2),
        "hashtags": st.lists(st.sampled_from("abc"), max_size=2),
        "links": st.lists(st.sampled_from(["https://a.example/1", "https://a.example/2"]), max_size=2),
    },
    optional={"reposted_by": HANDLES},
)
OTHERS = st.fixed_dictionaries({"follower": HANDLES, "followed": HANDLES}) | st.fixed_dictionaries(
    {"page": st.fixed_dictionaries({"link": st.just("https://a.example/1"), "names": NAMES})}
)


@settings(max_examples=40, deadline=None)
@given(st.lists(POSTS | OTHERS, max_size=25))
def test_the_divided_corpus_is_consistent(records):
    trust = {"split": {"name": "Ida Voss", "examples": {"x": ["science-I0"], "y": ["sport-I0"]}}}
    voss = [post for subject in SUBJECTS for post in posts_on(subject, 2, name="Ida Voss")]
    said = [split(b=["sport-R1"], a=["science-R1"]), trust, {"merge": [NAME, "@rh"]}]
    memory = InMemoryPipeline([*two_worlds(3), *voss, *records, *said])
    whole, corpus = memory.corpus(), divided(memory)
    table, ids = corpus.table, [entity.id for entity in corpus.entities]
    assert ids == sorted(set(ids)) and table.entity_count == len(ids) == len(whole.entities) + 2
    assert all((np.diff(table.members.row(post)) > 0).all() for post in range(len(table.slots)))
    for ours, afresh in zip(
        sum_counts([corpus.counts]), count_cooccurrences(table.members, table.features), strict=True
    ):
        assert ours.tolist() == afresh.tolist()

    def facts(corpus):
        table, name = corpus.table, np.array([whole_id(entity.id) for entity in corpus.entities])
        reposts, follows, pages = table.reposts, table.follows, table.pages
        groups = [
            (table.members.owners, name[table.members.ids], table.parts),
            (reposts.posts, name[reposts.reposters], name[reposts.authors]),
            (name[follows.followers], name[follows.followed]),
            (pages.posts, pages.features, name[pages.entities]),
        ]
        return [Counter(zip(*columns, strict=True)) for columns in groups]

    assert facts(corpus) == facts(whole)
    for columns in (table.reposts, table.follows, table.pages):
        assert (rows := list(zip(*columns, strict=True))) == sorted(rows)
    accounts = [table.members.ids[table.parts != Part.NAMED], *table.reposts[1:], *table.follows]
    assert all(corpus.entities[entity].handle for entity in np.concatenate(accounts))


def test_examples_survive_their_json():
    correction = Correction("split", (NAME,), 1_900_000_000_000, (Example("", "7"), Example("ab", "8")))
    assert parse_record(encode_record(correction)) == [correction]
    assert parse_record(json.dumps(split(0, **{"ab": [8], "": [" 7"]})).encode()) == [correction]


@pytest.mark.parametrize(
    "examples",
    [
        {},
        {"a": []},
        {"2": ["1"]},
        {"a~b": ["1"]},
        {"a": [" "]},
        {"a": [1], "b": [1]},
        {"a": list(range(501))},
    ],
)
def test_bad_examples_are_rejected(examples):
    (record,) = parse_record(json.dumps(split(**examples)).encode())
    assert isinstance(record, Rejection)


def test_a_name_keeps_only_its_latest_examples_and_senses():
    def standing(examples):
        said = (Correction("split", (NAME,), time, (example,)) for time, example in enumerate(examples))
        return Labels(said).examples(Entity("robin-hale", NAME, "name"))

    many = [Example("a", f"{n:04}") for n in range(1200)]
    assert standing([*many, many[0]]) == [many[0], *many[201:]]
    varied = [Example(f"s{n:02}", str(n)) for n in range(30)]
    assert standing(varied) == varied[10:]


@pytest.mark.parametrize(("name", "sense"), [(NAME, "²"), (NAME, "ﱞ"), ("A~B", "a"), (":~)", "a")])
def test_odd_names_and_senses_are_split_like_any_other(name, sense):
    posts = [{"id": subject, "text": subject, "names": [name]} for subject in SUBJECTS]
    assert not any(entity.is_sense for entity in InMemoryPipeline(posts).corpus().entities)
    memory = InMemoryPipeline(
        [*posts, {"split": {"name": name, "examples": {sense: ["sport"], "b": ["science"]}}}]
    )
    assert sorted(map(sorted, subjects(memory, divided(memory)).values())) == [["science"], ["sport"]]
