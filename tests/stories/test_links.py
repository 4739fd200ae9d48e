"""Links that no post states: the model's chance, issues as bridges and ends, and the sentences."""

import json
from random import Random

import numpy as np
import pytest

from storyline.arrays.types import NO_IDS
from storyline.messages.errors import QueryError
from storyline.messages.queries import PostQuery
from storyline.messages.stories import NOTABLE
from storyline.messages.watches import AN_ISSUE, Watch, hash_chain, name_chain
from storyline.queries.posts import list_posts
from storyline.snapshot.issues import find_subject
from storyline.snapshot.links.model import LinkModel
from storyline.snapshot.links.profiles import Subject
from storyline.sources.sample import END, START, sample_posts
from storyline.stories.leads import Lead, correct_chances
from storyline.stories.reasons import find_reasons
from tests.memory import InMemoryPipeline, ask, names

ADA, BEN, EVE, GUS = "Ada Quill", "Ben Rook", "Eve Stroud", "Gus Tarn"


def post(key, day, author, text, *entities):
    return {"id": key, "time": f"2031-{day}T10:00:00Z", "author": author, "text": text, "names": entities}


EXTRA = [
    post("a1", "05-02", "gazette", f"{ADA} tables the Clean Estuary Act to curb sewage outfalls", ADA),
    post("a2", "05-04", "quay", f"Fishermen cheer as {ADA} explains her Clean Estuary Act", ADA),
    post("a3", "05-20", "quay", f"{ADA} tours oyster beds in Norway #oysterweek", ADA),
    post("a4", "05-21", "gazette", f"Shellfish farmers thank {ADA} for coming #OysterWeek", ADA),
    post("b1", "05-03", "leaks", f"Lobbyist {BEN} fights the Clean Estuary Act over sewage fines", BEN),
    post("b2", "05-06", "gazette", f"{BEN} calls the Clean Estuary Act ruinous for ratepayers", BEN),
    post("b3", "05-22", "leaks", f"{BEN} heckled by growers #OysterWeek", BEN),
    post("b4", "08-01", "quay", f"{BEN} faces a lawsuit from former staff", BEN),
    post("n1", "05-19", "quay", "Norway sends oyster experts to study our beds"),
    post("n2", "07-01", "gazette", "A ferry to Norway sails again"),
    *(
        post(f"t{who}{n}", f"09-1{n}", "ticker", f"{who} {text}", who)
        for who in (EVE, GUS)
        for n, text in enumerate(
            ["zenith gauge daily signal", "zenith gauge weekly outlook", "zenith gauge alert"]
        )
    ),
]


@pytest.fixture(scope="module")
def loaded():
    return InMemoryPipeline([*sample_posts(), *EXTRA]).loaded(weights="default")


def found(loaded, **fields):
    return sorted(quote.id for quote in list_posts(loaded, PostQuery(**fields)).posts)


def test_a_bill_and_a_hashtag_are_bridges_with_a_quote_on_each_side(loaded):
    reply = ask(loaded, ADA, BEN)
    stories = {story.entities[1].id: story for story in reply.stories if story.route == "coherent"}
    bill, tag = stories["issue:clean-estuary-act"], stories["issue:#oysterweek"]
    assert reply.notable and reply.chance == bill.chance <= NOTABLE
    assert (names(bill), names(tag)[1]) == ([ADA, "Clean Estuary Act", BEN], "#OysterWeek")
    assert (bill.entities[1].kind, [day.day for day in bill.entities[1].period]) == ("issue", [2, 6])
    assert [hop.quote.id for hop in bill.hops] == ["a1", "b1"]
    assert bill.reason == (
        f"“Clean Estuary Act” is in 2 posts with {ADA} from 2 to 4 May 2031, "
        f"and in 2 posts with {BEN} from 3 to 6 May 2031."
    )


def test_the_summary_counts_exactly_the_posts_that_its_hops_open(loaded):
    reply = ask(loaded, ADA, BEN, alternatives=2)
    sides = set(), set()
    for story in reply.stories[:2]:
        for hop, ends, posts in zip(story.hops, (story.entities[:2], story.entities[1:]), sides, strict=True):
            opened = found(loaded, hop=tuple(end.id for end in ends), evidence="tweet")
            assert len(opened) == hop.evidence[0].count
            posts.update(opened)
    assert list(map(len, sides)) == [4, 3]
    assert reply.summary.startswith(f"No post has both {ADA} and {BEN}, but they are linked through ")
    assert reply.summary.endswith(
        f"in 4 posts with {ADA} and 3 with {BEN}, by 3 authors from 2 to 22 May 2031."
    )


def test_a_month_or_an_ends_longer_name_bridges_nothing():
    ida, joe, twin = "Ida Vane", "Joe Kerr", "Ida Vane Trust"
    said = [
        (ida, "opens February talks with", twin),
        (ida, "ends a February visit to", twin),
        (joe, "spent February auditing", twin),
        (joe, "wrote in February against", twin),
    ]
    posts = [
        post(f"m{n}", f"02-0{n + 1}", f"u{n}", " ".join(each), *each[::2]) for n, each in enumerate(said)
    ]
    loaded = InMemoryPipeline([*sample_posts(count=300), *posts]).loaded()
    ends = [find_subject(loaded.whole, loaded.find_entity(name)) for name in (ida, joe)]
    assert list(find_reasons(loaded.whole, *ends, NO_IDS)) == []


def test_a_template_with_another_name_in_it_bridges_nothing(loaded):
    reply = ask(loaded, EVE, GUS)
    assert (reply.notable, reply.summary) == (False, None)
    assert reply.chance > NOTABLE


@pytest.mark.parametrize(
    ("typed", "name", "shared"),
    [
        ("#oysterweek", "#OysterWeek", 2),
        ("clean estuary act", "Clean Estuary Act", 2),
        ("issue:clean-estuary-act", "Clean Estuary Act", 2),
        ("Norway", "Norway", 1),
    ],
)
def test_an_issue_is_an_end_without_a_view(loaded, monkeypatch, typed, name, shared):
    monkeypatch.setattr(loaded.views, "_build", None)
    reply = ask(loaded, typed, ADA)
    assert (reply.ends[0].name, reply.ends[0].kind, reply.direct.count) == (name, "issue", shared)
    assert names(reply.stories[0]) == [name, ADA]
    assert len(found(loaded, hop=(typed, ADA))) == shared


def test_an_issue_is_linked_indirectly_and_has_stories_out_of_it(loaded):
    assert "oyster" in names(ask(loaded, "Norway", BEN, route="coherent").stories[0])[1].lower()
    assert {names(story)[-1] for story in ask(loaded, "#oysterweek").stories} == {ADA, BEN}
    assert (
        names(ask(loaded, ADA, BEN, via=("#oysterweek",), route="strongest").stories[0])[1] == '"oysterweek"'
    )


def test_a_watch_keeps_no_words_of_an_issue(loaded):
    stored = hash_chain(Watch("w", None, 0, chain=("ada-quill", "issue:clean-estuary-act")))
    assert "estuary" not in repr(stored)
    assert name_chain(stored, loaded.entity_index.find_by_id_hash).names == (ADA, AN_ISSUE)


def test_an_avoided_issue_is_no_bridge(loaded):
    assert "Estuary" not in repr(ask(loaded, ADA, BEN, avoid=("issue:clean-estuary-act",)))


@pytest.mark.parametrize("typed", ["issue:no-such-thing", "#nosuchtag", "ruinous", "issue:", "#"])
def test_what_is_not_recurring_is_no_issue(loaded, typed):
    with pytest.raises(QueryError) as raised:
        ask(loaded, typed, ADA)
    assert raised.value.status in ("unknown_entity", "ambiguous_entity")


def test_chance_is_the_same_both_ways_and_in_a_batch(loaded):
    links = loaded.whole.view.links
    start, *ends = map(links.profiler.subject, Random(0).sample(range(len(loaded.entity_index)), 30))
    ends = [end for end in ends if len(end.posts) and not np.intersect1d(start.posts, end.posts).size]
    assert links.chances(start, ends) == pytest.approx(
        [links.rate(end, start).chance for end in ends], rel=1e-2
    )
    assert links.rate(start, Subject(start.posts[:0], start.name_words)) == (1, None)


def test_prospect_is_given_for_ends_that_share_no_post_and_is_higher_for_linked_ones(loaded):
    assert ask(loaded, ADA, BEN).prospect == ask(loaded, BEN, ADA).prospect > ask(loaded, ADA, GUS).prospect
    assert ask(loaded, "#oysterweek", EVE).prospect is not None
    assert ask(loaded, "#oysterweek", ADA).prospect is None
    assert ask(loaded, ADA).prospect is None


def test_company_halves_with_age_and_counts_neither_copies_nor_authorship():
    posts = [
        post("c0", "01-01", "u0", f"{ADA} met {EVE} at the weir", ADA, EVE),
        post("c1", "01-02", "u1", f"{BEN} sued {GUS} and {EVE} over unpaid mooring fees", BEN, GUS, EVE),
        post("c2", "01-03", "u2", f"{BEN} sued {GUS} and {EVE} over unpaid mooring fees", BEN, GUS, EVE),
        post("c3", "01-04", "u3", f"{ADA} answers @u1", ADA),
    ]
    loaded = InMemoryPipeline(posts).loaded()
    profiler = loaded.whole.view.links.profiler
    company = [profiler.company(profiler.subject(loaded.find_entity(name))) for name in (ADA, BEN, "@u1")]
    assert company == pytest.approx([0.5 + 1 / 16 + 1 / 2, 0.5 + 2 / 8, 0.5 + 1 / 2])


def test_a_profile_made_by_the_build_gives_the_same_chance():
    often = [
        post(f"o{n}", f"10-{n % 28 + 1:02}", f"fan{n}", f"{ADA} sails lap{n} of the estuary", ADA)
        for n in range(60)
    ]
    loaded = InMemoryPipeline([*sample_posts(count=300), *EXTRA, *often]).loaded()
    built, ada = loaded.whole.view.links, loaded.find_entity(ADA)
    ends = [built.profiler.subject(each) for each in (ada, loaded.find_entity(BEN))]
    assert ada in loaded.data.calibration.known
    assert built.rate(*ends) == pytest.approx(LinkModel(built.profiler).rate(*ends), rel=1e-3)


def test_copies_are_one_witness(loaded):
    copies = [{**EXTRA[0], "id": f"copy{n}", "author": f"bot{n}"} for n in range(20)]
    flooded = InMemoryPipeline([*EXTRA, *copies]).loaded()
    profiler = flooded.whole.view.links.profiler
    posts = profiler.subject(flooded.find_entity(ADA)).posts
    assert (len(posts), len(profiler.witnesses(posts, 100))) == (24, 4)


def test_a_lead_is_corrected_for_the_others_tried():
    leads = [Lead(chance, 0, end) for end, chance in enumerate([0.2, 0.0001, 0.004, 0.003])]
    corrected = correct_chances(leads, 100)
    assert [each.end for each in corrected] == [1, 3, 2, 0]
    assert [each.chance for each in corrected] == pytest.approx([0.01, 0.4 / 3, 0.4 / 3, 1])


def test_posts_are_found_by_meaning_on_request(loaded):
    assert found(loaded, text="litigation") == []
    assert found(loaded, meaning="litigation") == found(loaded, meaning="sued Rook") == ["b4"]
    with pytest.raises(QueryError, match="1 to 16 words"):
        found(loaded, meaning="?")


def test_the_demo_is_notable_through_its_planted_bridge():
    reply = ask(InMemoryPipeline(map(json.loads, sample_posts())).loaded(weights="default"), START, END)
    assert reply.notable and names(reply.stories[0]) == [START, "Victor Alden", END]
