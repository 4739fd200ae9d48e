import pytest

from storyline.posts.records import Correction
from tests.entities.corpus import Corpus, beside

KNOWN = [*beside("Otto Varga", "+Globex", 60), *beside("Otto Ferenc Varga", "+Globex", 3)]
KNOWN += beside("Varga", "+Globex") + beside("+Labour", "+Globex", 60)


def test_a_clipping_joins_only_in_like_company():
    assert Corpus(KNOWN + beside("+Lab", "+Globex", 6))["+Lab"] == "labour"
    assert Corpus(KNOWN + beside("+Lab", "+Acme", 6))["+Lab"] == "lab"


def test_a_nickname_that_fits_two_is_no_ones():
    assert Corpus(KNOWN + beside("+Labtec", "+Globex", 60) + beside("+Lab", "+Globex", 6))["+Lab"] is None


@pytest.mark.parametrize("crowd", ["Vargas", "+Labour & Globex", "+Liberal Media"])
def test_a_crowd_is_no_entity_unless_a_correction_says_so(crowd):
    posts = KNOWN + beside(crowd, "+Acme", 3)
    assert Corpus(posts)[crowd] is None
    assert Corpus(posts, corrections=[Correction("merge", ("Acme", crowd.strip("+")))])[crowd] == "acme"


@pytest.mark.parametrize(
    ("usual", "variant"),
    [
        ("+Greens", "+Green Party"),
        ("+Democrats", "+Democratic Party"),
        ("+Sky One", "+Sky1"),
        ("+Health Ministry", "+Ministry of Health"),
    ],
)
def test_rewordings(usual, variant):
    corpus = Corpus(beside(usual, "+Globex", 30) + beside(variant, "+Globex", 3))
    assert None is not corpus[variant] == corpus[usual]
