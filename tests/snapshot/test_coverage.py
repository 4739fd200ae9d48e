from datetime import UTC, datetime

import pytest

from storyline.counts.origins import pack_origin, unpack_origin
from storyline.exports.overview import describe_coverage, explain_tallies
from storyline.messages.overview import OverviewQuery
from storyline.posts.platforms import HANDLE_SUFFIXES, PLATFORMS
from storyline.queries.registry import Questions
from storyline.snapshot.coverage import measure_coverage
from storyline.tallies import Tallies
from tests.memory import InMemoryPipeline

POSTS = [
    {
        "id": "a",
        "time": "2020-03-01T12:00:00Z",
        "author": "ann",
        "text": "uno",
        "lang": "es",
        "platform": "reddit",
    },
    {
        "id": "b",
        "time": "2020-04-02T08:30:00Z",
        "author": "ann",
        "text": "dos",
        "lang": "es",
        "platform": "reddit",
    },
    {"id": "c", "time": "2020-03-05T00:00:00Z", "author": "bob", "text": "three", "lang": "en-GB"},
    {"id": "d", "text": "four"},
    {"id": "gone", "time": "2025-01-01T00:00:00Z", "author": "cy", "text": "cinq", "lang": "fr"},
    {"delete": "gone"},
]


@pytest.mark.parametrize("compacted", [False, True])
def test_the_overview_gives_the_period_authors_platforms_and_languages_of_the_live_posts(compacted):
    pipeline = InMemoryPipeline(POSTS[:2], POSTS[2:5], POSTS[5:])
    if compacted:
        pipeline.compact()
    coverage = measure_coverage(pipeline.corpus().table)
    assert (coverage.posts, coverage.first) == (4, datetime(2020, 3, 1, 12, tzinfo=UTC))
    assert {each.label: each.text for each in describe_coverage(coverage)} == {
        "period": "1 Mar 2020 12:00 to 2 Apr 2020 08:30 UTC; 1 post without a date",
        "authors": "2; 1 post without one",
        "platforms": "not stated 2, Reddit 2",
        "languages": "Spanish 2, not stated 1, English 1",
    }


@pytest.mark.parametrize("language", [None, "en", "fil"])
def test_an_origin_keeps_every_platform_and_language(language):
    for platform in (None, *PLATFORMS, *HANDLE_SUFFIXES):
        assert unpack_origin(pack_origin(platform, language)) == (platform, language)


def test_every_tally_is_explained():
    every = Tallies(*range(1, len(Tallies.__struct_fields__) + 1))
    assert len(explain_tallies(every)) == len(Tallies.__struct_fields__)
    assert [each.label for each in explain_tallies(Tallies())] == ["0 stored"]


def test_a_selection_has_its_own_overview():
    found = Questions.overview.function(InMemoryPipeline(POSTS).loaded(), OverviewQuery(authors=("@ann",)))
    assert (found.coverage.posts, found.coverage.authors) == (2, 1)
    assert [(each.code, each.posts) for each in found.coverage.languages] == [("es", 2)]
