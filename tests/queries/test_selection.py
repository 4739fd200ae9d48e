"""Every number in an answer is the length of the list that its selection opens."""

from functools import cache
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from storyline.messages.errors import QueryError
from storyline.messages.queries import ActivityQuery, PostQuery, TopicQuery
from storyline.queries.activity import count_activity
from storyline.queries.posts import list_posts
from storyline.queries.topic_report import topic_report
from tests.memory import InMemoryPipeline, ask

NAMES = ["Ada Lund", "Bo Chen", "Cy Roth", "Di Park", "Ed Nunn"]
ENDS = [*NAMES, "@ann", "@bob", "#snp", '"harbour tender"', '"night ferry"']
SUBJECTS = ["harbour tender bids open", "night ferry runs late", "school roof leaks again"]


@cache
def town(seed):
    """Posts with names that are given or only spelled, tags, links, places and reposts."""
    random, records = Random(seed), []
    for number in range(70):
        names = random.sample(NAMES, random.choice([0, 1, 1, 1, 1, 2]))
        words = [random.choice(SUBJECTS), *names, *random.sample([*NAMES, *[""] * 20], 1)]
        words += random.sample(["#snp", "#port", "@ann", "@bob", "https://example.org/a", *[""] * 6], 2)
        post = {"id": f"p{number}", "text": " ".join(words), "names": names}
        post["author"] = random.choice(["ann", "bob", "cat", "dan", "eve", "fay"])
        post |= {"time": f"2031-03-0{random.randint(1, 6)}T10:{number % 60:02}"} if number % 9 else {}
        post |= {"lat": 51.5, "lon": -0.1} if number % 4 == 0 else {}
        records += [post, post | {"reposted_by": "bob"}] if number % 7 == 0 else [post]
    return InMemoryPipeline(records).loaded()


def listed(loaded, **fields):
    page = list_posts(loaded, PostQuery(limit=1000, **fields))
    assert page.count == len(page.posts)
    return [quote.id for quote in page.posts]


LIMITS = st.fixed_dictionaries(
    {},
    optional={
        "since": st.sampled_from(["2031-03-02", "2031-03-03T10:30"]),
        "until": st.just("2031-03-05"),
        "focus": st.just("harbour"),
        "avoid": st.just(("post:p1", "p2", "post:p14", "post:gone")),
        "kinds": st.sampled_from([("hashtag", "link"), ("tweet", "repost"), ("place",)]),
    },
)


@given(st.integers(0, 2), st.permutations(ENDS), LIMITS, st.booleans())
@settings(deadline=None, max_examples=150)
def test_each_count_of_a_reply_is_that_of_its_posts(seed, ends, limits, on_topic):
    loaded = town(seed)
    limits |= {"topic": int(loaded.data.topics.ids[0])} if on_topic else {}
    limits |= {"kinds": ()} if "#snp" in ends[:2] else {}  # an issue is joined by posts alone
    reply = ask(loaded, *ends[:2], route="auto" if "#snp" in ends[:2] else "strongest", **limits)
    if reply.direct.count:
        posts = listed(loaded, hop=tuple(ends[:2]), **limits)
        assert len(posts) == reply.direct.count
        assert {quote.id for quote in reply.direct.posts} <= set(posts)
    for episode in reply.direct.episodes:
        period = {"since": episode.since.isoformat(), "until": episode.until.isoformat()}
        posts = listed(loaded, hop=tuple(ends[:2]), **limits | period)
        assert (len(posts), posts[-1]) == (episode.count, episode.first.id) and episode.telling.id in posts
    for end in reply.ends:
        assert len(listed(loaded, entities=(end.id,), **limits)) == end.posts
    for story in reply.stories:
        for hop, left, right in zip(story.hops, story.entities, story.entities[1:], strict=False):
            everything = listed(loaded, hop=(left.id, right.id), evidence="all", **limits)
            for each in hop.evidence:
                piece = f"{each.kind}:{each.value or ''}"
                posts = listed(loaded, hop=(left.id, right.id), evidence=piece, **limits)
                assert len(posts) == each.count
                assert {quote.id for quote in each.posts} <= set(posts) <= set(everything)


@pytest.mark.parametrize("name", ["Ada Lund", '"night ferry"'])
def test_each_bar_of_a_chart_and_each_topic_is_that_of_its_posts(name):
    loaded = town(0)
    activity = count_activity(loaded, ActivityQuery((name,)))
    edges = [edge.isoformat() for edge in activity.edges]
    for since, until, count in zip(edges, edges[1:], activity.by_entity[0], strict=False):
        assert len(listed(loaded, entities=(name,), since=since, until=until)) == count
    topics = topic_report(loaded, TopicQuery(name, since="2031-03-03")).topics
    assert topics
    for topic in topics:
        posts = listed(loaded, entities=(name,), since="2031-03-03", topic=topic.id)
        assert len(posts) == topic.posts and topic.example.id in posts


@pytest.fixture(scope="module")
def loaded():
    posts = [
        ("tag", "ann", "Vote #SNP today"),
        ("word", "ann", "The SNP leads"),
        ("mention", "zed", "Well done @SNP and @bbc_news"),
        ("link", "yan", "Read https://example.org/a?utm_source=x"),
        ("own", "snp", "Our manifesto"),
    ]
    return InMemoryPipeline([{"id": id, "author": by, "text": text} for id, by, text in posts]).loaded()


@pytest.mark.parametrize(
    ("fields", "posts"),
    [
        ({"text": "snp"}, {"tag", "word", "mention"}),
        ({"text": "#snp"}, {"tag"}),
        ({"text": "#SNP, vote"}, {"tag"}),
        ({"text": "#leads"}, set()),
        ({"text": "bbc_news done"}, {"mention"}),
        ({"text": "https://example.org/a"}, {"link"}),
        ({"text": "@zed"}, {"mention"}),
        ({"authors": ("@Ann", "yan")}, {"tag", "word", "link"}),
        ({"authors": ("snp",)}, {"own"}),
        ({"authors": ("ann",), "text": "leads"}, {"word"}),
        ({"authors": ("@nobody",)}, set()),
    ],
)
def test_what_a_search_means(loaded, fields, posts):
    assert set(listed(loaded, **fields)) == posts


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"evidence": "tweet"}, "give `hop` too"),
        ({"hop": ("@snp", "@bbc_news"), "evidence": "rumour"}, "starts with all or a kind"),
        ({"hop": ("@snp", "@snp")}, "same entity"),
        ({"authors": ("No Body",)}, "No entity is called"),
    ],
)
def test_a_selection_that_means_nothing_is_refused(loaded, fields, words):
    with pytest.raises(QueryError, match=words):
        listed(loaded, **fields)
