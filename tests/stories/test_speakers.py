import csv
import io

import pytest

from storyline.exports.phrases import format_credit
from storyline.exports.story import export_story
from storyline.messages.stories import Request
from tests.memory import InMemoryPipeline, ask

RECORDS = [
    {"id": "1", "author": "id:7", "text": "The port is sold", "names": ["Ada Lund", "Globex"]},
    {"id": "2", "author": "id:8", "text": "So I hear", "names": ["Globex", "Initech"]},
    {"id": "3", "author": "wire", "text": "The tide is out", "names": []},
    {"id": "3", "author": "wire", "text": "The tide is out", "repost": True, "reposted_by": "id:7"},
    {"id": "4", "text": "Follow @ov", "names": []},
    {"id": "5", "text": "Follow @wire", "names": []},
    {"profile": {"handle": "ov", "id": 7, "name": "=Otto", "attributes": {"party": "Green"}, "seen": 1e9}},
    {"profile": {"handle": "ov", "id": 7, "name": "=Otto", "seen": 2e9 - 5e8}},
    {"profile": {"handle": "wire", "name": "Harbour Wire"}},
]


@pytest.fixture(scope="module")
def loaded():
    return InMemoryPipeline(RECORDS).loaded(weights="default")


def test_an_author_known_only_by_id_is_named_from_a_profile(loaded):
    reply = ask(loaded, "Ada Lund", "Globex")
    (quote,) = reply.direct.posts
    assert (quote.author, quote.author_name, quote.reposted_by) == ("ov", "=Otto", None)
    assert format_credit(quote) == "=Otto (@ov) · post 1"
    row = next(csv.DictReader(io.StringIO(export_story(reply, "csv", Request("A")).decode())))
    assert (row["author"], row["author_name"]) == ("ov", "'=Otto")


def test_an_id_without_a_profile_is_not_shown_as_a_handle(loaded):
    assert format_credit(ask(loaded, "Initech", "Globex").direct.posts[0]) == "account 8 · post 2"


@pytest.mark.parametrize("ends", [("@ov", "@wire"), ("@wire", "@ov")])
def test_a_repost_that_is_the_link_names_both_accounts(loaded, ends):
    reply = ask(loaded, *ends, route="strongest")
    for quote in (*reply.direct.posts, reply.stories[0].hops[0].quote):
        assert format_credit(quote) == "Harbour Wire (@wire) · reposted by =Otto (@ov) · post 3"


def test_a_later_sighting_keeps_an_accounts_attributes(loaded):
    assert loaded.whole.accounts.find("id:7").attributes == {"party": "Green"}
