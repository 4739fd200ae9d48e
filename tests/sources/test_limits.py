import sys

import pytest

from storyline.posts.records import Post
from tests.sources.reading import read_lines, saved


@pytest.mark.skipif(sys.platform != "linux", reason="caps and reads memory as only Linux can")
@pytest.mark.slow
def test_input_past_a_limit_is_refused_under_a_memory_cap(tmp_path):
    from tests.sources.capped import PAST_A_LIMIT, read_capped

    for name, write in PAST_A_LIMIT.items():
        write(tmp_path / "posts")
        result = read_capped(tmp_path / "posts")
        assert result["posts"] == 0, name
        assert "over the limit" in result["problem"], name


@pytest.mark.parametrize(
    ("layout", "size"),
    [
        ('\n{"text": "%s"}\n{"text": "Fog"}', 16_000_000),
        ('{"text": "Sun"}\n{"text": "%s"}\n{"text": "Fog"}', 16_000_000),
        ('[\n{"text": "%s"},\n{"text": "Fog"}]', 16_000_000),
        ("text\n%s\nFog", 2_000_001),
        ("text\n%s\nFog", 1_000_000),
    ],
)
def test_reading_goes_on_after_a_record_that_is_too_large(tmp_path, layout, size):
    *_, (line, rejection), last = read_lines(saved(tmp_path, layout % ("a" * size)))
    assert (line, rejection.code, last) == (2, "too_large", (3, Post("Fog")))
