"""Topics on hops, as a limit, and as a list."""

from datetime import UTC, datetime

import pytest

from storyline.counts import topic_queue
from storyline.exports.phrases import format_topic
from storyline.exports.story import export_story
from storyline.local.results import as_story_result
from storyline.messages.errors import QueryError
from storyline.messages.queries import ActivityQuery, PostQuery, TopicQuery
from storyline.messages.stories import Request
from storyline.queries.activity import count_activity
from storyline.queries.posts import list_posts
from storyline.queries.topic_report import topic_report
from storyline.topics import model as streaming
from tests.memory import InMemoryPipeline, ask, batch_of, names, without_topics
from tests.subjects import BRIDGES, END, SIZES, START, WORDS, two_subjects

IDS = {"sport": 0, "science": SIZES["sport"]}  # the place of each one's first post
POSTS = [
    *two_subjects(),
    {"id": "idle", "text": "Oh well", "names": ["Al Idle", "Bea Idle"]},
    {"id": "t1", "text": " ".join(WORDS["sport"][:5]), "names": ["Cal Tag"], "hashtags": ["x"]},
    {"id": "t2", "text": " ".join(WORDS["sport"][3:]), "names": ["Dee Tag"], "hashtags": ["x", "y"]},
    {"id": "t3", "text": " ".join(WORDS["science"][3:]), "names": ["Eli Tag"], "hashtags": ["y"]},
]


@pytest.fixture(scope="module")
def loaded():
    return InMemoryPipeline(POSTS).loaded()


@pytest.mark.parametrize("subject", BRIDGES)
@pytest.mark.parametrize("route", ["coherent", "strongest"])
def test_a_topic_limits_a_story_to_its_posts_and_is_named_on_each_hop(loaded, subject, route):
    (story,) = ask(loaded, START, END, route=route, topic=IDS[subject]).stories
    assert names(story) == [START, BRIDGES[subject], END]
    for hop in story.hops:
        assert hop.topic.id == IDS[subject]
        assert len(hop.topic.words) == 6 and set(hop.topic.words) < set(WORDS[subject])
    fresh = InMemoryPipeline(
        [post for post in POSTS if set(post["text"].split()) < set(WORDS[subject])]
    ).loaded()
    assert without_topics(story) == without_topics(ask(fresh, START, END, route=route).stories[0])


@pytest.mark.parametrize(
    ("ends", "topic"),
    [(("Al Idle", "Bea Idle"), None), (("Cal Tag", "Dee Tag"), 0), (("Dee Tag", "Eli Tag"), None)],
)
def test_a_hop_has_no_topic_for_chatter_or_for_posts_that_disagree(loaded, ends, topic):
    (hop,) = ask(loaded, *ends, route="strongest").stories[0].hops
    assert (hop.topic and hop.topic.id) == topic


@pytest.mark.parametrize(
    ("said", "named", "shown"), [(2, 0, True), (1, 0, False), (2, 2, False), (3, 2, True)]
)
def test_a_hop_shows_a_topic_only_if_its_post_has_two_top_words_and_not_just_a_name(
    loaded, said, named, shown
):
    top = topic_report(loaded, TopicQuery(topic=0)).topics[0].words
    rest = [word for word in WORDS["sport"] if word not in top]
    name = " ".join(top[:named]).title() or "Gil Odd"
    memory = InMemoryPipeline(
        [*POSTS, {"id": "x", "text": " ".join([*top[:said], *rest]), "names": [name, "Hal Odd"]}]
    )
    other = memory.loaded()
    assert list_posts(other, PostQuery(entities=("Hal Odd",), topic=0)).count == 1
    assert set(topic_report(other, TopicQuery(topic=0)).topics[0].words) == set(top)
    assert bool(ask(other, name, "Hal Odd").stories[0].hops[0].topic) == shown


def test_every_form_of_a_reply_names_the_topic(loaded):
    reply = as_story_result(ask(loaded, START, "Sam Reed"), Request(START, "Sam Reed"))
    line = format_topic(reply.stories[0].hops[0].topic)
    assert line.startswith("Topic 0: ")
    assert all(
        line in form
        for form in (repr(reply), reply._repr_html_(), export_story(reply, "csv", Request(START)).decode())
    )


def test_topics_are_listed_by_size_with_their_times_and_entities(loaded):
    found = topic_report(loaded, TopicQuery())
    assert (found.count, found.posts, found.chatter) == (2, 74, 1)
    sport, science = found.topics
    assert (sport.id, sport.posts, sum(sport.counts)) == (0, 42, 40)
    assert (science.first, science.last) == tuple(datetime(2031, 10, day, tzinfo=UTC) for day in (1, 20))
    assert [entity.name for entity in sport.entities] == ["Sam Reed", START, END]
    assert len(sport.counts) == len(found.edges) - 1
    assert not any(a and b for a, b in zip(sport.counts, science.counts, strict=True))


@pytest.mark.parametrize(
    ("fields", "sizes"),
    [
        ({"entity": START}, {0: 20, 40: 15}),
        ({"entity": "Una Wolfe"}, {40: 30}),
        ({"since": "2031-02-20"}, {40: 30, 0: 2}),
        ({"topic": 40}, {40: 31}),
        ({"offset": 1}, {40: 31}),
        ({"limit": 1}, {0: 42}),
        ({"until": "2000-01-01"}, {}),
    ],
)
def test_the_list_can_be_narrowed(loaded, fields, sizes):
    found = topic_report(loaded, TopicQuery(**fields))
    assert [(topic.id, topic.posts) for topic in found.topics] == list(sizes.items())


def test_posts_and_activity_can_be_limited_to_a_topic(loaded):
    page = list_posts(loaded, PostQuery(entities=(START,), topic=40, limit=100))
    assert {quote.id for quote in page.posts} == {f"science{n}" for n in range(0, 30, 2)}
    activity = count_activity(loaded, ActivityQuery(entities=(START, "Sam Reed"), topic=40))
    assert [sum(each) for each in (activity.counts, *activity.by_entity)] == [30, 15, 0]
    assert (activity.edges[0].month, activity.undated) == (10, 1)
    activity = count_activity(loaded, ActivityQuery(since="2031-10-11", topic=40))
    assert (sum(activity.counts), activity.earlier) == (10, 20)


@pytest.mark.parametrize("topic", [1, 10**9])
def test_an_unknown_topic_is_refused(loaded, topic):
    for question in (
        lambda: ask(loaded, START, END, topic=topic),
        lambda: list_posts(loaded, PostQuery(topic=topic)),
        lambda: count_activity(loaded, ActivityQuery(topic=topic)),
        lambda: topic_report(loaded, TopicQuery(topic=topic)),
    ):
        with pytest.raises(QueryError, match=f"No topic has the id {topic}"):
            question()


def test_final_topics_follow_their_posts_through_deletions_and_compaction(monkeypatch):
    for module in (streaming, topic_queue):
        monkeypatch.setattr(module, "BATCH_POSTS", 72)
    memory = InMemoryPipeline(POSTS)
    memory.add(batch_of([{"delete": f"sport{n}"} for n in range(15)]))
    memory.compact()
    found = topic_report(memory.loaded(), TopicQuery())
    assert [(topic.id, topic.posts) for topic in found.topics] == [(40, 31), (0, 27)]
