"""`storyline topics`."""

import json

import pytest

from tests.system import write_lines
from tests.topics.test_model import posts_on

SUBJECTS = [0, 1, 2] * 40


@pytest.fixture
def posts(tmp_path):
    records = [{"id": f"p{at}", "text": f"{text} \x1b[31m"} for at, text in enumerate(posts_on(SUBJECTS))]
    return write_lines(tmp_path / "posts.jsonl", [*records, b"{broken", records[1], {"text": "hello"}])


def test_json_has_a_line_for_each_post_in_order(embedded, posts):
    done = embedded.command("topics", posts, "--json")
    rows = [json.loads(line) for line in done.stdout.splitlines()]
    assert rows[:-2] == [{"id": f"p{at}", "topic": subject} for at, subject in enumerate(SUBJECTS)]
    assert rows[-2:] == [rows[1], {"id": None, "topic": -1}]
    assert "posts.jsonl:121" in done.stderr


def test_topics_are_listed_with_words_and_an_example(embedded, posts):
    listing = embedded.command("topics", "-", "--limit", "2", stdin=posts.read_text()).stdout
    summary, _, _, first, example, *_, rest = listing.splitlines()
    assert summary == "3 topics in 121 posts; 1 unassigned."
    assert first.split()[:2] == ["0", "40"]
    assert all(word.startswith("s0w") for word in first.split()[2:])
    assert "s0w" in example
    assert "\x1b" not in listing
    assert rest == "--limit shows the other 1."


def test_degpar_finds_at_most_k_topics(embedded, posts):
    lines = embedded.command("topics", posts, "--model", "degpar", "-k", "2", "--json").stdout.splitlines()
    assert len(lines) == 122
    assert {json.loads(line)["topic"] for line in lines} - {-1} == {0, 1}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-k", "3"], "-k is for --model degpar"),
        (["--model", "gdtm", "-k", "3"], "-k is for --model degpar"),
        (["--model", "degpar"], "needs a number of topics"),
        (["missing.csv"], "no file or folder"),
        (["--entity", "Ann"], "give no FILE"),
    ],
)
def test_bad_options_are_explained(embedded, posts, arguments, message):
    assert message in embedded.command("topics", posts, *arguments, code=1).stderr


def test_flags_for_files_are_refused_without_one(embedded):
    assert "need a FILE" in embedded.command("topics", "--model", "gdtm", code=1).stderr
