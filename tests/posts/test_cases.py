"""Every file of tests/cases, read as `storyline inspect` reads it."""

import json
from pathlib import Path

import pytest

from storyline.posts.formats.native import encode_record
from storyline.posts.identity import post_key
from storyline.posts.parse import parse_record
from storyline.posts.records import Post
from storyline.sources.files import ReadOptions, read_file

FOLDER = Path(__file__).parents[1] / "cases"
CASES = json.loads((FOLDER / "expected.json").read_text())


@pytest.mark.parametrize("name", CASES)
def test_case(name):
    case = CASES[name]
    options = ReadOptions(columns=dict(choice.split("=") for choice in case.get("args", [])[1::2]))
    records = [each for _, raw in read_file(FOLDER / name, options=options) for each in parse_record(raw)]
    posts = [record for record in records if isinstance(record, Post)]
    assert len(posts) == len(case["posts"]), records
    for post, expected in zip(posts, case["posts"], strict=True):
        printed = json.loads(encode_record(post))
        checked = {field: value for field, value in expected.items() if value != "*"}
        assert {
            field: printed.get(field, [] if checked[field] == [] else None) for field in checked
        } == checked
    assert len(set(map(post_key, posts))) == case.get("distinct_posts", len(posts))
