"""Suggestions, posts over time and proposed stories."""

import json
import re
from datetime import UTC, datetime, timedelta
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from storyline.entities.types import Entity
from storyline.messages.queries import ActivityQuery, PrefixQuery, ProposalQuery
from storyline.messages.stories import NOTABLE
from storyline.posts.names import fold_name
from storyline.queries.activity import count_activity
from storyline.queries.entities import suggest_entities
from storyline.queries.proposals import propose_stories
from storyline.snapshot.entity_index import pack_entities
from storyline.snapshot.prefix_index import PrefixIndex
from storyline.sources.sample import sample_posts
from tests.memory import InMemoryPipeline, ask, names

START = datetime(2031, 3, 1, tzinfo=UTC)
WORDS = st.text("aébя ", min_size=1, max_size=14).filter(str.strip)


def posted(minutes, *names):
    return {"time": (START + timedelta(minutes=minutes)).isoformat(), "text": f"at {minutes}", "names": names}


@given(st.lists(st.tuples(WORDS, WORDS, st.integers(0, 5)), max_size=30), st.data())
@settings(deadline=None)
def test_suggestions_are_those_of_a_scan(rows, data):
    entities = [Entity(str(at), name, "person", aliases=(alias,)) for at, (name, alias, _) in enumerate(rows)]
    typed = data.draw(st.sampled_from([row[0] for row in rows] or [""]) | WORDS)[
        : data.draw(st.integers(0, 14))
    ]
    limit = data.draw(st.integers(1, 6))
    start = re.compile(rf"(^| ){fold_name(typed)}")
    matching = [
        at
        for at, row in enumerate(rows)
        if start.search(fold_name(row[0])) or start.search(fold_name(row[1]))
    ]
    prefixes = PrefixIndex(pack_entities(entities, np.array([row[2] for row in rows], np.int64)))
    assert prefixes.starting(typed, limit) == sorted(matching, key=lambda at: -rows[at][2])[:limit]


@pytest.mark.parametrize("typed", ["@bbc", "bbc_n", "NEWS", "@bbc_news"])
def test_an_account_is_suggested_by_any_part_of_its_handle(typed):
    loaded = InMemoryPipeline([{"text": "hello @bbc_news and @cbbc"}]).loaded()
    assert [entity.id for entity in suggest_entities(loaded, PrefixQuery(typed)).entities] == ["@bbc_news"]


@pytest.mark.parametrize("spacing", [1, 7, 1000, 100_000])
def test_every_post_is_in_its_bin_or_in_a_tally(spacing):
    minutes = [spacing * at for at in range(60)]
    posts = [posted(each, "Ada Lund" if at % 3 else "Bo Chen") for at, each in enumerate(minutes)]
    loaded = InMemoryPipeline([*posts, posted(-1000 * spacing), {"text": "undated"}]).loaded()
    activity = count_activity(loaded, ActivityQuery(("Bo Chen",), bins=20))

    def counts(times):
        moments = [START + timedelta(minutes=each) for each in times]
        return [sum(a <= moment < b for moment in moments) for a, b in pairwise(activity.edges)]

    assert 5 < len(activity.counts) <= 20
    assert (activity.counts, activity.by_entity) == (counts(minutes), [counts(minutes[::3])])
    assert (sum(activity.counts), activity.earlier, activity.later, activity.undated) == (60, 1, 0, 1)


def test_activity_in_a_period_at_the_ends_of_time_and_without_dates():
    loaded = InMemoryPipeline(
        [{"time": f"{year}-01-01", "text": year} for year in ("0001", "2031", "9999")]
    ).loaded()
    assert sum(count_activity(loaded, ActivityQuery(bins=2)).counts) == 3
    inside = count_activity(loaded, ActivityQuery(since="2000-01-01", until="3000-01-01"))
    assert (inside.earlier, inside.counts, inside.later) == (1, [1], 1)
    assert count_activity(InMemoryPipeline([{"text": "undated"}]).loaded(), ActivityQuery()).counts == []


def test_a_proposal_is_the_story_that_opening_it_gives():
    loaded = InMemoryPipeline(map(json.loads, sample_posts())).loaded()
    stories = propose_stories(loaded, ProposalQuery()).stories
    everyone = [name for story in stories for name in names(story)]
    assert len(stories) == 6 and len(everyone) == len(set(everyone))
    assert len(stories[0].hops) > 1
    for story in stories:
        reply = ask(loaded, story.entities[0].id, story.entities[-1].id)
        assert replace(reply.stories[0], chance=story.chance) == story
        assert reply.stories[0].chance <= story.chance
        assert len(story.hops) == 1 or (story.chance <= NOTABLE and not reply.direct.count)
