"""What a user can ask, on the demo's town with a few more posts."""

from itertools import combinations, pairwise
from random import Random

import pytest

from storyline.messages.errors import QueryError
from storyline.messages.queries import ClusterQuery, EntityQuery, PostQuery
from storyline.messages.stories import Reply, read_request
from storyline.queries.entities import find_entities
from storyline.queries.neighbourhood import describe_neighbourhood
from storyline.queries.posts import list_posts
from storyline.sources.sample import END, START, sample_posts
from tests.memory import InMemoryPipeline, ask, names

BRIDGE = "Victor Alden"
ROUTES = ("auto", "coherent", "strongest", "epsilon")


def post(key, text, *entities, day="2031-06-01", **fields):
    return {"id": key, "time": f"{day}T10:00:00Z", "text": text, "names": entities, **fields}


EXTRA = [
    # A celebrity who is often named with both ends, about other things at other times.
    *(
        post(f"gala{n}", f"{START} greets Rex Star at gala number {n}", START, "Rex Star", day="2031-01-05")
        for n in range(4)
    ),
    *(
        post(f"ad{n}", f"Rex Star sings in advert {n} by {END}", END, "Rex Star", day="2031-11-20")
        for n in range(4)
    ),
    *(
        post(f"tour{n}", f"Rex Star plays town {n}", "Rex Star", day=f"2031-{n % 12 + 1:02}-{n % 28 + 1:02}")
        for n in range(80)
    ),
    post("r1", "@bo thanks for the map", author="al"),
    post("r2", "Just met @cy downtown", author="bo"),
    post("r3", "Our garden opens Sunday", author="di"),
    post("r3", "Our garden opens Sunday", author="di", repost=True, reposted_by="cy"),
    post("r4", "Hello to @al and", author="nobody"),
    post("r5", "Farewell to @di", author="nobody"),
    post("h1", "Una Tagg went skating #icefair", "Una Tagg"),
    post("h2", "Duo Tagg sold chestnuts #icefair", "Duo Tagg"),
    post("t1", "una tagg owes lone wolf a favour"),
    post("t3", "Pat Copy backs #LoneWolf", "Pat Copy"),
    post("t2", "Lone Wolf walks alone", "Lone Wolf"),
    *(
        post(
            f"c{n}",
            "Pat Copy is the only hope for Sam Copy this year",
            "Pat Copy",
            "Sam Copy",
            author=f"bot{n}",
        )
        for n in range(6)
    ),
]


@pytest.fixture(scope="module")
def loaded():
    return InMemoryPipeline([*sample_posts(), *EXTRA]).loaded(weights="default")


def draw_pairs(loaded, count):
    people = [each.id for each in find_entities(loaded, EntityQuery(limit=500)).entities]
    return Random(0).sample(list(combinations(people, 2)), count)


@pytest.fixture(scope="module")
def pairs(loaded):
    return draw_pairs(loaded, 400)


def refusal(loaded, *arguments, **fields):
    with pytest.raises(QueryError) as raised:
        ask(loaded, *arguments, **fields)
    return raised.value


def test_auto_keeps_to_the_subject_where_strongest_follows_the_celebrity(loaded):
    reply = ask(loaded, START, END)
    coherent, *_, strongest = reply.stories
    assert (coherent.route, names(coherent)) == ("coherent", [START, BRIDGE, END])
    assert (strongest.route, names(strongest)) == ("strongest", [START, "Rex Star", END])
    assert coherent.chance <= 0.05 < strongest.chance
    assert reply.notable
    assert all("harbour tunnel bids" in hop.quote.text for hop in coherent.hops)
    assert coherent.hops[1].subject == ["harbour", "tunnel", "bids"]


def test_few_random_pairs_are_notable(loaded):
    pairs = draw_pairs(loaded, 2000)  # with fewer, chance alone crosses the bound
    assert sum(ask(loaded, *pair).notable for pair in pairs) <= 0.05 * len(pairs)


@pytest.mark.parametrize("route", ROUTES)
def test_every_story_joins_its_ends_once_through_and_explains_each_hop(loaded, pairs, route):
    for pair in pairs[:40]:
        reply = ask(loaded, *pair, route=route, alternatives=3)
        assert reply.stories
        for story in reply.stories:
            ids = [entity.id for entity in story.entities]
            assert (ids[0], ids[-1]) == pair
            assert len(set(ids)) == len(ids) == len(story.hops) + 1
            assert (story.dispersion is None) == (len(story.hops) == 1)
            for hop, ends in zip(story.hops, pairwise(story.entities), strict=True):
                assert all(each.posts for each in hop.evidence)
                assert hop.quote or story.route != "coherent"
                if hop.relation == "named_together":
                    assert all(
                        any(name in hop.quote.text for name in (end.name, *end.aliases)) for end in ends
                    )


@pytest.mark.parametrize("route", ["coherent", "strongest"])
class TestFollowUps:
    def test_alternatives_share_no_inner_entity(self, loaded, route):
        stories = ask(loaded, START, END, route=route, alternatives=2).stories
        assert sorted(names(story)[1:-1] for story in stories) == [["Rex Star"], [BRIDGE]]

    def test_avoid_an_entity(self, loaded, route):
        for avoided, left in (("Rex Star", BRIDGE), (BRIDGE, "Rex Star")):
            assert names(ask(loaded, START, END, route=route, avoid=(avoided,)).stories[0])[1] == left

    def test_via(self, loaded, route):
        for via in ("Rex Star", BRIDGE):
            assert names(ask(loaded, START, END, route=route, via=(via,)).stories[0]) == [START, via, END]

    def test_max_hops(self, loaded, route):
        assert len(ask(loaded, "@al", "@cy", route=route, max_hops=2).stories[0].hops) == 2
        assert ask(loaded, "@al", "@cy", route=route, max_hops=1).status == "no_story"

    def test_indirect(self, loaded, route):
        assert len(ask(loaded, START, "Rex Star", route=route).stories[0].hops) == 1
        reply = ask(loaded, START, "Rex Star", route=route, indirect=True)
        assert len(reply.stories[0].hops) > 1
        assert reply.direct.count == 4

    def test_a_period_uses_only_its_posts(self, loaded, route):
        (story,) = ask(loaded, START, END, route=route, since="2031-03-01", until="2031-04-01").stories
        assert names(story) == [START, BRIDGE, END]
        assert {quote.time.month for hop in story.hops for each in hop.evidence for quote in each.posts} == {
            3
        }


def test_a_rejected_post_is_never_quoted(loaded):
    rejected = ask(loaded, START, END).stories[0].hops[0].quote.id
    for written in (rejected, f"post:{rejected}"):
        assert f"'{rejected}'" not in repr(ask(loaded, START, END, route="coherent", avoid=(written,)))


def test_relations(loaded):
    (story,) = ask(loaded, "@al", "@di", route="strongest").stories
    assert [(hop.relation, hop.by, hop.quote.id) for hop in story.hops] == [
        ("replied_to", "@al", "r1"),
        ("wrote_about", "@bo", "r2"),
        ("reposted", "@cy", "r3"),
    ]
    assert ask(loaded, "@cy", "@di").direct.count == 1


def test_a_mention_of_an_end_is_shown_as_its_posts(loaded):
    (evidence,) = ask(loaded, "@al", "@bo", route="strongest").stories[0].hops[0].evidence
    assert (evidence.kind, evidence.share, [quote.id for quote in evidence.posts]) == ("tweet", 1, ["r1"])


def test_a_hop_on_a_hashtag_alone_is_no_notable_connection(loaded):
    reply = ask(loaded, "Una Tagg", "Duo Tagg")
    (story,) = reply.stories
    (evidence,) = story.hops[0].evidence
    assert (story.hops[0].relation, story.hops[0].quote) == ("shared_hashtag", None)
    assert (evidence.value, [quote.id for quote in evidence.posts]) == ("icefair", ["h1", "h2"])
    assert not reply.notable
    assert reply.warnings == ["Una Tagg is in only 1 post.", "Duo Tagg is in only 1 post."]
    assert ask(loaded, "Una Tagg", "Duo Tagg", route="coherent").status == "no_story"


def test_direct_lists_text_matches_as_such(loaded):
    reply = ask(loaded, "Una Tagg", "Lone Wolf")
    assert (reply.status, reply.direct.count, reply.direct.text_matches) == ("no_story", 1, 1)
    assert [(quote.id, quote.match) for quote in reply.direct.posts] == [("t1", "text")]
    assert [quote.id for quote in ask(loaded, "Pat Copy", "Lone Wolf").direct.posts] == ["t3"]


def test_one_text_from_many_accounts_is_marked_and_shown_once(loaded):
    direct = ask(loaded, "Pat Copy", "Sam Copy").direct
    assert (direct.count, [quote.copies for quote in direct.posts]) == (6, [6])


def test_a_phrase_can_be_an_end(loaded):
    reply = ask(loaded, '"leaked invoices"', START, route="coherent")
    assert names(reply.stories[0]) == ['"leaked invoices"', BRIDGE, START]
    assert refusal(loaded, '"invoices leaked"', START).status == "unknown_entity"


def test_from_alone_leads_to_what_is_not_directly_linked(loaded):
    stories = ask(loaded, END).stories
    assert names(stories[0]) == [END, BRIDGE, START]


@pytest.mark.parametrize("typed", ["helena marsh", " HELÉNA  Marsh ", "helena-marsh"])
def test_names_are_found_however_typed(loaded, typed):
    assert ask(loaded, typed, END).ends[0].name == START


def test_a_misspelt_or_partial_name_gets_suggestions(loaded):
    misspelt, partial = refusal(loaded, "Helna Marsch", END), refusal(loaded, "Tagg", END)
    assert (misspelt.status, misspelt.suggestions[0].name) == ("unknown_entity", START)
    assert (partial.status, {each.name for each in partial.suggestions}) == (
        "ambiguous_entity",
        {"Una Tagg", "Duo Tagg"},
    )


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"to": "helena marsh"}, "same entity"),
        ({"avoid": (END,)}, "reach and avoid"),
        ({"kinds": ("smell",)}, "Unknown kind"),
        ({"kinds": ("link",), "route": "coherent"}, "need the kind"),
        ({"since": "soon"}, "like 2015-04-30"),
        ({"since": "2031-02-01", "until": "2031-01-01"}, "before"),
        ({"route": "epsilon", "max_hops": 3}, "epsilon route"),
        ({"via": (BRIDGE,), "max_hops": 1}, "max_hops"),
    ],
)
def test_a_request_that_makes_no_sense_says_why(loaded, fields, words):
    refused = refusal(loaded, START, **{"to": END} | fields)
    assert refused.status == "bad_request"
    assert words in refused.message


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (b'{"id": 7, "to": "b"}', "`from`"),
        (b'{"id": 7, "from": "a", "max_hop": 3}', "max_hop"),
        (b'{"id": 7, "from": "a", "alternatives": 11}', "<= 10"),
        (b"\xff", "malformed"),
        (b'{"x":' + b"[" * 30_000, "request"),
        (b" " * 70_000, "65,536"),
    ],
    ids=range(6),
)
def test_an_unreadable_request_keeps_its_id(body, words):
    reply = read_request(body)
    assert isinstance(reply, Reply)
    assert (reply.status, reply.id) == ("bad_request", 7 if b'"id"' in body else None)
    assert words in reply.message


def test_a_story_past_the_longest_is_refused():
    chain = InMemoryPipeline([{"id": str(n), "names": [f"N{n}", f"N{n + 1}"]} for n in range(300)]).loaded()
    assert len(ask(chain, "N0", "N250").stories[0].hops) == 250
    assert "limit of 250" in refusal(chain, "N0", "N300").message


def test_post_search(loaded):
    def found(**fields):
        return [quote.id for quote in list_posts(loaded, PostQuery(**fields)).posts]

    assert found(text="CHESTNUTS sold") == found(text='"sold chestnuts"') == ["h2"]
    assert found(text='"chestnuts sold"') == found(text="unheardof") == []
    assert found(text="map @bo") == ["r1"]
    assert sorted(found(hop=("Una Tagg", "Duo Tagg"))) == ["h1", "h2"]
    assert sorted(found(entities=("Rex Star", START), until="2031-02-01")) == [f"gala{n}" for n in range(4)]
    everything = found(entities=("Rex Star",))
    assert found(entities=("Rex Star",), offset=3, limit=2) == everything[3:5]


def test_clusters_grow_from_the_entity_to_its_component(loaded):
    found = describe_neighbourhood(loaded, ClusterQuery("Rex Star", layers=6, limit=2))
    sizes = [cluster.size for cluster in found.clusters]
    assert {each.entity.name for each in found.neighbours} == {START, END}
    assert sizes == sorted(sizes)
    assert (len(sizes), sizes[0]) == (6, 1)
    assert sizes[-1] > 500


def test_avoiding_a_post_that_has_gone_only_warns():
    reply = ask(InMemoryPipeline([{"id": "1", "names": ["A", "B"]}]).loaded(), "A", "B", avoid=("post:gone",))
    assert reply.stories and "No post has the id 'gone'" in reply.warnings[-1]


def test_a_search_without_words_says_so():
    with pytest.raises(QueryError, match="by words"):
        list_posts(InMemoryPipeline([{"id": "1", "text": "ha 😂"}]).loaded(), PostQuery("😂"))
