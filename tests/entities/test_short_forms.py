import pytest

from tests.entities.corpus import Corpus, beside


def test_a_surname_in_other_company_is_someone_else():
    assert Corpus(beside("Otto Varga", "+Globex") + beside("Varga", "+Initech"))["Varga"] == "varga"


def test_a_surname_needs_no_company_in_a_small_corpus():
    assert Corpus([["Otto Varga"]] * 2 + [["Varga"]] * 2)["Varga"] == "otto-varga"


@pytest.mark.parametrize("full", ["Otto Varga", "Otto Marchetti Varga"])
def test_like_company_joins_an_unlikely_one(full):
    corpus = Corpus(beside(full, "+Globex", 2) + beside("Varga", "+Globex", 5))
    assert corpus["Varga"] == corpus[full]


def test_the_company_of_a_post_overrules_the_usual_bearer():
    posts = beside("Otto Varga", "+Globex", 40) + beside("Varga", "+Globex", 20)
    corpus = Corpus(beside("Varga", "+Initech", 1) + posts + beside("Ilse Varga", "+Initech", 15))
    assert (corpus.posts[0][0], corpus["Varga"]) == ("ilse-varga", "otto-varga")


def test_so_does_its_title():
    otto = [[f"'said Senator Otto Varga on day{n} then'", "Otto Varga"] for n in range(20)]
    ilse = [[f"'said Judge Ilse Varga on day{n} then'", "Ilse Varga"] for n in range(20)]
    asked = [[f"'so {title} Varga has said it'", "Varga"] for title in ("Sen.", "Judge")]
    assert [post[0] for post in Corpus(asked + otto + ilse).posts[:2]] == ["otto-varga", "ilse-varga"]


def test_a_joke_spelling_lends_no_one_its_initials():
    posts = beside("+Varga", "+Globex", 60) + beside("+Varga News Network", "+Globex", 2)
    corpus = Corpus(posts + beside("+VNN", "+Globex", 40))
    assert corpus["+VNN"] != corpus["+Varga"]


def test_a_word_that_many_organisations_have_is_none_of_them():
    bodies = ["+White Hall", "+Hall Committee", "+Hall Caucus", "+Hall"]
    corpus = Corpus([post for body in bodies for post in beside(body, "+Globex", 20)])
    assert corpus["+Hall"] != corpus["+White Hall"]
