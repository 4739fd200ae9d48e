"""Followers, linked pages and places, from records to W and to what a reply says of them."""

from collections import Counter

import numpy as np
import pytest

from storyline.corpus.weights import parse_weights, profile_weight
from storyline.exports.terminal import draw_reply
from storyline.messages.queries import PostQuery
from storyline.queries.posts import list_posts
from tests.memory import InMemoryPipeline, ask, batch_of, without_topics
from tests.reference import links_of, random_posts

LINK = "https://example.org/deal"
TOWNS = {"Leeds": (53.8, -1.55), "Paris": (48.86, 2.35), "Lima": (-12.045, -77.03)}


def post(key, *names, day=1, **fields):
    return {"id": key, "time": f"2020-01-{day:02}T10:00:00Z", "text": f"Post {key}", "names": names, **fields}


def follows(follower, *accounts):
    return [{"follower": follower, "followed": account} for account in accounts]


def hop(records, start, end, *, weights="paper", **fields):
    """The only hop, or None if there is no story."""
    reply = ask(
        InMemoryPipeline(records).loaded(weights=weights), start, end, route="strongest", max_hops=1, **fields
    )
    return reply.stories[0].hops[0] if reply.stories else None


def printed(records, start, end):
    reply = ask(InMemoryPipeline(records).loaded(), start, end, route="strongest")
    return "\n".join(str(getattr(part, "text", part)) for part in draw_reply(reply, unfold=True))


def test_weights():
    assert parse_weights("paper") == (1, 1, 1, 1, 0, 1, 1, 1)
    assert parse_weights("paper, place=0,link=2") == (1, 1, 1, 2, 0, 1, 0, 1)
    assert [profile_weight(text) for text in ("default", "paper", "profile_place=0.5")] == [0, 1, 0.5]


ACCOUNTS = [post(handle, f"@{handle}") for handle in ("ann", "bob", "cy", "di")]
FOLLOWS = [
    {"profile": {"handle": "cy", "id": "3"}},
    *follows(3, "Ann", "bob"),
    *follows("cy", "ann"),
    *follows("di", "ann", "bob"),
    *follows("fan", "ann", "bob"),
]


def test_common_followers_count_only_if_they_are_entities():
    found = hop(ACCOUNTS + FOLLOWS, "@ann", "@bob")
    (evidence,) = found.evidence
    assert (found.relation, evidence.kind, evidence.count, evidence.share) == (
        "shared_follower",
        "follower",
        2,
        1,
    )
    assert [each.id for each in evidence.followers] == ["@cy", "@di"]
    assert "are linked only by followers\nWhy: both are followed by @cy and @di." in printed(
        ACCOUNTS + FOLLOWS, "@ann", "@bob"
    )
    assert hop([*ACCOUNTS, *FOLLOWS, {"delete": "cy"}, {"delete": "di"}], "@ann", "@bob") is None
    assert hop(ACCOUNTS + FOLLOWS, "@ann", "@bob", kinds=("tweet", "place")) is None


def test_senators_share_the_followers_that_their_list_gives(shared_data):
    lines = (shared_data / "accounts/senate_follows/twitter-following.csv").read_text().lower().split()
    pairs = [line.replace('"', "").split(",") for line in lines[1:]]
    records = [post(handle, f"@{handle}") for handle in sorted({each for pair in pairs for each in pair})]
    records += [{"follower": follower, "followed": followed} for follower, followed in pairs]
    ends = ("senjohnmccain", "senschumer")
    common = set.intersection(*({a for a, b in pairs if b == end and a != b} for end in ends))
    assert hop(records, *(f"@{end}" for end in ends)).evidence[0].count == len(common) > 10


CARDED = [
    post(
        "1", "Ann Lee", links=[LINK], cards=[{"link": LINK, "text": "Robert Green met Quentin Harris today"}]
    ),
    post("2", "Robert Green"),
]


def test_a_card_joins_its_link_to_entities_that_exist_anyway():
    (evidence,) = hop(CARDED, "Ann Lee", "Robert Green").evidence
    assert (evidence.kind, evidence.value, evidence.page_names) == ("link", LINK, ["robert-green"])
    assert [quote.id for quote in evidence.posts] == ["1"]
    assert [entity.name for entity in InMemoryPipeline(CARDED).corpus().entities] == [
        "Ann Lee",
        "Robert Green",
    ]
    assert f"Why: 1 post with the link {LINK}, whose page names Robert Green." in printed(
        CARDED, "Ann Lee", "Robert Green"
    )
    assert (
        hop([*CARDED, post("3", "Ann Lee", links=[LINK]), {"delete": "1"}], "Ann Lee", "Robert Green") is None
    )


def test_the_latest_page_holds_while_a_post_has_its_link():
    records = [
        {"page": {"link": LINK, "names": ["Ann", "Bob"], "time": "2020-02-01"}},
        {"page": {"link": LINK, "names": ["Ann", "Cy"], "time": "2020-01-01"}},
        *(post(name, name) for name in ("Ann", "Bob", "Cy")),
        post("1", links=[LINK]),
    ]
    assert hop(records, "Ann", "Bob").evidence[0].page_names == ["ann", "bob"]
    assert hop(records, "Ann", "Cy") is None
    assert hop([*records, {"delete": "1"}], "Ann", "Bob") is None


@pytest.mark.parametrize(
    ("text", "linked"),
    [
        ("Angela Merkel spoke on Monday. Later, Clinton said she was tired.", True),
        ("Angela Merkel met Bill Clinton on Monday. Later, Clinton said he was tired.", False),
    ],
)
def test_a_surname_in_a_page_is_not_its_usual_bearer_if_the_page_names_another(text, linked):
    said = ["Hillary Clinton debated Bernie Sanders today", "Clinton debated Bernie Sanders today"] * 3
    records = [
        *({"id": f"said{n}", "text": f"{each} ({n})"} for n, each in enumerate(said)),
        post("1", "Ann", links=[LINK]),
        {"page": {"link": LINK, "text": text}},
    ]
    assert bool(hop(records, "Ann", "Hillary Clinton")) == linked


PLACED = [
    post("1", "Ann", lat=53.8, lon=-1.55),
    post("2", "Bob", place="Leeds, England"),
    post("3", "Cy", place="Leeds", day=2),
    post("4", "Di", author="di"),
    post("5", "Ed", author="di", place="Scotland"),
    {"id": "6", "names": ["Flo"], "place": "Leeds"},
    {"profile": {"handle": "di", "location": "Leeds, UK"}},
]


def test_a_place_is_a_cell_on_a_day():
    (evidence,) = hop(PLACED, "Ann", "Bob").evidence
    assert (evidence.kind, evidence.value, evidence.count) == ("place", "30UWE96 2020-01-01", 2)
    assert (evidence.town, [quote.id for quote in evidence.posts]) == ("Leeds, United Kingdom", ["1", "2"])
    assert "Why: 2 posts from near Leeds, United Kingdom on 1 Jan 2020." in printed(PLACED, "Ann", "Bob")
    assert [hop(PLACED, "Ann", other) for other in ("Cy", "Ed", "Flo")] == [None] * 3


def test_a_place_from_a_profile_counts_only_when_asked_for():
    assert hop(PLACED, "Ann", "Di", weights="default") is None
    assert hop(PLACED, "Ann", "Bob", weights="default").relation == "shared_place"
    assert hop(PLACED, "Ann", "Di").evidence[0].by_profile
    assert "on 1 Jan 2020, going by profiles." in printed(PLACED, "Ann", "Di")


def test_the_posts_behind_a_hop_include_those_of_pages_and_places():
    loaded = InMemoryPipeline(PLACED, [each | {"id": f"c{each['id']}"} for each in CARDED]).loaded()
    for ends, posts in ((("Ann", "Bob"), {"1", "2"}), (("Ann Lee", "Robert Green"), {"c1"})):
        assert {quote.id for quote in list_posts(loaded, PostQuery(hop=ends)).posts} == posts


def random_records(random):
    """Posts, and the other records."""

    def some_names():
        return [f"Name{number}" for number in random.choice(50, 3, replace=False)]

    posts = random_posts(random, 150)
    for each in posts:
        each["time"] = f"2020-01-0{random.integers(1, 5)}T12:00:00Z"
        each["mentions"] = each["mentions"] or [f"user{random.integers(8)}"] * (random.random() < 0.3)
        each["author"] = f"writer{random.integers(4)}"
        if random.random() < 0.2:
            each["lat"], each["lon"] = TOWNS[random.choice(list(TOWNS))]
        each["cards"] = [
            {"link": link, "names": some_names()} for link in each["links"] if random.random() < 0.3
        ]
    return posts, [
        {"profile": {"handle": "writer0", "location": "Leeds"}},
        *({"follower": f"user{a}", "followed": f"user{b}"} for a, b in random.integers(9, size=(90, 2))),
        *({"page": {"link": f"https://example.org/{n}", "names": some_names()}} for n in range(0, 40, 3)),
    ]


def reference_links(posts, others):
    """Of the three kinds, straight from their definitions."""
    cells, named, entities = Counter(), set(), set()
    pages = [each["page"] for each in others if "page" in each]
    for each in posts:
        own = {*each["names"], *(f"@{handle}" for handle in each["mentions"])}
        point = (
            (each["lat"], each["lon"]) if "lat" in each else each["author"] == "writer0" and TOWNS["Leeds"]
        )
        features = each["links"] + [f"{point} {each['time']}"] * bool(point)
        cells.update((entity, feature) for entity in own for feature in features)
        read = [page for page in each["cards"] + pages if page["link"] in each["links"]]
        named |= {(name, page["link"]) for page in read for name in page["names"]}
        entities |= own
    pairs = {(f"@{each['followed']}", f"@{each['follower']}") for each in others if "follower" in each}
    cells.update(cell for cell in named if cell[0] in entities)
    cells.update(pair for pair in pairs if len(entities.intersection(pair)) == 2)
    entities, features = sorted(entities), sorted({feature for _, feature in cells})
    return entities, links_of(
        np.array([[cells[e, feature] for feature in features] for e in entities], float)
    )


@pytest.mark.parametrize("seed", range(3))
def test_views_orders_restarts_and_deletions_all_give_the_reference(seed):
    random = np.random.default_rng(seed)
    posts, others = random_records(random)
    early = [each for each in posts if each["time"] < "2020-01-02"]
    stream = posts + posts[::3] + others * 2 + [{"delete": each["id"]} for each in posts if each not in early]
    messy = InMemoryPipeline()
    for part in np.array_split(random.permutation(len(stream)), 9):
        messy.add(batch_of([stream[i] for i in part]))
        messy.restart()
    whole, fresh, messy = (
        InMemoryPipeline(posts + others).loaded(),
        InMemoryPipeline(others, early).loaded(),
        messy.loaded(),
    )
    entities, links = reference_links(early, others)
    fields, kinds, scales = (
        {"route": "strongest", "max_hops": 1, "kinds": ("link", "follower", "place")},
        set(),
        [],
    )
    for left, right in zip(*np.triu_indices(len(entities), 1), strict=True):
        ends = entities[left], entities[right]
        stories = ask(fresh, *ends, **fields).stories
        assert bool(stories) == bool(links[left, right])
        if stories:
            (found,) = stories[0].hops
            assert sum(each.share for each in found.evidence) + found.other_share == pytest.approx(1)
            hops = without_topics(stories[0]).hops
            assert without_topics(ask(messy, *ends, **fields).stories[0]).hops == hops
            assert without_topics(ask(whole, *ends, until="2020-01-02", **fields).stories[0]).hops == hops
            kinds |= {each.kind for each in found.evidence}
            scales.append(links[left, right] / found.similarity)
    assert kinds == set(fields["kinds"])
    assert scales == pytest.approx([scales[0]] * len(scales))


def test_a_page_that_is_extracted_twice_is_tallied_once():
    records = [{"page": {"link": LINK, "text": "Fog"}}, {"hide": ["Ann"]}]
    memory = InMemoryPipeline(records)
    memory.add(batch_of(records), after=1)
    assert memory.tallies.notice == 2
