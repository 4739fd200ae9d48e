import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from storyline.entities.types import Entity
from storyline.posts.names import Name, Role, fold_name
from storyline.posts.records import Profile
from tests.entities.corpus import Corpus, beside, name, verified


@pytest.mark.parametrize("posts", [[], [[]], [["RT"]]])
def test_nothing_in_nothing_out(posts):
    assert Corpus(posts).entities == {}


def test_short_forms_titles_and_a_verified_account_are_one_entity():
    posts = [
        ["David Cameron"],
        ["DAVID CAMERON"],
        ["Cameron"],
        ["Cameron"],
        ["Mr Cameron"],
        ["@david_cameron"],
    ]
    assert Corpus(posts, [verified("david_cameron", "David Cameron MP")]).resolution.entities == [
        Entity(
            "david-cameron",
            "David Cameron",
            "person",
            "david_cameron",
            ("Cameron", "Mr Cameron", "@david_cameron"),
        )
    ]


def test_a_name_is_shown_without_its_title():
    assert Corpus([["Senator Ann O'Dea's"]]).entities["ann-odea"].name == "Ann O'Dea"


@pytest.mark.parametrize(
    ("usual", "variant"),
    [
        ("Pedro Sánchez", "pedro sanchez"),
        ("Ed Miliband", "Ed Milliband"),
        ("Ada Marchetti", "Ada Marchtti"),
        ("Ada Marchetti", "Ada B. Marchetti"),
        ("Ada Marchetti", "Ada Marchetti Ruiz"),
        ("Ada Marchetti", "AdaMarchetti"),
        ("Ada Marchetti", "Ada"),
        ("Ada Marchetti", "Ada Mar"),
        ("Michael Varga", "Mike Varga"),
        ("+Tories", "+Tory"),
        ("+Labour", "+The Labour Party"),
        ("+Acme", "+Acme Inc"),
        ("+State Department", "+State Dept"),
        ("+National Union of Teachers", "+NUT"),
    ],
)
def test_variants_join_in_the_same_company(usual, variant):
    corpus = Corpus(beside(usual, "+Globex", 30) + beside(variant, "+Globex", 3))
    assert corpus[variant] == corpus[usual] == fold_name(usual).replace("+", "").replace(" ", "-")


@pytest.mark.parametrize(
    ("usual", "other"),
    [
        ("Ada Marchetti", "Ada Marchtti"),
        ("Michael Varga", "Mike Varga"),
        ("+National Union of Teachers", "+NUT"),
    ],
)
def test_variants_stay_apart_in_different_company(usual, other):
    corpus = Corpus(beside(usual, "+Globex", 30) + beside(other, "+Initech", 3))
    assert None is not corpus[other] != corpus[usual]


@pytest.mark.parametrize(
    ("usual", "other"),
    [
        ("Ed Miliband", "David Miliband"),
        ("Ivanka Varga", "Ivana Varga"),
        ("Otto Varga", "Otto Varga Jr"),
        ("Otto Varga", "Mrs Varga"),
        ("Otto Varga", "Mrs Otto Varga"),
        ("Henrietta Globex", "+Globex"),
    ],
)
def test_relatives_stay_apart_even_in_the_same_company(usual, other):
    corpus = Corpus(beside(usual, "+Initech", 30) + beside(other, "+Initech", 3))
    assert None is not corpus[other] != corpus[usual]


@pytest.mark.parametrize(
    ("short", "first", "second", "posts", "joins"),
    [
        ("José Luis", "José Luis Varga", "José Luis Lund", 2, False),
        ("José Luis", "José Luis Varga", "José Luis Lund", 6, False),  # two first names may be anyone's
        ("Otto Varga", "Otto W. Varga", "Otto P. Varga", 2, False),
        ("Otto Varga", "Otto W. Varga", "Otto P. Varga", 6, True),
    ],
)
def test_names_that_differ_do_not_meet_in_a_shorter_one(short, first, second, posts, joins):
    times = {short: 30, first: posts, second: 2}
    corpus = Corpus([post for text in times for post in beside(text, "+Globex", times[text])])
    assert (corpus[first] == corpus[short]) == joins
    assert corpus[second] not in (corpus[first], corpus[short])


def test_an_initial_and_its_middle_name_do_not_differ():
    longer = beside("Otto W. Varga", "+Globex", 2) + beside("Otto Wim Varga", "+Globex", 2)
    corpus = Corpus(beside("Otto Varga", "+Globex") + longer)
    assert corpus["Otto W. Varga"] == corpus["Otto Wim Varga"] == "otto-varga"


def test_a_shared_surname_is_decided_post_by_post():
    asked = [
        ["Varga", "Ilse Varga"],
        ["Varga", "+Globex"],
        ["Varga", "+Initech"],
        ["Varga", "+Acme"],
        ["Varga"],
    ]
    corpus = Corpus(asked + beside("Otto Varga", "+Globex") + beside("Ilse Varga", "+Initech"))
    assert [post[0] for post in corpus.posts[:5]] == ["ilse-varga", "otto-varga", "ilse-varga", None, None]
    assert corpus["Varga"] is None


def test_a_well_known_surname_does_not_go_to_a_relative_while_a_handle_shows_another_bearer():
    posts = beside("Varga", "+Globex", 19) + beside("Ilse Varga", "+Globex", 2)
    assert Corpus(posts + beside("@davidvarga", "+Globex"))["Varga"] != "ilse-varga"


def test_a_famous_surname_goes_to_the_bearer_who_keeps_its_company():
    posts = (
        beside("Varga", "+Globex", 90) + beside("Otto Varga", "+Globex") + beside("Ilse Varga", "+Initech")
    )
    assert Corpus(posts)["Varga"] == "otto-varga"


def test_a_common_first_name_bridges_nothing():
    corpus = Corpus([["John", "+Globex"], ["John", "+Initech"], ["John", "John Varga"], ["Madonna"]])
    assert [post[0] for post in corpus.posts] == [None, None, "john-varga", "madonna"]


@pytest.mark.parametrize(
    "junk", ["+Breaking News", "+RT", "Watch", "Prime Minister", "+Police", "X", "Mr LOL"]
)
def test_junk_is_no_entity(junk):
    assert Corpus([[junk]]).posts == [[None]]


def test_given_names_are_only_folded():
    corpus = Corpus(
        [
            ["=Cameron", "David Cameron"],
            ["=John", "=RT", "=@BBC"],
            ["=Zoë Ball", "ZOE BALL", "@bbc"],
            ["Cameron"],
        ]
    )
    assert corpus.posts == [
        ["cameron", "david-cameron"],
        ["john", "rt", "@bbc"],
        ["zoe-ball", "zoe-ball", "@bbc"],
        ["cameron"],
    ]
    assert (corpus.entities["john"].kind, corpus.entities["zoe-ball"].kind) == ("name", "person")


def test_an_unverified_namesake_is_not_joined():
    posts = beside("Mike Brown", "+Globex") + beside("@mikebrown", "+Initech")
    corpus = Corpus(posts, [Profile("mikebrown", name="Mike Brown")])
    assert (corpus["Mike Brown"], corpus["@mikebrown"]) == ("mike-brown", "@mikebrown")


def test_nor_is_a_verified_one_who_keeps_other_company():
    posts = beside("Mike Brown", "+Globex") + beside("@coachb", "+Initech")
    assert Corpus(posts, [verified("coachb", "Mike Brown")])["@coachb"] == "@coachb"


def test_nor_is_either_of_two_verified_namesakes():
    corpus = Corpus([["Ann Lee"], ["@a"], ["@b"]], [verified("a", "Ann Lee"), verified("b", "Ann Lee")])
    assert list(corpus.entities) == ["@a", "@b", "ann-lee"]


def test_an_account_without_a_profile_joins_the_name_that_it_spells():
    posts = beside("Otto Varga", "+Globex") + beside("@realottovarga", "+Globex")
    assert Corpus(posts)["@realottovarga"] == "otto-varga"


def test_a_bare_mention_does_not_undo_verification_but_a_new_owner_does():
    posts, first = [["Otto Varga"]], verified("ov", "Otto Varga", id="1", seen_ms=1)
    for owner, handle in (("1", "ov"), ("2", None)):
        corpus = Corpus(posts, [first, Profile("ov", owner, "Otto Varga", seen_ms=2)])
        assert corpus.entities["otto-varga"].handle == handle


def test_ids_and_former_handles_lead_to_the_present_handle():
    profiles = [Profile("old", "7", seen_ms=1), Profile("new", "7", seen_ms=2)]
    corpus = Corpus([["@old"], [">new"], ["~id:7"], ["~id:8"]], profiles, authors="all")
    assert corpus.posts == [["@new"], ["@new"], ["@new"], ["@id:8"]]
    assert corpus.entities["@new"] == Entity("@new", "@new", "account", "new", ("@old",), ("@id:7",))


@pytest.mark.parametrize(
    ("authors", "expected"),
    [
        ("all", ["@quiet", "@known", "otto-varga", "@fan", "@known"]),
        ("mentioned", [None, "@known", "otto-varga", None, "@known"]),
        ("none", [None] * 5),
    ],
)
def test_which_authors_and_reposters_count(authors, expected):
    reposters = [Name("fan", Role.REPOSTER), Name("known", Role.REPOSTER)]
    posts = [["~quiet", "@known", "Otto Varga"], ["~known"], ["~ov"]]
    corpus = Corpus(posts, [verified("ov", "Otto Varga")], authors=authors, unused=reposters)
    assert [post[0] for post in corpus.posts] + [corpus[reposter] for reposter in reposters] == expected
    assert corpus["@known"] == "@known"


def test_unused_names_have_no_say():
    corpus = Corpus([["Varga"], ["~ov"]], unused=[name("Otto Varga"), name("=Varga"), name("@ov")])
    assert corpus.resolution.entities == [Entity("varga", "Varga", "person")]


POOL = [
    *("Otto Varga", "OTTO VARGA", "Ilse Varga", "Varga", "Mr Varga", "Otto", "OttoVarga", "+Varga", "Vargas"),
    *("+Globex", "+Globex News", "Globex", "=Globex", "=-", "= ", "=@", "John", "John Varga", "RT"),
    *("@ottovarga", "@globex", ">ov", "~ov", "~a", "~b", "~id:1"),
]
PROFILES = st.builds(
    Profile,
    handle=st.sampled_from(["ov", "ottovarga", "globex"]),
    id=st.sampled_from([None, "1", "2"]),
    name=st.sampled_from(["Otto Varga", "Globex", ""]),
    verified=st.booleans(),
    seen_ms=st.integers(0, 1),
)


@settings(deadline=None, max_examples=150)
@given(
    st.lists(st.lists(st.sampled_from(POOL), max_size=5, unique=True), max_size=40),
    st.lists(PROFILES, max_size=5),
    st.sampled_from(["all", "mentioned", "none"]),
)
def test_order_does_not_matter(posts, profiles, authors):
    forward = Corpus(posts, profiles, authors=authors)
    backward = Corpus([post[::-1] for post in posts[::-1]], profiles[::-1], authors=authors)
    assert forward.resolution.entities == backward.resolution.entities
    assert forward.posts == [post[::-1] for post in backward.posts[::-1]]
    ids = [entity.id for entity in forward.resolution.entities]
    assert ids == sorted(set(ids))
    assert set(ids) == {entity for post in forward.posts for entity in post} - {None}
