import pytest
from hypothesis import given
from hypothesis import strategies as st

from storyline.posts.names import fold_name


@pytest.mark.parametrize(
    ("text", "folded"),
    [
        ("  Ed   MILIBAND! ", "ed miliband"),
        ("ed-miliband", "ed miliband"),
        ("Pedro Sánchez", "pedro sanchez"),
        ("Pedro Sa\u0301nchez", "pedro sanchez"),
        ("O’Brien", "obrien"),
        ("U.S. Navy", "us navy"),
        ("Søren Weiß", "soren weiss"),
        ("Ｓｏｎｙ", "sony"),
        ("Canal+", "canal+"),
        ("Владимир Путин", "владимир путин"),
        ("नरेंद्र मोदी", "नरेंद्र मोदी"),
        (" @Ed_Miliband", "@ed_miliband"),
        ("! !", "!!"),
        ("", ""),
    ],
)
def test_fold(text, folded):
    assert fold_name(text) == folded


@given(st.text(st.characters(max_codepoint=0x24F)))
def test_folding_twice_changes_nothing(text):
    assert fold_name(fold_name(text)) == fold_name(text)
