import tracemalloc

import pytest
from fastapi import HTTPException

from storyline.posts.limits import MAX_MESSAGE_BYTES
from storyline_services.api.ingest import _records


def test_a_body_of_short_lines_takes_little_memory():
    body = b"\n" * 3_000_000
    tracemalloc.start()
    records = _records(body, None, 1)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < len(body) and next(iter(records)) == (1, b"")


@pytest.mark.parametrize("end", [b"", b"\n"])
def test_a_line_may_reach_its_limit_and_not_pass_it(end):
    longest = b"x" * MAX_MESSAGE_BYTES
    assert list(_records(b"a\n" + longest + end, None, 5)) == [(5, b"a"), (6, longest)]
    with pytest.raises(HTTPException, match="Line 7 "):
        _records(b"a\n" + longest + b"\nx" + longest + end, None, 5)
