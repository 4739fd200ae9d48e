from contextlib import closing
from itertools import pairwise

import numpy as np

from storyline.counts.segment import merge_segments
from storyline.counts.topic_queue import topics_by_slot
from storyline.processors.count_processor import CountProcessor
from storyline.store.data_dir import DataDir
from storyline.topics.model import BATCH_POSTS, stream_topics
from storyline.topics.tokeniser import hash_words
from tests.memory import NOW_MS, batch_of


def posts_on_subjects(random, count):
    def text(subject):
        return " ".join(f"s{subject}w{word}" for word in random.choice(12, 6, replace=False))

    return [{"id": f"p{n}", "text": text(random.integers(30)), "names": []} for n in range(count)]


def stored_topics(counter):
    history = merge_segments(list(counter.state.segments()))
    topics = topics_by_slot(history, counter.state.topic_memory())
    return {
        counter.state.post(slot).key: topics[slot]
        for slot in np.flatnonzero(history.live_rows() >= 0).tolist()
    }


def test_cuts_copies_restarts_and_rewrites_give_the_topics_of_the_plain_stream(tmp_path):
    random = np.random.default_rng(0)
    posts = posts_on_subjects(random, 2 * BATCH_POSTS + 500)
    doomed = {"id": "gone", "text": "secret words that never reach the model", "names": []}
    stream = [doomed, *posts[:3000], {"delete": "gone"}, *posts[2000:]]
    cuts = [0, *np.sort(random.choice(len(stream), 9, replace=False)).tolist(), len(stream)]
    for number, (start, stop) in enumerate(pairwise(cuts)):
        with closing(CountProcessor(DataDir(tmp_path), "log")) as counter:
            middle = (start + stop) // 2
            counter.add(batch_of(stream[start:middle], first_offset=start), 2 * number, NOW_MS)
            if number % 3 == 1:
                counter.compact()
            counter.add(batch_of(stream[middle:stop], first_offset=middle), 2 * number + 1, NOW_MS)
            found = stored_topics(counter)
    expected = stream_topics(*hash_words([post["text"] for post in posts]))
    assert [found[post["id"]] for post in posts] == expected.tolist()
    assert len(set(expected.tolist()) - {-1}) >= 25
