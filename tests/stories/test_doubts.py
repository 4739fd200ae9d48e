"""What replies say of names that are split, perhaps should be, or are hidden."""

import pytest

from storyline.corpus.enrichers.senses import fit
from storyline.messages.errors import QueryError
from storyline.messages.queries import ClusterQuery
from storyline.queries.neighbourhood import describe_neighbourhood
from tests.memory import InMemoryPipeline, ask
from tests.namesakes import NAME, divided, teller_of, two_worlds


def test_a_story_through_a_doubtful_name_is_warned_of_and_the_name_offers_examples(monkeypatch):
    monkeypatch.setattr(fit, "SPLIT", 100)
    memory = InMemoryPipeline(two_worlds())
    loaded = teller_of(memory, divided(memory))
    reply = ask(loaded, "Tom Acker", "Ida Voss")
    (warning,), (doubtful,) = reply.warnings, reply.doubtful
    assert doubtful.name == NAME and len(doubtful.hints) == 2
    assert warning.startswith(f"{NAME} may cover namesakes: (")
    assert not ask(loaded, "Tom Acker", NAME).warnings
    found = describe_neighbourhood(loaded, ClusterQuery(NAME))
    assert tuple(hint.words for hint in found.hints) == found.entity.hints
    worlds = [[quote.id.split("-")[0] for quote in hint.posts] for hint in found.hints]
    assert sorted(worlds) == [["science"] * 3, ["sport"] * 3]


def test_a_sense_knows_the_others_of_its_name():
    memory = InMemoryPipeline(two_worlds())
    loaded = teller_of(memory, divided(memory))
    with pytest.raises(QueryError) as refusal:
        ask(loaded, NAME)
    senses = refusal.value.suggestions
    assert len(senses) == 2
    assert describe_neighbourhood(loaded, ClusterQuery(senses[1].id)).senses == senses
    assert not describe_neighbourhood(loaded, ClusterQuery("Tom Acker")).senses


@pytest.mark.parametrize("name", ["tom acker", "tom-acker"])
def test_a_hidden_entity_is_said_to_be_hidden(name):
    records = [*two_worlds(9), {"hide": ["Tom Acker"], "time": 1_000_000_000}]
    with pytest.raises(QueryError, match="Tom Acker is hidden"):
        ask(InMemoryPipeline(records).loaded(), name)
    assert ask(
        InMemoryPipeline(records, [{"show": ["Tom Acker"], "time": 1_000_000_001}]).loaded(), name
    ).ends
