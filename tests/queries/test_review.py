"""Each command that a review prints is run, through the command line, and must settle its item."""

import shlex
from contextlib import nullcontext

import pytest
from typer.testing import CliRunner

from storyline.entities import doubts
from storyline.messages.corrections import ReviewQuery
from storyline.posts.formats.native import encode_record
from storyline.queries import review
from storyline.queries.engine import QueryEngine
from storyline.queries.registry import Questions
from storyline_services.cli import app, correct, senses
from storyline_services.client import discovery
from tests.memory import InMemoryPipeline
from tests.namesakes import divided, teller_of, two_worlds

TEXTS = {
    "Otto Varga met Tony Blair at the port": 12,
    "I saw Varga with Tony Blair": 7,
    "Ilse Varga sang for Elton John": 3,
    "Thanks @ottovarga for meeting Tony Blair": 5,
    "So @varga_fan likes cheese": 4,
}
POSTS = [
    *({"text": f"{text} {n}", "author": f"a{n}"} for text, count in TEXTS.items() for n in range(count)),
    {"profile": {"handle": "ottovarga", "name": "Otto Varga", "verified": True}},
    {"profile": {"handle": "varga_fan", "name": "Otto Varga", "description": "parody"}},
]


@pytest.fixture(autouse=True)
def every_decision_is_in_doubt(monkeypatch):
    monkeypatch.setattr(doubts, "_DOUBTFUL", (0, 1.1))
    monkeypatch.setattr(review, "_LEAST_TWIN", 0)


def engine_for(loaded):
    engine = QueryEngine(lambda _: loaded)
    engine.refresh()
    return engine


def items(loaded, **query):
    return engine_for(loaded).ask(Questions.review, ReviewQuery(**{"limit": 200} | query)).items


def run(monkeypatch, loaded, line):
    """Returns what a command printed, and the records that it sent."""
    sent, engine = [], engine_for(loaded)
    monkeypatch.setattr(discovery, "story_client", lambda *_: nullcontext(engine.tell))
    monkeypatch.setattr(discovery, "connect", lambda *_: engine)
    monkeypatch.setattr(senses, "_newest", lambda _: loaded.data)
    monkeypatch.setattr(correct, "send_correction", lambda _, each, __: sent.append(encode_record(each)))
    result = CliRunner().invoke(app, shlex.split(line)[1:], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output, sent


def test_either_command_settles_a_merge_or_twins(monkeypatch):
    loaded = InMemoryPipeline(POSTS).loaded()
    found = items(loaded)
    assert {each.kind for each in found} == {"merge", "twin"}
    assert [each.posts for each in found] == sorted((each.posts for each in found), reverse=True)
    assert any(each.signals for each in found)
    for item in found:
        names = {side.name for side in item.sides}
        assert all(side.quotes for side in item.sides)
        for line, same in ((item.command, item.kind == "twin"), (item.keep, item.kind == "merge")):
            after = InMemoryPipeline(POSTS, run(monkeypatch, loaded, line)[1]).loaded()
            assert names not in [{side.name for side in each.sides} for each in items(after)], line
            first, second = map(after.entities_named, names)
            assert (first == second != []) == same, line


def test_a_review_is_narrowed_paged_and_printed_with_its_folder(monkeypatch):
    loaded = InMemoryPipeline(POSTS).loaded()
    found = items(loaded)
    assert items(loaded, kind="twin") == [each for each in found if each.kind == "twin"]
    assert items(loaded, offset=1, limit=1) == found[1:2] and items(loaded, entity="Elton John") == []
    printed, _ = run(monkeypatch, loaded, "storyline review --limit 1 --data 'my posts'")
    assert (
        f"{found[0].command} --data='my posts'\n" in printed and found[0].sides[0].quotes[0].text in printed
    )


def test_either_command_settles_namesakes(monkeypatch):
    def load(*records):
        memory = InMemoryPipeline(two_worlds(), records)
        return teller_of(memory, divided(memory))

    monkeypatch.setattr("storyline.corpus.enrichers.senses.fit.SPLIT", 100)
    (item,) = items(loaded := load(), kind="split")
    assert [len(side.quotes) for side in item.sides] == [1, 1]
    for line, parts in ((item.command, 2), (item.keep, 1)):
        after = load(*run(monkeypatch, loaded, line)[1])
        assert (items(after, kind="split"), len(after.entities_named("Robin Hale"))) == ([], parts)
