import pytest

from tests.entities.corpus import Corpus, beside


def test_a_surname_in_other_company_is_someone_else():
    assert Corpus(beside("Otto Varga", "+Globex") + beside("Varga", "+Initech"))["Varga"] == "varga"


@pytest.mark.parametrize(
    ("full", "alone", "joins"),
    [("Otto Varga", 2, True), ("Otto Varga", 5, False), ("Otto Marchetti Varga", 1, False)],
)
def test_without_company_only_a_likely_surname_joins(full, alone, joins):
    corpus = Corpus([[full]] * 2 + [["Varga"]] * alone)
    assert (corpus["Varga"] == corpus[full]) == joins


@pytest.mark.parametrize("full", ["Otto Varga", "Otto Marchetti Varga"])
def test_like_company_joins_an_unlikely_one(full):
    corpus = Corpus(beside(full, "+Globex", 2) + beside("Varga", "+Globex", 5))
    assert corpus["Varga"] == corpus[full]


def test_a_little_used_first_name_does_not_pass_over_its_best_known_bearer():
    posts = beside("Omar", "+Globex", 4) + beside("Omar Varga", "+Globex", 3)
    assert Corpus(posts + beside("Omar Lund", "+Initech", 7))["Omar"] == "omar"


def test_the_company_of_a_post_overrules_the_usual_bearer():
    posts = beside("Omar Varga", "+Globex", 30) + beside("Omar", "+Globex", 3)
    corpus = Corpus([["Omar", "+Initech"], *posts, *beside("Omar Lund", "+Initech", 5)])
    assert (corpus.posts[0][0], corpus["Omar"]) == ("omar-lund", "omar-varga")


def test_but_not_one_who_mostly_goes_by_the_short_form_and_often_keeps_that_company():
    posts = beside("Varga", "+Globex", 90) + beside("Otto Varga", "+Globex", 30)
    corpus = Corpus(beside("Varga", "+Initech") + posts + beside("Ilse Varga", "+Initech", 3))
    assert corpus.posts[0][0] == "otto-varga"
