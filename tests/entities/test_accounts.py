import pytest

from storyline.posts.records import Follow, Profile
from tests.benchmarks.accounts import mapped, orphans_mapped, read_legislators, score
from tests.entities.corpus import Corpus, beside, verified


def handles(corpus, text):
    return [alias for alias in corpus.entities[corpus[text]].aliases if alias[0] == "@"]


@pytest.mark.parametrize(
    ("name", "shown", "description", "joins"),
    [
        ("Otto Varga", "U.S. Rep. Otto Varga, MD", "", True),
        ("Otto Varga", "Dr.Otto 'Ov' Varga for Mayor", "", True),
        ("Otto Varga", "RepOttoVarga", "", True),
        ("Mike Varga", "Michael T. Varga", "", True),
        ("Otto Varga", "Mayor Varga", "The office of Otto Varga", True),
        ("Otto Varga", "Mayor Varga", "", False),
        ("Otto Varga", "Ilse Varga", "Married to Otto Varga", False),
        ("Otto Varga", "Mrs Varga", "Married to Otto Varga", False),
        ("Otto Varga", "Varga", "Wife of Otto Varga", False),
        ("Otto Varga", "Dr Varga", "Son of the late Senator Otto Varga", False),
        ("Otto Varga", "Otto Varga", "Parody account", False),
        ("Otto Varga", "Otto Varga", "I write satire. Son of Ilse Varga", True),
        ("Otto Varga", "Otto Varga Jr.", "", False),
        ("Otto B. Varga", "Otto C. Varga", "", False),
    ],
)
def test_a_verified_profile_that_no_post_shows(name, shown, description, joins):
    corpus = Corpus([[name]], [verified("ov", shown, description=description)])
    assert handles(corpus, name) == ["@ov"] * joins
    assert len(corpus.entities) == 1


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("Senator for Utah", "My campaign for the Senate", ["@a", "@b"]),
        ("Also at @B", "", ["@a", "@b"]),
        ("Official account. Senator", "Official account. Goalkeeper", []),
        ("Goalkeeper", "Chief of Globex", ["@b"]),
    ],
)
def test_descriptions_decide_between_verified_namesakes(first, second, expected):
    profiles = [
        verified("a", "Otto Varga", description=first),
        verified("b", "Otto Varga", description=second),
    ]
    assert handles(Corpus([["Otto Varga", "+Globex"]], profiles), "Otto Varga") == expected


def test_a_commonplace_name_in_the_news_needs_more_than_a_verified_namesake():
    posts = beside("Mike Brown", "+Globex")
    coach, chief = (verified("mb", "Mike Brown", description=text) for text in ("Coach", "Chief of Globex"))
    assert [handles(Corpus(posts, [profile]), "Mike Brown") for profile in (coach, chief)] == [[], ["@mb"]]


POSTS = [["Otto Varga", "+Globex"], ["Ilse Lund", "Otto Varga"]]
GLOBEX = verified("gx", "Globex", id="1")


def pool(*profiles, follows):
    corpus = Corpus(
        POSTS, [GLOBEX, *profiles], follows=[Follow(*pair.split(">")) for pair in follows.split()]
    )
    return handles(corpus, "Otto Varga") + handles(corpus, "Ilse Lund")


def test_the_pool_grows_through_followers_of_followers():
    otto = Profile("ov", "2", "Otto Varga", "Engineer at @gx")
    ilse = Profile("il", "3", "Ilse Lund", "I work with Otto Varga")
    assert pool(otto, ilse, follows="id:2>id:1 il>ov") == ["@ov", "@il"]
    assert pool(otto, ilse, follows="ov>gx") == ["@ov"]
    assert pool(otto, ilse, follows="il>ov ov>il") == []


def test_a_follower_needs_more_than_the_name():
    assert pool(Profile("ov", name="Otto Varga", description="I like tea"), follows="ov>gx") == []
    assert pool(Profile("ov", name="Otto Varga"), follows="ov>gx gx>ov") == ["@ov"]


def test_neither_a_parody_nor_either_of_two_like_followers_joins():
    assert pool(Profile("ov", name="Otto Varga", description="Globex boss (parody)"), follows="ov>gx") == []
    twins = (Profile(handle, name="Otto Varga", description="Globex") for handle in "ab")
    assert pool(*twins, follows="a>gx b>gx") == []


def test_a_handle_that_people_write_for_the_name_joins_beside_the_verified_one():
    posts = [post for text in ("+Globex", "@gx", "@globex") for post in beside(text, "Otto Varga")]
    assert handles(Corpus(posts, [GLOBEX]), "+Globex") == ["@gx", "@globex"]


def test_a_title_and_a_surname_make_a_handle_in_like_company():
    posts = beside("Otto Varga", "+Globex") + beside("Varga", "+Globex")
    assert Corpus(posts + beside("@mayorvarga", "+Globex"))["@mayorvarga"] == "otto-varga"
    assert Corpus(posts + beside("@mayorvarga", "+Acme"))["@mayorvarga"] == "@mayorvarga"


def test_a_profile_name_is_never_taken_for_a_handle():
    corpus = Corpus([["@bbc", "@zed"]], [verified("zed", "@bbc")])
    assert handles(corpus, "@zed") == []


def test_legislators_get_their_accounts(shared_data):
    members, profiles = read_legislators(shared_data)
    precision, recall = score(mapped(members, profiles))
    wrong, orphans = orphans_mapped(members, profiles)
    assert precision >= 0.98
    assert recall >= 0.90
    assert wrong <= 0.01 * orphans
