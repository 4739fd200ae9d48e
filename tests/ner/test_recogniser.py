import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from storyline.ner import tokeniser
from storyline.posts.names import Name, Role
from storyline.resources.recognisers import load_recogniser, read_recogniser, write_recogniser
from training import corpora

PIECES = [
    "Angela Merkel",
    "BBC",
    "met",
    "the",
    "'s",
    "@",
    "#",
    "http://t.co/Ab",
    ".",
    "…",
    "\n",
    " ",
    " ",
    " ",
]
TEXTS = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=20).map("".join)


def find(text):
    return [name.text for name in load_recogniser().find([text])[0]]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Angela Merkel's talk with Barack Obama went well", ["Angela Merkel", "Barack Obama"]),
        ("HILLARY CLINTON SLAMS THE FBI", ["HILLARY CLINTON", "FBI"]),
        ("Watch: Paul Ryan Destroys Nancy Pelosi In Epic Speech", ["Paul Ryan", "Nancy Pelosi"]),
        ("Hoy Pedro Sánchez se reúne con Pablo Iglesias en Madrid", ["Pedro Sánchez", "Pablo Iglesias"]),
        ("O presidente da Petrobras falou com Dilma Rousseff ontem", ["Petrobras", "Dilma Rousseff"]),
        ("A letter from Orla Vantongeren was read out today", ["Orla Vantongeren"]),
        ("Obama said that Obama would go", ["Obama"]),
        ("Thanks @BarackObama #Obama https://example.org/Obama", []),
        ("Breaking News: heavy rain in London today", []),
        ("Tony Blair says that he will vote for Ed Mili…", ["Tony Blair"]),
        ("", []),
    ],
)
def test_finds_names_as_written(text, names):
    assert find(text) == names


def test_tells_people_from_organisations():
    assert load_recogniser().find(["Tim Cook said that Microsoft was right"]) == [
        (Name("Tim Cook", Role.PERSON), Name("Microsoft", Role.ORGANISATION))
    ]


def test_tokens():
    text = "O'Neil's AT&T deal, U.S. anti-war  @a_b #Tag http://x.y/z 3.5!!"
    table = tokeniser.tokenise(["ignored", text])[1:]
    assert [text[start:end] for start, end in table[:, [tokeniser.START, tokeniser.END]]] == [
        *("O'Neil", "'s", "AT&T", "deal", ",", "U.S", ".", "anti", "-", "war", "  "),
        *("@a_b", "#Tag", "http://x.y/z", "3.5", "!!"),
    ]


@settings(deadline=None, max_examples=60)
@given(st.lists(TEXTS, max_size=30))
def test_a_text_gets_the_same_names_in_any_batch(texts):
    found = load_recogniser().find(texts)
    assert found == [load_recogniser().find([text])[0] for text in texts]
    for text, names in zip(texts, found, strict=True):
        assert len({name.text for name in names}) == len(names)
        assert all(name.text in text and "\n" not in name.text and "://t" not in name.text for name in names)
        assert not any(sigil in name.text for name in names for sigil in "@#")


def test_long_and_broken_texts():
    texts = ["\ud83d half an emoji from Angela Merkel", "we waited and " * 500 + "then Tony Blair spoke"]
    assert [[name.text for name in names] for names in load_recogniser().find(texts * 300)] == [
        ["Angela Merkel"],
        ["Tony Blair"],
    ] * 300
    assert load_recogniser().find([]) == []


def test_blocks_score_as_the_plain_formula_does():
    recogniser = load_recogniser()
    network = recogniser.network
    texts = ["Angela Merkel met the BBC in Berlin. " * 70, "Hi", "", "Tony Blair spoke"]
    table = tokeniser.tokenise(texts)
    rows = recogniser.lexicon.rows(table)
    expected = []
    for number in range(len(texts)):
        state = network.embeddings[rows[table[:, tokeniser.TEXT] == number]].sum(axis=1) * network.scale
        for weights, bias, dilation in zip(network.filters, network.biases, network.dilations, strict=True):
            padded = np.pad(state, ((dilation, dilation), (0, 0)))
            taps = [padded[tap * dilation :][: len(state)] @ weights[:, :, tap].T for tap in range(3)]
            state = state + np.maximum(bias + sum(taps), 0)
        expected.append(state @ network.tag_weights.T + network.tag_bias)
    assert network.score(rows, table[:, tokeniser.TEXT]) == pytest.approx(np.vstack(expected), abs=1e-3)


def test_model_file_round_trip(tmp_path):
    write_recogniser(load_recogniser(), tmp_path / "copy.npz")
    assert read_recogniser(tmp_path / "copy.npz").find(["I met Tony Blair"]) == [
        (Name("Tony Blair", Role.PERSON),)
    ]


def test_accuracy_on_the_development_splits(shared_data):
    floors = {"BTC": 55, "WNUT17": 61, "Spanish": 66, "Portuguese": 79}
    for name, examples in corpora.labelled(shared_data, "dev").items():
        found = load_recogniser().spans([example.text for example in examples]).tolist()
        assert corpora.score(examples, found).f1 > floors[name], name
