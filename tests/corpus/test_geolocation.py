from datetime import UTC, datetime
from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest

from storyline.arrays.serialisation import pack, unpack
from storyline.corpus.enrichers.geolocation.enricher import infer_places, with_inferred
from storyline.corpus.place_feature import PlaceSource
from storyline.corpus.weights import parse_weights
from storyline.messages.common import SnapshotInfo
from storyline.places.inference.results import InferredPlaces
from storyline.places.inference.slots import SLOTS
from storyline.processors.enrichers import choose_enrichers
from storyline.processors.enrichment import EnrichmentRunner
from storyline.queries.account_location import AccountQuery, locate_account
from storyline.settings import Settings
from storyline.snapshot.loaded import LoadedSnapshot
from storyline.snapshot.snapshot import build_snapshot
from tests.memory import InMemoryPipeline, ask, batch_of, geocoder
from tests.places.commuters import POINTS, WORKING, commuters

NOON = "2020-01-08T12:00:00Z"
TOWNS = ("York", "Oxford", "Brighton")


def post(author, text="Hello", town=None, time=NOON, **fields):
    point = {"lat": POINTS[town][0] + 0.0123, "lon": POINTS[town][1] + 0.0123} if town else {}
    return {"author": author, "text": text, "time": time, "names": []} | point | fields


def villagers():
    """In each town, 20 accounts that geotag and mention each other."""
    return [
        post(f"{town}{n}", f"@{town}{(n + 1) % 20} @{town}{(n + 7) % 20} hello", town)
        for town in TOWNS
        for n in range(20)
    ]


def friend_of(town, handle, **fields):
    return post(handle, f"@{town}1 @{town}5 @{town}11 hello", **fields)


def inferences_of(memory):
    return infer_places(memory.corpus(weights="default"), memory.segments, geocoder)


def corpus_of(records, inferences=None):
    memory = InMemoryPipeline(records)
    return with_inferred(memory.corpus(weights="default"), inferences or inferences_of(memory), weight=0.5)


def places(corpus, handle, slot="any_time"):
    return [each for each in locate_account(corpus.table, AccountQuery(handle)).places if each.slot == slot]


def town_of(place):
    return place.city.partition(",")[0]


def inferred_towns(corpus):
    where = corpus.table.place_features
    spots = where.spots[where.sources == PlaceSource.INFERRED]
    return [where.cells[cell].town.partition(",")[0] for cell in where.spot_cells[spots]]


@cache
def simulated():
    people, records = commuters(500, seed=5)
    return people, records, corpus_of(records)


def test_commuters_are_at_work_by_day_and_at_home_by_night():
    people, _, corpus = simulated()
    travellers = [each for each in people if not each.geotags and each.home != each.work]
    for slot, least in ((WORKING, 0.6), (0, 0.8)):
        right = [
            town_of(places(corpus, each.handle, SLOTS[slot])[0]) == each.town(slot) for each in travellers
        ]
        assert np.mean(right) > least


def test_confidence_is_about_the_share_that_is_right():
    people, _, corpus = simulated()
    guesses = [(places(corpus, each.handle, SLOTS[0])[0], each.home) for each in people if not each.geotags]
    confidences = np.array([place.confidence for place, _ in guesses])
    right = np.array([town_of(place) == home for place, home in guesses])
    assert confidences.mean() == pytest.approx(right.mean(), abs=0.12)
    assert confidences[right].mean() > confidences[~right].mean()


def test_order_batches_and_deleted_posts_change_nothing():
    _, records, corpus = simulated()
    gone = [post(f"ghost{n}", "@user1 @nobody in Leeds", "York", id=f"g{n}") for n in range(9)]
    stream, messy = (
        records + records[::7] + gone + [{"delete": each["id"]} for each in gone],
        InMemoryPipeline(),
    )
    for part in np.array_split(np.random.default_rng(0).permutation(len(stream)), 4):
        messy.add(batch_of([stream[at] for at in part]))
    assert pack(inferences_of(messy)) == pack(corpus.table.inferences)


def test_each_kind_of_clue_places_an_account():
    locals_ = [post(f"york{n}", "Down the snickelway", "York") for n in range(25)]
    clues = [
        friend_of("York", "mentioner"),
        post("oxford3", "Original", "Oxford", id="1"),
        post("reposter", "RT @oxford3: Original"),
        post("reposter"),
        {"follower": "fan", "followed": "brighton2"},
        post("fan"),
        post("dialect", "A snickelway"),
        post("namer", "Oxford is wet"),
        {"profile": {"handle": "declarer", "location": "Brighton, England"}},
        post("declarer"),
    ]
    others = [post(f"far{n}", lat=40.4, lon=-3.7) for n in range(30)]
    corpus = corpus_of(villagers() + locals_ + others + clues)
    expected = {"mentioner": "York", "reposter": "Oxford", "fan": "Brighton"}
    expected |= {"dialect": "York", "namer": "Oxford", "declarer": "Brighton"}
    assert {handle: town_of(places(corpus, handle)[0]) for handle in expected} == expected


def test_a_few_geotags_give_a_guess_that_stories_do_not_use():
    corpus = corpus_of([post("ann", "@bob hello", "York"), post("bob", "@ann hello")])
    (place,) = places(corpus, "bob")
    assert (town_of(place), place.source, place.confident) == ("York", "inferred", False)
    assert not inferred_towns(corpus)


def test_an_account_has_several_observed_places_and_keeps_them_when_renamed():
    tags = [post("ann", f"Post {n}", town) for n, town in enumerate(("York", "Oxford", "York"))]
    seen = [
        {"profile": {"handle": handle, "id": "7", "seen": time}}
        for handle, time in (("ann", NOON), ("anne", "2021-01-01"))
    ]
    corpus = corpus_of(tags + seen)
    found = [(town_of(each), each.geotags, each.confidence) for each in places(corpus, "@Ann", "weekday_day")]
    assert found == [("York", 2, 0.5), ("Oxford", 1, 0.25)]
    assert places(corpus, "anne") == places(corpus, "ann")


@pytest.mark.parametrize(
    ("lat", "lon", "city"), [(40.811, -73.946, "New York City"), (51.652, -0.081, "London")]
)
def test_only_the_city_is_kept(lat, lon, city):
    corpus = corpus_of([post("ann", "@bob hello", lat=lat, lon=lon), post("bob")])
    town = next(each for each in geocoder.gazetteer.towns if each.name == city)
    assert [(each.lat, each.lon) for each in corpus.table.inferences.city_list] == [(town.lat, town.lon)]
    assert [town_of(places(corpus, handle)[0]) for handle in ("ann", "bob")] == [city, city]


def test_stored_inferences_place_later_posts_that_have_no_place():
    stored = pack(inferences_of(InMemoryPipeline([*villagers(), friend_of("York", "ann")])))
    later = [
        post("newcomer"),
        post("ann", "Later", time="2020-03-01T03:00:00Z"),
        post("ann", "Undated", time=None),
        post("ann", "Away", "Oxford"),
        post("ann", "Abroad", place={"name": "France"}),
    ]
    assert inferred_towns(corpus_of(later, unpack(stored, InferredPlaces))) == ["York"]


def test_a_post_takes_the_place_of_its_slot():
    night = "2020-01-08T02:00:00Z"
    habit = [
        post("ann", f"Post {n}", *where) for n in range(6) for where in (("London", NOON), ("York", night))
    ]
    untagged = [
        post("ann", "One", time="2020-01-09T03:00:00Z"),
        post("ann", "Two", time="2020-01-09T15:00:00Z"),
    ]
    assert inferred_towns(corpus_of(habit + untagged)) == ["York", "London"]


def test_a_crowd_shares_no_place():
    few, many = (
        [friend_of(town, f"{town}_friend{n}") for n in range(size)]
        for town, size in (("York", 10), ("Oxford", 11))
    )
    corpus = corpus_of(villagers() + few + many)
    assert places(corpus, "oxford_friend0")[0].confident
    assert inferred_towns(corpus) == ["York"] * 10
    where = corpus.table.place_features
    assert where.weights[where.sources == PlaceSource.INFERRED].sum() == pytest.approx(0.5)


@pytest.mark.parametrize(
    ("weights", "total"), [("default", 0.5), ("paper", 0), ("paper,inferred_place=2", 2)]
)
def test_the_weights_say_what_inferred_places_count_for(weights, total):
    memory = InMemoryPipeline([*villagers(), friend_of("York", "ann"), friend_of("York", "bob")])
    runner, posts = (
        EnrichmentRunner(choose_enrichers(Settings(weights=weights, infer_places=True))),
        SimpleNamespace(post=memory.post),
    )
    corpus = runner.enrich(memory.corpus(weights=weights), memory.segments[0], 1, posts, hurry=True)
    where = corpus.table.place_features
    assert where.weights[where.sources == PlaceSource.INFERRED].sum() == total
    assert inferred_towns(corpus) == ["York", "York"] * bool(total)
    assert places(corpus, "ann")[0].confident


def test_an_inferred_place_links_entities_in_views_too():
    day = "2020-01-09T12:00:00Z"
    named = [post("ann", "One", time=day, names=["Ed Fox"]), post("bob", "Two", time=day, names=["Di Orr"])]
    memory = InMemoryPipeline([*villagers(), friend_of("York", "ann"), friend_of("York", "bob"), *named])
    plain = memory.corpus(weights="default")

    def stories(corpus, **fields):
        snapshot = build_snapshot(corpus, parse_weights("default"))
        loaded = LoadedSnapshot(
            snapshot, SnapshotInfo(1, datetime.now(UTC), 1), memory.post, view_bytes=1 << 20
        )
        return ask(loaded, "Ed Fox", "Di Orr", route="strongest", **fields).stories

    assert not stories(plain)
    for fields in ({}, {"since": "2020-01-09"}):
        (hop,) = stories(with_inferred(plain, inferences_of(memory), weight=0.5), **fields)[0].hops
        (evidence,) = hop.evidence
        assert (hop.relation, evidence.town, evidence.by_profile) == (
            "shared_place",
            "York, United Kingdom",
            False,
        )
        assert {quote.text for quote in evidence.posts} == {"One", "Two"}
        assert evidence.inferred


@pytest.mark.parametrize(
    ("records", "handle", "status", "words"),
    [
        ([post("ann")], "ann", "ok", "no author had a geotag"),
        ([post("ann"), post("bob", town="York")], "ann", "ok", "neither its ties"),
        ([post("ann", lat=-40.0, lon=-120.0), post(None, town="York")], "ann", "ok", "No evidence"),
        ([post("ann", town="York")], "@zed", "unknown_entity", "No post is by @zed"),
        ([post("ann")], "@", "unknown_entity", "No post is by"),
    ],
)
def test_no_answer_comes_with_its_reason(records, handle, status, words):
    found = locate_account(corpus_of(records).table, AccountQuery(handle))
    assert (found.status, found.places) == (status, ())
    assert words in found.message
