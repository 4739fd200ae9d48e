from collections import Counter
from itertools import product
from string import ascii_uppercase

import numpy as np

from storyline.counts.cooccurrence import count_cooccurrences, sum_counts
from storyline.counts.features import hash_tagged
from storyline.posts.names import Role
from storyline.tallies import Tallies
from tests.memory import InMemoryPipeline, batch_of
from tests.reference import random_posts


def counts_of(memory):
    """By entity and feature hash."""
    entities, table, counts, _ = memory.corpus()
    cells = zip(*sum_counts([counts]), strict=True)
    return {(entities[entity].id, table.feature_hashes[feature]): n for entity, feature, n in cells}


def messy_stream(random):
    """Posts with copies, longer copies, reposts and deletions; and what a clean run would hold."""
    posts = [post | {"author": f"user{random.integers(8)}"} for post in random_posts(random, 60)]
    others = random_posts(random, 60)
    longer = [
        post | {"text": post["text"] + " and more", "names": other["names"], "hashtags": other["hashtags"]}
        for post, other in zip(posts[:20], others, strict=False)
    ]
    final = longer + posts[20:]
    reposts = [post | {"repost": True, "reposted_by": f"user{random.integers(8)}"} for post in final[::3] * 2]
    doomed = {post["id"] for post in posts[15:30]}
    stream = posts + posts[::2] + longer + reposts + [{"delete": key} for key in sorted(doomed)]
    return stream, [post for post in final + reposts if post["id"] not in doomed]


def test_any_order_cuts_and_restarts_give_the_counts_of_a_clean_run():
    for seed in range(15):
        random = np.random.default_rng(seed)
        stream, survivors = messy_stream(random)
        clean, messy = InMemoryPipeline(survivors), InMemoryPipeline()
        for part in np.array_split(random.permutation(len(stream)), random.integers(1, 25)):
            messy.add(batch_of([stream[i] for i in part]))
            if random.random() < 0.3:
                messy.restart()
        assert messy.digest == clean.digest != 0
        assert counts_of(messy) == counts_of(clean)
        assert sorted(messy.bodies.values()) == sorted(clean.bodies.values())
        reposts = [
            {(r["id"], r["reposted_by"]) for r in records if "repost" in r} for records in (stream, survivors)
        ]
        sent, kept = map(len, reposts)
        assert messy.tallies == Tallies(
            stored=45, reposts=kept, deleted=15 + sent - kept, notice=15, duplicate=len(stream) - 75 - sent
        )


def test_stored_counts_moved_to_entities_equal_counting_the_entities():
    posts = random_posts(np.random.default_rng(1))
    for post in posts[::2]:
        post["names"] += [name.upper() for name in post["names"]] + [f"@{each}" for each in post["mentions"]]
    _, table, counts, _ = InMemoryPipeline(posts[:50], posts[50:]).corpus()
    for stored, recounted in zip(
        sum_counts([counts]), count_cooccurrences(table.members, table.features), strict=True
    ):
        assert stored.tolist() == recounted.tolist()


def test_counts_are_posts_with_both_name_and_feature():
    memory = InMemoryPipeline(
        [
            {"id": "1", "names": ["Ann", "ANN", "Bob"], "hashtags": ["x"]},
            {"id": "2", "names": ["Ann"], "hashtags": ["x", "y"]},
        ]
    )
    assert Counter((entity, n) for (entity, _), n in counts_of(memory).items()) == Counter(
        [("ann", 2), ("ann", 1), ("bob", 1)]
    )


def test_the_digest_sees_names_features_and_counts():
    post = {"id": "1", "names": ["Ann", "Bob"], "hashtags": ["x"]}
    changes = [{}, {"names": ["Ann", "Cy"]}, {"hashtags": ["y"]}, {"hashtags": []}, {"id": "2"}]
    assert len({InMemoryPipeline([post | change]).digest for change in changes}) == len(changes)


def test_what_is_extracted_twice_is_tallied_once():
    records = [{"id": "1", "text": "a"}, b"{broken", {"delete": "9"}, {"id": "2", "text": "b"}, b"{again"]
    memory = InMemoryPipeline(records[:3])
    memory.add(batch_of(records), after=2)
    assert memory.tallies == Tallies(stored=2, rejected=2, notice=1)


def test_a_batch_of_duplicates_changes_nothing():
    posts = random_posts(np.random.default_rng(0))
    posts[0]["profiles"] = [{"handle": "ann", "name": "Ann"}]
    memory = InMemoryPipeline(posts)
    memory.restart()
    change = memory.add(batch_of(posts))
    assert change.segment is None
    assert change.tallies == Tallies(duplicate=len(posts))


def test_an_author_is_an_entity_once_mentioned():
    memory = InMemoryPipeline(
        [{"id": "1", "author": "ann", "names": ["Bob"]}, {"id": "2", "author": "cy", "text": "hi @ann"}]
    )
    found = {
        policy: memory.corpus(policy).table.members.lengths.sum() for policy in ("none", "mentioned", "all")
    }
    assert found == {"none": 2, "mentioned": 3, "all": 4}


def test_short_names_in_different_roles_stay_apart():
    texts = ["".join(letters) for letters in product(ascii_uppercase, repeat=3)]
    hashes = {hash_tagged(role, text) for role in Role for text in texts}
    assert len(hashes) == len(Role) * len(texts)
