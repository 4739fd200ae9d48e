"""The default topic model: what it finds, what it forgets, and that only the order of posts matters."""

from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from storyline.arrays.ops import offsets_from_lengths
from storyline.arrays.ragged import Ragged
from storyline.arrays.serialisation import pack, unpack
from storyline.topics import model as streaming
from storyline.topics import vocabulary
from storyline.topics.bags import build_bags
from storyline.topics.model import CHATTER, TopicModel, stream_topics
from storyline.topics.tokeniser import hash_words
from storyline.topics.vocabulary import Vocabulary

BATCH = 200


@pytest.fixture(autouse=True, scope="module")
def small_batches():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(streaming, "BATCH_POSTS", BATCH)
        yield


def posts_on(subjects, seed=0):
    """Five of a subject's ten words, among function words. The subject None has only stray words."""
    random = np.random.default_rng(seed)
    texts = []
    for subject in subjects:
        own = [f"s{subject}w{word}" for word in random.choice(10, 5, replace=False)]
        stray = [f"any{word}" for word in random.integers(10**6, size=5)]
        grammar = random.choice(["the", "of", "to", "and", "is", "rt"], 3).tolist()
        texts.append(" ".join(grammar + (stray if subject is None else own + stray[:1])))
    return texts


def mixed(count, subjects, seed=0):
    return np.random.default_rng(seed).choice(subjects, count).tolist()


def topics_of(texts):
    return stream_topics(*hash_words(texts)).tolist()


def fed(model, texts, first=0):
    return model.with_posts(*hash_words(texts), np.arange(first, first + len(texts)))


@pytest.mark.parametrize("count", [50, BATCH, 5 * BATCH + 30])
def test_each_subject_keeps_one_id_which_is_its_first_post(count):
    subjects = mixed(count, range(4))
    assert topics_of(posts_on(subjects)) == [subjects.index(subject) for subject in subjects]


def test_chatter_is_unassigned():
    subjects = mixed(900, [0, 1, 2, None, None])
    found = Counter(zip(subjects, topics_of(posts_on(subjects)), strict=True))
    assert found[None, CHATTER] > 0.95 * subjects.count(None)
    assert all(found[subject, subjects.index(subject)] == subjects.count(subject) for subject in range(3))


def test_one_shared_word_is_no_subject():
    texts = [f"{text} {'never' * (at % 4 == 0)}" for at, text in enumerate(posts_on([None] * BATCH))]
    assert set(topics_of(texts)) == {CHATTER}


def test_many_copies_are_a_topic_and_two_are_not():
    texts = ["free gift cards click here"] * 20 + ["my cat likes warm boxes"] * 2 + posts_on([None] * 100)
    assert topics_of(texts)[:22] == [0] * 20 + [CHATTER] * 2


@pytest.mark.parametrize("texts", [[], [""], ["", "@a", "!"] * BATCH, ["one post"], ["x y z"] * 3])
def test_posts_without_a_subject(texts):
    assert topics_of(texts) == [CHATTER] * len(texts)


STREAM = posts_on(mixed(400, [0, 1, 2, None]) + mixed(330, [2, 3, 4, None]))
STREAM[5:9] = ["", STREAM[0], " ".join(f"long{word}" for word in range(500)), "a"]


@settings(max_examples=25, deadline=None)
@given(st.lists(st.integers(0, len(STREAM)) | st.sampled_from([BATCH - 1, BATCH, 2 * BATCH]), max_size=8))
def test_cuts_restarts_and_looking_ahead_change_nothing(cuts):
    model, parts = TopicModel(), []
    for first, stop in pairwise([0, *sorted(cuts), len(STREAM)]):
        before = model.memory
        model, final = fed(model, STREAM[first:stop], first)
        assert (model.memory is before) == (len(final.tags) == 0)
        parts.append(final)
        model.provisional()
        model = unpack(pack(model), TopicModel)
    tags, topics = np.hstack([*parts, model.provisional()])
    assert tags.tolist() == list(range(len(STREAM)))
    assert topics.tolist() == topics_of(STREAM)
    assert pack(model) == pack(fed(TopicModel(), STREAM)[0])


def test_a_subject_that_ends_is_forgotten_and_comes_back_under_a_new_id():
    subjects = mixed(BATCH, [0, 1, 2]) + mixed(80 * BATCH, [1, 2, 3])
    model, _ = fed(TopicModel(), posts_on(subjects))
    assert sorted(model.memory.ids) == sorted(subjects.index(subject) for subject in (1, 2, 3))
    assert hash_words(["s0w0"])[1][0] not in model.memory.vocabulary.hashes
    topics = fed(model, posts_on([0, 1] * 10))[0].provisional().topics
    assert topics.tolist() == [len(subjects), subjects.index(1)] * 10


def test_memory_is_bounded(monkeypatch):
    monkeypatch.setattr(streaming, "MOST_TOPICS", 20)
    monkeypatch.setattr(vocabulary, "MOST_WORDS", 500)
    model, final = fed(TopicModel(), posts_on(np.arange(20 * BATCH) // 20))
    assert len(set(final.topics)) == 200
    assert len(model.memory.ids) == 20
    assert len(model.memory.vocabulary.hashes) <= 500
    assert len(pack(model)) < 20_000


ROWS = st.lists(st.lists(st.integers(0, 9), max_size=6), min_size=1, max_size=30)


@settings(deadline=None)
@given(ROWS, st.randoms())
def test_bags_against_sets_and_counters(posts, random):
    rows = Ragged(offsets_from_lengths([len(post) for post in posts]), np.array(sum(posts, []), np.int32))  # noqa: RUF017
    bags, bag_of = build_bags(rows, hash_words([" ".join(f"w{word}" for word in range(10))])[1])
    sets = list(dict.fromkeys(map(frozenset, posts)))
    assert [sorted(bags.words.row(bag)) for bag in range(len(sets))] == [sorted(each) for each in sets]
    assert bag_of.tolist() == [sets.index(frozenset(post)) for post in posts]

    groups = np.array([random.randint(-1, 2) for _ in sets], np.int32)
    sums = bags.summed(groups, 3, 10)
    strongest = sums.keep(sums.strongest(np.ones(10, np.float32), 2))
    for group in range(3):
        wanted = Counter()
        for bag in np.flatnonzero(groups == group):
            wanted.update(dict.fromkeys(sets[bag], bags.sizes[bag]))
        own = sums.take(np.array([group]))
        assert dict(zip(own.words.ids, own.counts, strict=True)) == wanted
        assert sorted(strongest.take(np.array([group])).counts) == sorted(wanted.values())[-2:]


@given(st.sets(st.integers(0, 20)), st.lists(st.integers(0, 20)))
def test_a_vocabulary_grows_in_order_and_keeps_its_counts(old, words):
    before = Vocabulary(np.array(sorted(old), np.uint64), np.array(sorted(old), np.float32) + 1, 9.0)
    after, moved, ids = before.extended(np.array(words, np.uint64))
    assert after.hashes.tolist() == sorted(old | set(words))
    assert (after.hashes[moved].tolist(), after.hashes[ids].tolist()) == (sorted(old), words)
    assert after.uses.tolist() == [(word + 1) * (word in old) for word in after.hashes.tolist()]


def test_a_topic_that_drifts_to_other_words_gets_a_new_id():
    random = np.random.default_rng(0)
    texts = posts_on(mixed(30 * BATCH, [0, 1, 2]))
    for at in range(0, len(texts), 4):
        texts[at] = " ".join(f"drift{at // BATCH + word}" for word in random.choice(8, 5, replace=False))
    drifting = topics_of(texts)[::4]
    assert CHATTER not in drifting
    assert 1 < len(set(drifting)) < 10
    assert drifting == sorted(drifting)
