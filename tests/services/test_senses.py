import json
import re
import shlex
from contextlib import nullcontext
from datetime import UTC, datetime

import pytest
from typer.testing import CliRunner

from storyline.corpus.enrichers.senses import fit
from storyline.corpus.weights import parse_weights
from storyline.messages.errors import QueryError
from storyline.messages.stories import Reply
from storyline.posts.records import Example
from storyline.snapshot.snapshot import build_snapshot
from storyline.store.data_dir import SNAPSHOT_FORMAT, DataDir, SnapshotManifest
from storyline.stories.answer import answer_request
from storyline_services.cli import app, correct, senses
from storyline_services.client import discovery
from tests.memory import InMemoryPipeline
from tests.namesakes import NAME, divided, teller_of, two_worlds
from tests.system import write_lines

EXAMPLES = {"split": {"name": NAME, "examples": {"keeper": ["sport-R1"], "chemist": ["science-R1"]}}}


@pytest.fixture
def cli(monkeypatch, tmp_path):
    """Runs a command against these records. Gives its result, and the corrections that it sent."""

    def run(records, *command):
        memory, sent = InMemoryPipeline(records), []
        loaded = teller_of(memory, corpus := divided(memory))

        def tell(request):
            try:
                return answer_request(loaded, request)
            except QueryError as refusal:
                return Reply(status=refusal.status, message=str(refusal), suggestions=refusal.suggestions)

        def publish(_, action, names, done, examples=()):
            sent.append((action, names, *examples))

        monkeypatch.setattr(discovery, "story_client", lambda *_: nullcontext(tell))
        monkeypatch.setattr(senses, "_newest", lambda _: build_snapshot(corpus, parse_weights("default")))
        monkeypatch.setattr(correct, "_publish", publish)
        return CliRunner().invoke(app, [*command, "--data", str(tmp_path)]), sent

    return run


@pytest.mark.parametrize(
    ("command", "outcome"),
    [
        (
            "split robin-hale --example a=sport-R1,sport-R2 --example science-R3",
            ("split", [NAME], Example("", "science-R3"), Example("a", "sport-R1"), Example("a", "sport-R2")),
        ),
        ("split robin-hale~keeper --example sport-R2", ("split", [NAME], Example("", "sport-R2"))),
        ("split Later --example 9 --unchecked", ("split", ["Later"], Example("", "9"))),
        ("split robin-hale --example nothing", "No post has the id 'nothing'"),
        ("split tom-acker --example sport-R1", "doesn't name Tom Acker"),
        ("split robin-hale --example 2x=sport-R1", "starts with a letter"),
        ("split robin-hale --example a=sport-R1 --example b=sport-R1", "only one sense"),
        ("split @rh --example 1 --unchecked", "an account is one person"),
        (
            "merge robin-hale~keeper robin-hale~chemist",
            ("merge", ["robin-hale~chemist", "robin-hale~keeper"]),
        ),
        ("merge robin-hale~keeper tom-acker", "is one sense of Robin Hale"),
        ("hide robin-hale~keeper", "is one sense of Robin Hale"),
        ("hide robin-hale", ("hide", [NAME])),
    ],
)
def test_corrections_of_senses_are_checked_before_anything_is_sent(cli, command, outcome):
    result, sent = cli([*two_worlds(10), EXAMPLES], *command.split())
    if isinstance(outcome, str):
        assert outcome in str(result.exception)
    assert sent == ([] if isinstance(outcome, str) else [outcome])


def test_senses_lists_splits(cli):
    result, _ = cli([*two_worlds(10), EXAMPLES], "senses", "hale")
    assert re.search(r"10  Robin Hale \(keeper\)  robin-hale~keeper", result.stdout)
    result, _ = cli([*two_worlds(10), EXAMPLES], "senses", "voss", "--json")
    assert json.loads(result.stdout) == {"senses": [], "suggestions": []}


@pytest.mark.parametrize(("flags", "words"), [([], "senses off"), (["--limit", "0"], "at least 1")])
def test_senses_says_why_it_has_nothing_to_show(monkeypatch, tmp_path, flags, words):
    built = SnapshotManifest(1, datetime.now(UTC), 1, 0, 1, 1, {"senses": False}, SNAPSHOT_FORMAT, 0, True)
    monkeypatch.setattr(DataDir, "newest", lambda _: built)
    assert words in str(CliRunner().invoke(app, ["senses", "--data", str(tmp_path), *flags]).exception)


def test_a_suggestion_comes_with_a_command_that_works(cli, monkeypatch):
    monkeypatch.setattr(fit, "SPLIT", 100)
    result, _ = cli(two_worlds(), "senses")
    assert "Robin Hale may be several" in result.stdout
    _, [(_, _, *examples)] = cli(two_worlds(), *shlex.split(result.stdout.splitlines()[-1])[1:])
    assert len(examples) == 6 and len({(each.sense, each.post.split("-")[0]) for each in examples}) == 2


def test_a_split_by_examples_is_made_and_undone(embedded, tmp_path):
    def ids():
        return sorted(entity["id"] for entity in embedded.json("entities", "hale")["entities"])

    embedded.command("publish", write_lines(tmp_path / "posts.jsonl", two_worlds(8)))
    embedded.command("split", NAME, "--example", "keeper=sport-R1", "--example", "chemist=science-R1")
    assert ids() == ["robin-hale~chemist", "robin-hale~keeper"]
    embedded.command("merge", *ids())
    assert ids() == ["robin-hale"]
