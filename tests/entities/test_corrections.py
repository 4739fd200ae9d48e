import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from storyline.messages.errors import QueryError
from storyline.messages.queries import ClusterQuery
from storyline.posts.records import ACTIONS, Correction, Profile
from storyline.queries.neighbourhood import describe_neighbourhood
from tests.entities.corpus import Corpus, beside, verified
from tests.memory import InMemoryPipeline

POSTS = [
    *beside("Otto Varga", "+Globex", 30),
    *beside("Varga", "+Globex", 3),
    *beside("Mr Varga", "+Globex", 2),
    *beside("Otto Vargga", "+Globex", 2),
    *beside("+Initech", "+Acme", 3),
    *(["@ov"], ["@fan", "@other"], ["John", "+RT"]),
]
PROFILES = [verified("ov", "Otto Varga")]


def corrected(*steps, posts=POSTS, profiles=PROFILES):
    corrections = [Correction(action, tuple(names), time) for time, (action, *names) in enumerate(steps)]
    return Corpus(posts, profiles, corrections=corrections)


def test_a_merge_takes_the_first_name_and_brings_aliases_and_accounts_along():
    corpus = corrected(("merge", "initech", "otto-varga", "@FAN"))
    assert {corpus[text] for text in ("+Initech", "Otto Varga", "Varga", "@ov", "@fan")} == {"initech"}
    entity = corpus.entities["initech"]
    assert entity.handle == "ov"
    assert entity.aliases == ("Otto Varga", "Varga", "Mr Varga", "Otto Vargga", "@ov", "@fan")


def test_a_name_outranks_a_handle_and_two_accounts_can_be_one():
    assert corrected(("merge", "@fan", "Acme")).entities["acme"].handle == "fan"
    assert corrected(("merge", "@other", "@fan")).entities["@other"].aliases == ("@fan",)


def test_a_merge_revives_a_dropped_name_and_waits_for_an_unknown_one():
    corpus = corrected(("merge", "Nobody Yet", "Acme", "John", "RT", "@unseen"))
    assert corpus.posts[-1] == ["acme", "acme"]
    assert corpus.entities["acme"].aliases == ("John", "RT", "@unseen")


@pytest.mark.parametrize(
    ("alias", "own", "stays"),
    [
        ("Varga", "varga", "@ov"),
        ("Mr Varga", "mr-varga", "Varga"),
        ("Otto Vargga", "otto-vargga", "Varga"),
        ("@ov", "@ov", "Varga"),
    ],
)
def test_a_split_parts_only_that_alias(alias, own, stays):
    corpus = corrected(("split", alias))
    assert (corpus[alias], corpus[stays], corpus["Otto Varga"]) == (own, "otto-varga", "otto-varga")


def test_a_split_holds_when_the_alias_becomes_the_commoner_name():
    posts = beside("+Tories", "+Globex", 5) + beside("+Tory", "+Globex", 50)
    corpus = corrected(("split", "Tory", "Tories"), posts=posts)
    assert (corpus["+Tory"], corpus["+Tories"]) == ("tory", "tories~2")


def test_a_former_handle_can_be_split_off():
    profiles = [Profile("old", "7", seen_ms=1), Profile("new", "7", seen_ms=2)]
    corpus = corrected(("split", "@old"), posts=[["@old", "@new"]], profiles=profiles)
    assert corpus.posts == [["@old", "@new"]]
    assert corpus.entities["@new"].aliases == ()


@pytest.mark.parametrize("merges", [[], [("merge", "Otto Varga", "@old")]])
@pytest.mark.parametrize("handle", ["@old", "@new"])
def test_a_split_account_stays_apart_under_another_handle(merges, handle):
    profiles = [verified(each, "Otto Varga", id="7", seen_ms=n) for n, each in enumerate(["old", "new"])]
    posts = [["Otto Varga", "@old", "@new"]]
    corpus = corrected(*merges, ("split", handle, "Otto Varga"), posts=posts, profiles=profiles)
    assert corpus.posts[0][1:] == ["@new", "@new"]


def test_merging_a_surname_takes_the_word_and_not_its_usual_bearer():
    posts = [["Varga", "Otto Varga"], ["Ilse Varga"], *POSTS]
    corpus = corrected(("merge", "Ilse Varga", "Varga"), posts=posts)
    assert (corpus["Varga"], corpus["Otto Varga"]) == ("ilse-varga", "otto-varga")
    assert corpus.posts[0] == ["otto-varga", "otto-varga"]


@pytest.mark.parametrize(
    ("split", "expected"),
    [(["Acme", "Globex"], ["globex", "acme", "acme"]), (["Acme"], ["globex", "acme", "initech"])],
)
def test_a_split_undoes_what_was_merged_only_through_that_name(split, expected):
    corpus = corrected(("merge", "Acme", "Initech"), ("merge", "Globex", "Acme"), ("split", *split))
    assert [corpus[text] for text in ("+Globex", "+Acme", "+Initech")] == expected


def test_the_later_word_holds():
    merge, split = ("merge", "Acme", "Otto Varga"), ("split", "Otto Varga", "Acme")
    assert corrected(merge, split).resolution.entities == corrected().resolution.entities
    assert corrected(("split", "Varga"), ("merge", "Otto Varga", "Varga"))["Varga"] == "otto-varga"
    assert corrected(("hide", "Acme"), ("show", "ACME")).posts == corrected().posts
    assert corrected(("show", "Acme"), ("hide", "Acme"))["+Acme"] is None


def test_hiding_takes_aliases_and_accounts_too():
    corpus = corrected(("hide", "Otto Varga"))
    assert list(corpus.entities) == ["@fan", "@other", "acme", "globex", "initech"]
    assert corpus["Varga"] is corpus["@ov"] is None


@pytest.mark.parametrize("times", [2, 30])
def test_hiding_holds_whichever_spelling_is_commoner(times):
    posts = beside("+Labour", "+Globex") + beside("+Labour Party", "+Globex", times)
    assert list(corrected(("hide", "Labour"), posts=posts).entities) == ["globex"]


def test_a_hidden_slip_does_not_take_its_owner_with_it():
    corpus = corrected(("hide", "Otto Vargga"))
    assert (corpus["Otto Vargga"], corpus["Otto Varga"]) == (None, "otto-varga")


def test_a_hidden_short_form_does_not_take_its_bearer_with_it():
    corpus = corrected(("hide", "Varga"))
    assert (corpus["Varga"], corpus["Otto Varga"]) == (None, "otto-varga")


NAMES = ["Otto Varga", "Varga", "Mr Varga", "Acme", "John", "RT", "@ov", "@fan", "@id:9", "acme~2", "-", "@"]


@settings(deadline=None, max_examples=150)
@given(
    st.lists(
        st.builds(
            Correction,
            st.sampled_from(ACTIONS),
            st.lists(st.sampled_from(NAMES), min_size=1, max_size=3).map(tuple),
            st.integers(0, 2),
        ),
        max_size=6,
    )
)
def test_neither_the_order_of_posts_nor_repeats_matter(corrections):
    once = Corpus(POSTS, PROFILES, corrections=corrections)
    twice = Corpus(POSTS[::-1], PROFILES, corrections=corrections * 2)
    assert once.resolution.entities == twice.resolution.entities
    assert once.posts == twice.posts[::-1]
    ids = [entity.id for entity in once.resolution.entities]
    assert ids == sorted(set(ids))
    assert set(ids) == {entity for post in once.posts for entity in post} - {None}


def found(text, *corrections):
    posts = [{"text": f"Ed Miliband met Miliband and Mr Balls, and {n} more"} for n in range(3)]
    posts.append({"names": ["Red Ed", "Ada Lund"], "mentions": ["ed_m"]})
    records = [correction | {"time": 1_500_000_000 + n} for n, correction in enumerate(corrections)]
    try:
        return describe_neighbourhood(InMemoryPipeline(records, posts).loaded(), ClusterQuery(text)).entity.id
    except QueryError as refusal:
        return refusal.status, sorted(entity.id for entity in refusal.suggestions)


def test_an_id_that_was_merged_away_still_resolves():
    merge = {"merge": ["Ed Miliband", "Red Ed", "Balls", "@ed_m"]}
    assert [found(text, merge) for text in ("red-ed", "balls", "@ed_m")] == ["ed-miliband"] * 3


def test_an_id_that_was_split_is_ambiguous_until_its_parts_are_merged_again():
    split = {"split": ["Miliband", "Ed Miliband"]}
    assert found("ed-miliband", split) == ("ambiguous_entity", ["ed-miliband~2", "miliband"])
    assert found("Ed Miliband", split) == found("ed-miliband~2", split) == "ed-miliband~2"
    assert found("ed-miliband", split, {"merge": ["Ed Miliband", "Miliband"]}) == "ed-miliband~2"


def test_a_hashtag_that_spells_a_whole_name_finds_it():
    assert found("#EdMiliband") == "ed-miliband"
