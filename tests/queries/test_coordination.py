import random
from datetime import UTC, datetime
from io import BytesIO

import networkx as nx
import numpy as np
import pytest
from rich.console import Console

from storyline.exports.account_graph import export_account_graph
from storyline.exports.coordination import draw_coordination
from storyline.exports.phrases import format_reasons
from storyline.messages.coordination import AccountGraphQuery, CoordinationQuery
from storyline.messages.errors import QueryError
from storyline.queries.coordination import find_coordination
from storyline.sources.sample import END, START, sample_posts
from tests.memory import InMemoryPipeline, ask

NOON, DAY = int(datetime(2021, 3, 1, 12, 7, tzinfo=UTC).timestamp()), 86_400
RING = [f"u{n}" for n in range(6)]


def sentence(seed):
    return " ".join(f"w{number}" for number in random.Random(seed).sample(range(9999), 9))


def ring(kind, *, time=lambda day, n: NOON + day * DAY + 5 * n, days=6):
    posts = []
    for day in range(days):
        source = {"id": f"s{day}", "author": "wire", "time": NOON - DAY, "text": sentence(day), "names": []}
        for n, account in enumerate(RING):
            post = {"id": f"{day}-{n}", "author": account, "time": time(day, n), "names": []}
            posts.append(
                {
                    "text": post | {"text": f"{sentence(day)} #tag{n}"},
                    "short": post | {"text": f"Vote now w{day}"},
                    "link": post | {"text": sentence(post["id"]), "links": [f"https://example.org/{day}"]},
                    "both": post | {"text": sentence(day), "links": [f"https://example.org/{day}"]},
                    "repost": source
                    | {"reposted_by": account, "repost_id": post["id"], "repost_time": post["time"]},
                }[kind]
            )
    return posts


def search(posts, **fields):
    return find_coordination(InMemoryPipeline(posts).loaded(), CoordinationQuery(**fields))


@pytest.mark.parametrize(
    ("kind", "shown"),
    [("text", "text"), ("short", "text"), ("link", "link"), ("both", "text"), ("repost", "repost")],
)
def test_a_ring_is_found_with_the_actions_that_show_it(kind, shown):
    (group,) = search(ring(kind), actions=2).groups
    assert (sorted(group.accounts), group.counts, group.kinds, group.window) == (
        RING,
        [6] * 6,
        {shown: 6},
        60,
    )
    assert group.chance < 1e-3
    action = group.actions[1]
    assert (action.accounts, action.link) == (RING, "https://example.org/1" if shown == "link" else None)
    assert [time.timestamp() for time in action.times] == [NOON + DAY + 5 * n for n in range(6)]
    assert action.posts == (["s1"] * 6 if kind == "repost" else [f"1-{n}" for n in range(6)])


def test_a_selection_with_one_of_a_rings_texts_still_shows_the_ring():
    posts = ring("text")
    (whole,), (part,) = search(posts).groups, search(posts, text=sentence(2)).groups
    assert (whole.part_of, part.part_of, part.chance) == (None, 1, whole.chance)
    assert (sorted(part.accounts), part.action_count) == (RING, 1)
    assert not search(posts, text=sentence(2), authors=("@u0",)).groups


@pytest.mark.parametrize("hour", [0, 5])
def test_dates_without_a_time_of_day_are_never_simultaneous(hour):
    found = search(ring("text", time=lambda day, _: f"2021-03-{day + 1:02}T{hour:02}:00:00Z", days=20))
    assert (found.groups, found.compared, found.untimed) == ([], 0, 120)


def test_a_selection_limits_the_search():
    loaded = InMemoryPipeline(ring("text", days=12)).loaded()
    (group,) = find_coordination(
        loaded, CoordinationQuery(authors=tuple(RING[:4]), until="2021-03-09")
    ).groups
    assert (sorted(group.accounts), group.action_count) == (RING[:4], 8)
    (early,) = find_coordination(loaded, CoordinationQuery(until="2021-03-03")).groups
    assert (early.action_count, early.part_of) == (2, 1)  # too few to show it on their own
    for limit in (
        {"until": "2021-03-03", "window": 60},
        {"since": "2030-01-01"},
        {"window": 1},
        {"min_accounts": 7},
    ):
        assert not find_coordination(loaded, CoordinationQuery(**limit)).groups


def test_a_search_that_is_cut_short_says_so(monkeypatch):
    loaded = InMemoryPipeline(ring("text")).loaded()
    assert not find_coordination(loaded, CoordinationQuery()).warnings
    monkeypatch.setattr("storyline.graph.coordination.MOST_WORK", 100)
    assert "Narrow the selection" in find_coordination(loaded, CoordinationQuery()).warnings[0]
    with pytest.raises(QueryError, match="Narrow the selection"):
        export_account_graph(loaded, AccountGraphQuery())


def test_the_picture_has_all_that_each_account_did():
    alone = {"id": "x", "author": "u0", "time": NOON + DAY // 2, "text": "Lunch"}
    (group,) = search([*ring("text"), alone], bins=10).groups
    together, others = np.array(group.picture.together), np.array(group.picture.alone)
    assert together.shape == (6, 10)
    assert together.sum(axis=1).tolist() == group.counts
    assert (others.sum(), others[group.accounts.index("u0"), 0]) == (1, 1)


@pytest.mark.parametrize("format", ["graphml", "gexf"])
def test_the_graph_of_accounts_opens_in_networkx(format):
    pair = [
        post | {"author": f"x{post['author']}"} for post in ring("short", days=2) if post["author"] < "u2"
    ]
    named = {"profile": {"handle": "u0", "name": '<b>"Al" & 100%s'}}
    loaded = InMemoryPipeline([*ring("text"), *pair, named]).loaded()

    def export(**fields):
        return b"".join(export_account_graph(loaded, AccountGraphQuery(format=format, **fields)).chunks)

    read = getattr(nx, f"read_{format}")
    graph = read(BytesIO(export()))
    graph = nx.relabel_nodes(graph, dict(graph.nodes(data="handle")))
    assert dict(graph.nodes(data="group")) == dict.fromkeys(RING, 1) | {"xu0": 0, "xu1": 0}
    assert graph.nodes["u0"]["name"] == named["profile"]["name"]
    assert (
        sorted((edge["weight"], edge["in_group"]) for *_, edge in graph.edges(data=True))
        == [(2, 0)] + [(6, 1)] * 15
    )
    assert b"Limits: posts from 2030-01-01 on." in export(since="2030-01-01")
    assert not read(BytesIO(export(since="2030-01-01")))


@pytest.fixture(scope="module")
def demo():
    return InMemoryPipeline(list(sample_posts())).loaded(weights="default")


def test_the_demo_has_one_ring(demo):
    found = find_coordination(demo, CoordinationQuery())
    console = Console(width=120)
    with console.capture() as captured:
        console.print(*draw_coordination(found), sep="\n")
    assert [len(group.accounts) for group in found.groups] == [6]
    for expected in ("not a verdict", "6 accounts, together 6 times", "@tunnel_yes", "█", "Irene Maddox"):
        assert expected in captured.get()


@pytest.mark.parametrize("limits", [{}, {"since": "2031-03-20"}])
def test_a_story_says_when_a_hop_rests_on_a_ring(demo, limits):
    (hop,) = ask(demo, "Irene Maddox", END, **limits).stories[0].hops
    assert (hop.coordinated.group, hop.coordinated.size, hop.coordinated.share) == (1, 6, pytest.approx(1))
    assert "All of it comes from 6 accounts that act together" in format_reasons(hop, [])
    assert not any(hop.coordinated for hop in ask(demo, START, END).stories[0].hops)
