"""Evidence files hold every post, and every export says what it was made from."""

import csv
import io
import json
import pickle
from datetime import UTC, datetime
from functools import cache

import pyarrow.parquet as pq
import pytest

from storyline.local.export_files import save_posts
from storyline.local.results import as_story_result
from storyline.messages.files import PostFileQuery, StoryFileQuery
from storyline.messages.queries import GraphQuery
from storyline.messages.selection import Selection
from storyline.messages.stories import Request
from storyline.queries.engine import QueryEngine
from tests.memory import InMemoryPipeline

TEXT = '=Ada Lund,\n"and" Bo Chen #port'
POSTS = [
    {
        "id": f"p{day}",
        "time": f"2031-03-{day:02}T10:00Z",
        "author": f"u{day}",
        "text": f"{TEXT} {day}",
        "names": ["Ada Lund", "Bo Chen" if day % 2 else "B. Chen"],
        "engagement": {"likes": day},
    }
    for day in range(1, 29)
]
REQUEST = Request("Ada Lund", "Bo Chen", since="2031-03-09")
READERS = {
    "csv": lambda data: list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline=""))),
    "jsonl": lambda data: [json.loads(line) for line in data.splitlines()],
    "parquet": lambda data: pq.read_table(io.BytesIO(data)).to_pylist(),
}


@cache
def engine():
    others = [POSTS[27] | {"reposted_by": "fan"}, {"merge": ["Bo Chen", "B. Chen"]}, {"text": "undated"}]
    loaded = InMemoryPipeline(POSTS + others).loaded()
    engine = QueryEngine(lambda _: loaded)
    engine.refresh()
    return engine


def content(file):
    return b"".join(file.chunks)


@pytest.mark.parametrize("format", READERS)
def test_a_story_has_every_post_that_it_counts(format):
    rows = READERS[format](content(engine().story_file(StoryFileQuery(REQUEST, format))))
    direct = [row["post"] for row in rows if row["route"] == "direct"]
    assert direct == [f"post:p{day}" for day in range(9, 29)]
    assert [int(row["count"]) for row in rows if row["evidence"] == "hashtag"] == [20] * 20


@pytest.mark.parametrize("format", READERS)
def test_a_selection_has_every_post_and_states_itself(format):
    rows = READERS[format](
        content(engine().posts_file(PostFileQuery("#port", until="2031-03-26", format=format)))
    )
    assert [int(row["likes"]) for row in rows] == list(range(1, 26))
    assert (rows[0]["question"], rows[0]["limits"]) == (
        "Which posts match #port?",
        "posts before 2031-03-26.",
    )
    assert "of 29 posts" in rows[0]["snapshot"] and "merge Bo Chen, B. Chen" in rows[0]["corrections"]
    assert READERS[format](content(engine().posts_file(PostFileQuery("unheardof", format=format)))) == []


def test_parquet_keeps_types_and_the_exact_text(tmp_path):
    save_posts(engine(), Selection(), tmp_path / "all.parquet")
    undated, *_, last = pq.read_table(tmp_path / "all.parquet").to_pylist()
    assert (undated["time_utc"], undated["likes"], undated["hashtags"]) == (None, None, [])
    assert (last["time_utc"], last["text"]) == (datetime(2031, 3, 28, 10, tzinfo=UTC), f"{TEXT} 28")
    assert (sorted(last["entities"])[0], last["reposters"]) == ("Ada Lund", ["fan"])


@pytest.mark.parametrize("format", ["html", "svg", "json", "csv", "jsonl"])
def test_a_saved_story_states_its_question_limits_snapshot_and_corrections(format, tmp_path):
    as_story_result(engine().tell(REQUEST), REQUEST, engine()).save(path := tmp_path / f"story.{format}")
    for words in (
        "How are Ada Lund and Bo Chen",
        "from 2031-03-09 on",
        "of 29 posts",
        "merge Bo Chen, B. Chen",
    ):
        assert words in path.read_text()


@pytest.mark.parametrize("format", ["gexf", "graphml"])
def test_a_graph_states_itself(format):
    text = content(engine().graph(GraphQuery("Ada Lund", format=format))).decode()
    assert "within 1 hop of Ada Lund" in text and "merge Bo Chen, B. Chen" in text


def test_a_file_says_that_a_name_was_guessed():
    assert b"taken for Ada Lund" in content(engine().posts_file(PostFileQuery(entities=("Dr Ada Lund",))))


def test_without_its_source_a_table_says_that_it_has_only_the_quoted_posts(tmp_path):
    pickle.loads(pickle.dumps(as_story_result(engine().tell(REQUEST), REQUEST, engine()))).save(
        tmp_path / "s.csv"
    )
    first = READERS["csv"]((tmp_path / "s.csv").read_bytes())[0]
    assert first["limits"] == "posts from 2031-03-09 on. This file has only the posts that the reply quotes."
