"""Names that are guessed at, ends that may be fragments, and several entities as one end."""

import shlex

import pytest

from storyline.entities.likeness import is_same_person_name
from storyline.exports.terminal import draw_reply
from storyline.messages.errors import QueryError
from storyline.messages.queries import PostQuery
from storyline.messages.stories import Request
from storyline.messages.watches import Watch, next_turn
from storyline.queries.engine import QueryEngine
from storyline.queries.registry import Questions
from tests.memory import InMemoryPipeline, ask


def posts(count, text, *names, **more):
    return [{"text": f"{text} {n}", "names": names, "author": f"reader{n}", **more} for n in range(count)]


RECORDS = [
    *posts(6, "The mayor opens the port", "William Varga", "Globex"),
    *posts(30, "The bids were rigged", "Varga", "Initech"),
    *posts(5, "A new school", "Zoë Ångström", "Tim Lund", "Black + White"),
    *posts(2, "A new library", "Katherine Moss", "Kathleen Moss", "Route 66 Group"),
    *posts(25, "Talks on Ruritania go on", "Tim Lund"),
    *posts(1, "Follow them", "Globex", mentions=["ruritania", "senvarga"]),
    *posts(3, "Not on the globe", "Initech"),
    {"id": "r", "author": "senvarga", "text": "Good news", "names": []},
    {"id": "r", "author": "senvarga", "text": "Good news", "repost": True, "reposted_by": "ruritania"},
    {"follower": "ruritania", "followed": "senvarga"},
]


@pytest.fixture(scope="module")
def loaded():
    return InMemoryPipeline(RECORDS).loaded(weights="default")


def refusal(loaded, *ends, **fields):
    with pytest.raises(QueryError) as raised:
        ask(loaded, *ends, **fields)
    return raised.value.status, [each.name for each in raised.value.suggestions]


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        *(
            (each, "William Varga")
            for each in ("Bill Varga", "William J. Varga", "W. Varga", "Varga, William")
        ),
        *((each, "William Varga") for each in ("Senator Will Varga", "Wiliam Varga", "William Vagra")),
        ("Timothy Lund", "Tim Lund"),
        ("Zoe Angstrum", "Zoë Ångström"),
        ("Globex Inc.", "Globex"),
    ],
)
def test_a_name_in_another_form_finds_its_entity_and_the_reply_says_so(loaded, typed, name):
    reply = ask(loaded, typed, "Initech")
    assert (reply.ends[0].name, [end.guessed for end in reply.ends]) == (name, [True, False])
    assert reply.warnings[0] == f"No entity is called {typed!r}, so it was taken for {name}."


def test_a_full_name_finds_someone_known_by_a_surname_if_posts_spell_it():
    texts = [
        f"Today adviser Okafor said that {what}" for what in ("bids are late", "work began", "all is well")
    ]
    texts += ["Critics want Okafor out", "Who is Okafor?", "They praised k.t. Okafor for it"]
    loaded = InMemoryPipeline([{"text": text} for text in texts] + posts(2, "A school", "Initech")).loaded()
    assert ask(loaded, "K.T. Okafor", "Initech").ends[0].name == "Okafor"
    assert refusal(loaded, "Z.Z. Okafor", "Initech") == ("unknown_entity", ["Okafor"])


def test_case_and_accents_are_no_guess(loaded):
    reply = ask(loaded, "zoe ANGSTROM", "Tim Lund")
    assert (reply.ends[0].name, reply.warnings) == ("Zoë Ångström", [])


@pytest.mark.parametrize(
    "typed",
    ["Jim Lund", "William Varga Jr", "Mrs Varga", "Wilma Varga", "Route 67 Group", "@senvarge", "globe"],
)
def test_what_may_be_someone_else_is_not_guessed(loaded, typed):
    assert refusal(loaded, typed, "Initech")[0] == "unknown_entity"


def test_a_name_that_fits_several_is_ambiguous_unless_one_dwarfs_the_rest(loaded):
    lopsided = InMemoryPipeline([*RECORDS, *posts(120, "On stage", "Kathleen Moss")]).loaded()
    assert ask(lopsided, "Kate Moss").ends[0].name == "Kathleen Moss"
    assert refusal(loaded, "Kate Moss", "Initech") == (
        "ambiguous_entity",
        ["Katherine Moss", "Kathleen Moss"],
    )


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [("chris lee", "christopher lee", True), ("paul lee", "paula lee", False), ("a b lee", "a c lee", False)],
)
def test_a_given_name_stands_for_a_much_longer_one(first, second, same):
    assert is_same_person_name(first, second) == is_same_person_name(second, first) == same


def test_every_other_question_says_what_it_guessed(loaded):
    engine = QueryEngine(lambda _: loaded)
    engine.refresh()
    page = engine.ask(Questions.posts, PostQuery(entities=("Bill Varga",)))
    assert (page.count, page.warnings) == (
        6,
        ["No entity is called 'Bill Varga', so it was taken for William Varga."],
    )
    assert not engine.ask(Questions.posts, PostQuery(entities=("William Varga",))).warnings


def test_a_watch_announces_nothing_of_a_guess(loaded):
    for name, announced in (("Bill Varga", False), ("William Varga", True)):
        turn = next_turn(Watch("w", Request(name, "Globex"), 0), ask(loaded, name, "Globex"))
        assert (turn is not None) == announced


def test_related_entities_are_named_before_no_connection_is(loaded):
    reply = ask(loaded, "William Varga", "Initech")
    assert [(each.name, each.posts) for each in reply.ends[0].related] == [("Varga", 30), ("@senvarga", 2)]
    assert not reply.notable and not reply.ends[1].related
    lines = list(map(str, draw_reply(reply, unfold=False)))
    warning = next(line for line in lines if "may be the same as Varga (30 posts, 30 with Initech)" in line)
    assert lines.index(warning) < next(n for n, line in enumerate(lines) if line.strip().startswith("No "))
    (advised,) = shlex.split(warning.rpartition("Try ")[2].rstrip("."))
    joined = ask(loaded, advised, "Initech")
    assert (joined.direct.count, joined.warnings) == (30, ["William Varga and Varga are counted as one."])


def test_a_word_that_is_far_commoner_than_its_account_is_offered_as_a_phrase(loaded):
    (phrase,) = ask(loaded, "Ruritania", "Tim Lund").ends[0].related
    assert (phrase.kind, phrase.posts) == ("phrase", 25)
    assert ask(loaded, phrase.id, "Tim Lund").direct.count == 25
    assert refusal(loaded, "new school", "Initech") == ("unknown_entity", ['"new school"'])


@pytest.mark.parametrize(
    ("parts", "other"),
    [
        (("William Varga", "Varga", "@senvarga"), "Initech"),
        (("William Varga", "Varga", "@senvarga"), "@ruritania"),
        (("@ruritania", "@senvarga"), "William Varga"),
    ],
)
def test_joined_entities_give_the_story_that_a_merge_would(loaded, parts, other):
    merged = InMemoryPipeline([*RECORDS, {"merge": parts}]).loaded(weights="default")
    joined, expected = ask(loaded, " + ".join(parts), other), ask(merged, parts[0], other)
    assert (joined.ends[0].posts, joined.direct) == (expected.ends[0].posts, expected.direct)
    ours, theirs = joined.stories[-1], expected.stories[-1]
    assert [each.name for each in ours.entities] == [each.name for each in theirs.entities]
    assert [hop.similarity for hop in ours.hops] == pytest.approx([hop.similarity for hop in theirs.hops])
    assert ask(loaded, joined.ends[0].id, other).ends == joined.ends


def test_a_joined_end_may_hold_a_phrase_and_lists_its_posts(loaded):
    end = '"talks on ruritania" + @ruritania'
    reply = ask(loaded, end, "Tim Lund")
    assert (reply.ends[0].name, reply.ends[0].posts, reply.direct.count) == ("@ruritania", 26, 25)
    assert Questions.posts.function(loaded, PostQuery(entities=(end,))).count == 26
    assert Questions.posts.function(loaded, PostQuery(hop=(end, "Tim Lund"), evidence="all")).count == 25


def test_a_plus_in_a_name_joins_nothing_and_no_part_is_both_ends(loaded):
    assert ask(loaded, "Black + White", "Tim Lund").ends[0].posts == 5
    assert refusal(loaded, "Varga + Globex", "Globex")[0] == "bad_request"
    assert refusal(loaded, "Varga + Globex", "Initech", avoid=("Globex",))[0] == "bad_request"
    assert refusal(loaded, " + ".join("abcdefghijk"), "Initech")[0] == "bad_request"
