import pytest

from storyline.topics.tokeniser import hash_words, lone_letters, spell_words


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("Peña NIETO", "pena nieto"),
        ("Pen\u0303a", "pena"),
        ("#Vote, now!😀yes", "vote now yes"),
        ("@ann see https://example.org/a-b too", "see too"),
        ("𝐁𝐨𝐥𝐝 ПУТИН", "bold путин"),
        ("東京on", "東 京 on"),
    ],
)
def test_texts_with_the_same_words(text, plain):
    starts, hashes = hash_words([text, plain])
    assert starts.tolist() == [0, len(plain.split()), 2 * len(plain.split())]
    assert hashes[: starts[1]].tolist() == hashes[starts[1] :].tolist()


def test_words_are_spelled_as_first_written():
    assert sorted(spell_words("Café, cafe; #Tea").values()) == ["Café", "Tea"]


def test_lone_letters_are_known_by_their_hashes():
    _, words = hash_words(["I don't 7 я 猫 ab"])
    assert lone_letters(words).tolist() == [True, False, True, True, True, False, False]
