"""Names that the corpus knows are found where the recogniser missed them, in old posts and in new ones."""

import tracemalloc

import pytest

from storyline.posts.records import Profile
from tests.entities.corpus import Corpus, beside, make_documents, verified

KNOWN = beside("Otto Varga", "+Globex", 30)


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("so otto varga lost", {"otto-varga"}),
        ("OTTO VARGA SLAMS GLOBEX", {"otto-varga", "globex"}),
        ("at last #OttoVarga", {"otto-varga"}),
        ("at last #GlobexKnew", {"globex"}),
        ("ask Otto, Varga or me", set()),
        ("see https://example.org/globex", set()),
    ],
)
def test_a_known_name_is_found_in_any_case_and_in_hashtags(text, found):
    assert Corpus([[f"'{text}'"], *KNOWN]).spotted[0] == found


def test_a_name_that_is_also_an_ordinary_word_needs_a_capital_inside_a_sentence():
    plain = [[f"'she ate an apple on day{n}'"] for n in range(10)]
    asked = [["'they sued Apple for it'"], ["'one apple is enough'"], ["'Apple pie is good'"]]
    assert Corpus(asked + plain + beside("+Apple", "+Globex", 30)).spotted[:3] == [{"apple"}, set(), set()]


def test_a_profile_gives_a_name_that_the_recogniser_never_found():
    corpus = Corpus([["'we met Ann Marchetti there'"], ["@am"]], [verified("am", "Ann Marchetti")])
    assert corpus.spotted[0] == {corpus["@am"]} == {"ann-marchetti"}


def test_an_account_shows_its_name_without_the_title():
    corpus = Corpus([["~id:7"]], [Profile("ov", "7", "Rep. Otto Varga")], authors="all")
    assert corpus.entities["@ov"].name == "Otto Varga"


def test_two_accounts_of_one_person_are_one_entity_though_no_post_names_them():
    profiles = [
        verified("repvarga", "Rep. Otto Varga", description="Serving the Harbour district"),
        verified("otto4harbour", "Otto Varga", description="My campaign. Also at @RepVarga"),
    ]
    corpus = Corpus([["@repvarga"], ["@otto4harbour"]], profiles)
    assert [entity.name for entity in corpus.entities.values()] == ["Otto Varga"]


def test_accounts_that_talk_to_each_other_are_different_people():
    posts = KNOWN + beside("@ottovarga", "+Globex") + beside("@realottovarga", "+Globex")
    talk = [["~ottovarga", ">realottovarga"], ["~realottovarga", ">ottovarga"]] * 2
    for more, apart in (([], False), (talk, True)):
        corpus = Corpus(posts + more)
        assert (corpus["@ottovarga"] != corpus["@realottovarga"]) == apart


def test_copies_of_one_headline_do_not_name_an_entity():
    spam = [["'Leaker Pal Varga was fired by them at last'", "Pal Varga", f"~bot{n}"] for n in range(200)]
    assert Corpus(spam + KNOWN + beside("Varga", "+Globex"))["Varga"] == "otto-varga"


def ticker_posts(company, symbol, times=12):
    return [[f"'{symbol} moves on day{n}'", company, f"~trader{n}"] for n in range(times)]


def test_a_ticker_joins_its_company_and_a_fund_in_a_list_is_no_entity():
    posts = ticker_posts("+Globex", "$GLBX") + ticker_posts("+Initech", "$INTK")
    corpus = Corpus([["'$GLBX $INTK $SPY are up'"], *posts])
    assert corpus.spotted[0] == set(corpus.entities) == {"globex", "initech"}
    assert corpus.entities["globex"].aliases == ("$GLBX",)


def test_one_post_of_many_tickers_and_names_needs_little_memory():
    posts = [["'" + "$GLBX, Otto Varga, " * 2000 + "'"], *KNOWN]
    Corpus(KNOWN)  # loads the kernels
    tracemalloc.start()
    Corpus(posts)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 50e6


def test_a_ticker_that_posts_are_about_is_an_entity_without_a_name():
    assert list(Corpus([[f"'$QQZ moves on day{n}'"] for n in range(5)]).entities) == ["$qqz"]


def test_a_new_post_is_linked_as_the_whole_corpus_would_link_it():
    posts = [*KNOWN, *beside("Ilse Varga", "+Initech", 30), *beside("Varga", "+Globex", 5)]
    posts += [["Varga", "+Initech"], ["'otto varga on #GlobexKnew'", "@fan"]]
    whole = Corpus(posts).resolution
    new = whole.linker.link(make_documents([*posts[-2:], ["Nobody Yet"]]))
    ids = [*(entity.id for entity in whole.entities), None]
    assert [ids[each] for each in new.of_occurrence] == ["ilse-varga", "initech", "@fan", None]
    assert new.of_occurrence[:-1].tolist() == whole.of_occurrence[-3:].tolist()
    assert sorted(new.found.row(1)) == sorted(whole.found.row(len(posts) - 1)) != []
