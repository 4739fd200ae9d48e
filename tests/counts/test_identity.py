from itertools import permutations

import numpy as np
import pytest

from storyline.counts.features import MAX_KINDS, feature_kinds, hash_feature
from tests.memory import InMemoryPipeline, ask, batch_of, names
from tests.posts.platform_records import ID, tweet

DAY = "2020-03-01T12:00:00Z"


def texts(memory):
    return sorted(memory.post(slot).post.text for slot in memory.bodies)


def in_every_order(records):
    """The records as one batch, and in each order as a batch each, with rewrites between. All must agree."""
    whole = InMemoryPipeline(records)
    for order in permutations(records):
        memory = InMemoryPipeline()
        for record in order:
            memory.add(batch_of([record]))
            if memory.segments and order[0] is records[0]:
                memory.compact()
        assert (texts(memory), memory.digest) == (texts(whole), whole.digest)
        assert (memory.tallies.stored, memory.tallies.reposts) == (
            whole.tallies.stored,
            whole.tallies.reposts,
        )
    return whole


@pytest.mark.parametrize("id", ["1", "20150001", "5938910991234567890"])
@pytest.mark.parametrize("authors", [("ada", "bo"), (None, None)])
def test_two_posts_with_one_id_of_the_users_own_stay_two(id, authors):
    posts = [
        {"id": id, "time": DAY, "author": by, "text": text} for by, text in zip(authors, "ab", strict=True)
    ]
    memory = in_every_order(posts)
    memory.add(batch_of(posts))
    assert (texts(memory), memory.tallies.stored, memory.tallies.duplicate) == (["a", "b"], 2, 2)


@pytest.mark.parametrize("author", ["ada", None])
def test_an_edit_replaces_its_post_and_no_other(author):
    post = {"id": "1", "time": DAY, "author": author, "text": "frist"}
    other = {"id": "1", "time": "2021-01-01T00:00:00Z", "text": "another file's"}
    memory = in_every_order([post, post | {"text": "first", "edited": "2020-03-02T00:00:00Z"}, other, post])
    assert texts(memory) == ["another file's", "first"]


def test_a_platforms_id_is_one_post_under_any_author():
    renamed = tweet(ID, "ada2", "Fog in the harbour")
    assert texts(in_every_order([tweet(ID, "ada", "Fog"), renamed])) == ["Fog in the harbour"]


def test_a_tweet_and_a_copy_without_its_platform_are_one_post():
    assert texts(in_every_order([tweet("2", "ada", "Fog"), {"id": "2", "author": "ada", "text": "Fog"}])) == [
        "Fog"
    ]


def test_avoiding_an_id_leaves_out_each_post_that_has_it():
    direct = [{"id": "1", "author": by, "text": by, "names": ["Ann", "Bob"]} for by in ("ada", "bo")]
    around = [{"id": "2", "names": ["Ann", "Cy"]}, {"id": "3", "names": ["Cy", "Bob"]}]
    reply = ask(InMemoryPipeline(direct, around).loaded(), "Ann", "Bob", avoid=("post:1",), route="strongest")
    assert names(reply.stories[0]) == ["Ann", "Cy", "Bob"]


def test_reposts_are_tallied_as_reposts_and_resent_ones_as_duplicates():
    original = tweet(ID, "ada", "Fog")
    reposts = [
        tweet(f"{int(ID) + n}", by, "RT", retweeted_status=original) for n, by in enumerate(("bo", "bo"), 1)
    ]
    memory = in_every_order([original, *reposts])
    assert (memory.tallies.stored, memory.tallies.duplicate, memory.tallies.reposts) == (1, 0, 2)
    (segment,) = memory.segments
    assert list(segment.repost_events.ids) == [each["id_str"] for each in reposts]
    assert {segment.spellings[name].text for name in segment.repost_events.reposters} == {"bo"}
    change = memory.add(batch_of(reposts))
    assert (change.segment, change.tallies.duplicate, change.tallies.reposts) == (None, 2, 0)


def test_the_highest_engagement_is_kept_and_changes_no_count():
    post = {"id": "1", "author": "ada", "names": ["Ann", "Bob"], "parent_id": "8", "quoted_id": "9"}
    memory = InMemoryPipeline([post | {"engagement": {"likes": 3, "replies": 2}}])
    digest = memory.digest
    for likes in (7, 5):
        memory.add(batch_of([post | {"engagement": {"likes": likes}}]))
    memory.compact()
    assert (memory.digest, memory.tallies.stored, memory.tallies.duplicate) == (digest, 1, 2)
    assert [each.tolist() for each in memory.segments[0].engagement] == [[0, 2], [7, 2]]
    assert (memory.post(0).post.parent_id, memory.post(0).post.quoted_id) == ("8", "9")


def test_there_is_room_for_32_kinds_of_feature():
    kinds = list(range(MAX_KINDS))
    hashes = np.array([hash_feature(kind, "x") for kind in kinds], np.uint64)
    assert MAX_KINDS >= 32 and feature_kinds(hashes).tolist() == kinds
