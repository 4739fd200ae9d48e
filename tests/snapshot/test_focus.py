from random import Random

import pytest

from storyline.messages.errors import QueryError
from storyline.messages.queries import SeedQuery
from storyline.queries.expansion import expand_seeds
from storyline.snapshot.focus import build_focused_corpus
from tests.memory import InMemoryPipeline, ask

EVENTS = [f"town{n} river{n} mayor{n} bridge{n} street{n}".split() for n in range(30)]


@pytest.fixture(scope="module")
def memory():
    """Thirty floods, a day each, told in the same general words and some of their own."""
    random = Random(0)
    return InMemoryPipeline(
        [
            {
                "id": f"{day}-{number}",
                "time": f"2020-01-{day + 1:02}T10:{number:02}:00Z",
                "text": " ".join(["flood", random.choice(["rain", "help"]), *random.sample(words, 3)]),
                "names": ["Red Cross", f"Helper {day}"],
            }
            for day, words in enumerate(EVENTS)
            for number in range(60)
        ]
    )


def test_a_seed_grows_into_its_event_and_no_other(memory):
    found = expand_seeds(memory.loaded(), SeedQuery("town7", limit=5))
    assert found.matching < found.related == 60
    assert {term.text for term in found.terms} == set(EVENTS[7])


def test_a_focus_is_a_view_of_the_related_posts(memory):
    loaded = memory.loaded()
    assert ask(loaded, "Red Cross", "Helper 7", focus="town7").direct.count == 60
    assert ask(loaded, "Helper 7", "Helper 8", focus="town7").status == "no_story"
    assert ask(loaded, "Helper 7", "Helper 8", focus="town7, town8").status == "ok"
    with pytest.raises(QueryError, match="No post has all the words"):
        ask(loaded, "Helper 7", "Helper 8", focus="town7 town8")


def test_a_focused_corpus_has_only_the_related_posts(memory):
    corpus, filtered = build_focused_corpus(memory.segments, "town7", authors="mentioned")
    assert ([entity.name for entity in corpus.entities], filtered) == (["Helper 7", "Red Cross"], 29 * 60)
