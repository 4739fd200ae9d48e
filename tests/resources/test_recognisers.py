"""The transformer, on a tiny BERT with random weights, and the user's list of names."""

import json

import ctranslate2
import numpy as np
import pytest
from safetensors.numpy import save_file
from scipy.special import erf, softmax

from storyline.errors import StorylineError
from storyline.ner.transformer import TransformerRecogniser
from storyline.posts.names import Name, Role
from storyline.resources import huggingface
from storyline.resources.bert import Config, save_encoder
from storyline.resources.recognisers import load_recogniser

VOCABULARY = [
    "[UNK]",
    "[CLS]",
    "[SEP]",
    "Otto",
    "Var",
    "##ga",
    "Globex",
    "Oslo",
    "met",
    "in",
    "'",
    "s",
    "cafe",
]
LABELS = ["O", "B-PER", "I-PER", "B-ORG", "B-LOC"]
LABEL_OF = {"Otto": 1, "Var": 2, "Globex": 3, "Oslo": 4}
WIDTH, HEADS, LAYERS, LONGEST = 32, 4, 2, 12
CONFIG = {
    "model_type": "bert",
    "id2label": dict(enumerate(LABELS)),
    "max_position_embeddings": LONGEST,
    "num_attention_heads": HEADS,
    "num_hidden_layers": LAYERS,
}


def random_weights(spread):
    random, weights = np.random.default_rng(5), {}

    def add(name, *shape):
        weights[f"{name}.weight"] = random.normal(len(shape) == 1, spread, shape).astype(np.float32)
        weights[f"{name}.bias"] = random.normal(0, spread, shape[0]).astype(np.float32)

    for kind, rows in (("word", len(VOCABULARY)), ("position", LONGEST), ("token_type", 2)):
        add(f"bert.embeddings.{kind}_embeddings", rows, WIDTH)
    add("bert.embeddings.LayerNorm", WIDTH)
    for layer in (f"bert.encoder.layer.{number}" for number in range(LAYERS)):
        for name in ("self.query", "self.key", "self.value", "output.dense"):
            add(f"{layer}.attention.{name}", WIDTH, WIDTH)
        add(f"{layer}.intermediate.dense", 2 * WIDTH, WIDTH)
        add(f"{layer}.output.dense", WIDTH, 2 * WIDTH)
        add(f"{layer}.attention.output.LayerNorm", WIDTH)
        add(f"{layer}.output.LayerNorm", WIDTH)
    add("classifier", len(LABELS), WIDTH)
    return weights


def plain_bert(weights, ids):
    """Devlin et al. 2019, in floating point."""

    def dense(state, name):
        return state @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def normalised(state, name):
        standard = (state - state.mean(axis=1, keepdims=True)) / state.std(axis=1, keepdims=True)
        return standard * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    rows = {"word": ids, "position": np.arange(len(ids)), "token_type": 0}
    state = sum(weights[f"bert.embeddings.{kind}_embeddings.weight"][row] for kind, row in rows.items())
    state = normalised(state, "bert.embeddings")
    for layer in (f"bert.encoder.layer.{number}" for number in range(LAYERS)):
        parts = (dense(state, f"{layer}.attention.self.{name}") for name in ("query", "key", "value"))
        heads = zip(*(np.hsplit(part, HEADS) for part in parts), strict=True)
        mixed = np.hstack([softmax(q @ k.T / np.sqrt(WIDTH / HEADS), axis=1) @ v for q, k, v in heads])
        state = normalised(
            state + dense(mixed, f"{layer}.attention.output.dense"), f"{layer}.attention.output"
        )
        wide = dense(state, f"{layer}.intermediate.dense")
        state += dense(wide * (1 + erf(wide / np.sqrt(2))) / 2, f"{layer}.output.dense")
        state = normalised(state, f"{layer}.output")
    return state


@pytest.fixture
def tiny(tmp_path, monkeypatch):
    """A model's folder. Each piece's embedding shouts its label, and the layers barely change that."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    weights, folder = random_weights(0.01), tmp_path / "tiny"
    for row, piece in enumerate(VOCABULARY):
        weights["bert.embeddings.word_embeddings.weight"][row, LABEL_OF.get(piece, 0)] = 1
    weights["classifier.weight"] += 2 * np.eye(len(LABELS), WIDTH, dtype=np.float32)
    folder.mkdir()
    save_file(weights, folder / "model.safetensors")
    (folder / "config.json").write_text(json.dumps(CONFIG))
    (folder / "tokenizer_config.json").write_text('{"do_lower_case": false}')
    (folder / "vocab.txt").write_text("\n".join(VOCABULARY))
    return folder


@pytest.mark.parametrize("length", [1, 5, LONGEST])
def test_the_converted_encoder_computes_bert(length, tmp_path):
    weights, ids = random_weights(0.2), list(range(length))[::-1]
    save_encoder(Config(**CONFIG), weights, tmp_path)
    encoder = ctranslate2.Encoder(str(tmp_path), compute_type="auto")
    states = np.asarray(encoder.forward_batch([ids]).last_hidden_state)[0]
    assert states == pytest.approx(plain_bert(weights, ids), abs=0.1)


def test_pieces():
    cased, uncased = (
        huggingface.word_pieces(VOCABULARY, lower_case=lower_case) for lower_case in (False, True)
    )
    words = {"Varga": [4, 5], "'s": [10, 11], "Vargas": [0], "Café": [0], "": []}
    assert {word: cased.encode(word) for word in words} == words
    assert uncased.encode("Café") == [12]


def test_a_folder_of_the_users_finds_names_in_texts_of_any_length(tiny):
    texts = ["Otto Varga met Globex's #Otto @Otto in Oslo", "", "http://t.co/x", "met " * 29 + "Otto Varga"]
    otto = Name("Otto Varga", Role.PERSON)
    assert load_recogniser(str(tiny)).find(texts) == [
        (otto, Name("Globex", Role.ORGANISATION)),
        (),
        (),
        (otto,),
    ]


def test_a_model_from_the_hub_is_fetched_once(tiny, monkeypatch):
    asked = []
    monkeypatch.setattr(huggingface, "snapshot_download", lambda name, **_: asked.append(name) or tiny)
    for _ in range(2):
        assert load_recogniser.__wrapped__("accurate").find(["I met Tony Blair"])[0][0].text == "Tony Blair"
    assert asked == ["dslim/bert-base-NER"]


def test_beside_the_small_model_bert_reads_only_what_it_reads_well():
    read = []

    def logits(ids):
        read.append([VOCABULARY[each] for each in ids[1:-1]])
        return np.zeros((len(ids), len(LABELS)), np.float32)

    pieces = huggingface.word_pieces(VOCABULARY, lower_case=False)
    both = TransformerRecogniser(logits, pieces, LABELS, longest=LONGEST, partner=load_recogniser())
    found = both.find(["HILLARY CLINTON SLAMS THE FBI", "Otto met cafe in cafe"])
    assert [name.text for name in found[0]] == ["HILLARY CLINTON", "FBI"]
    assert read == [["Otto", "met", "cafe", "in", "cafe"]]


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        (
            "config.json",
            json.dumps(CONFIG | {"model_type": "roberta"}),
            "only BERT with GELU is read, not roberta",
        ),
        ("config.json", json.dumps(CONFIG | {"id2label": {0: "SAD"}}), "neither people nor organisations"),
        ("config.json", json.dumps(CONFIG | {"num_hidden_layers": 3}), "it has no bert.encoder.layer.2"),
        ("config.json", "{", "truncated"),
        ("model.safetensors", "nonsense", "can't be the recogniser"),
        ("vocab.txt", None, "this has no vocab.txt"),
    ],
)
def test_an_unusable_model_is_refused_though_an_earlier_one_is_cached(tiny, file, content, message):
    huggingface.load_transformer(str(tiny))
    (tiny / file).write_text(content) if content else (tiny / file).unlink()
    with pytest.raises(StorylineError, match=message):
        huggingface.load_transformer(str(tiny))


def test_a_missing_folder_or_extra_is_explained(tiny, monkeypatch):
    with pytest.raises(StorylineError, match="is no folder"):
        load_recogniser(str(tiny / "absent"))
    monkeypatch.setattr("storyline.extras.find_spec", lambda name: None)
    with pytest.raises(StorylineError, match=r"pip install '/path/to/clone\[accurate\]'"):
        load_recogniser("some/model")


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("they say the quiet room is back", ["the quiet room"]),
        ("we like ZOE ÅS-LUND's work", ["ZOE ÅS-LUND"]),
        ("an apple for Apple and for #Apple, not Applesauce", ["Apple"]),
        ("call Unit 731, not unit 732 or Unit", ["Unit 731"]),
        ("Tony Blair met Apple Growers today", ["Tony Blair", "Apple Growers"]),
        ("the Quiet", []),
    ],
)
def test_listed_names_are_always_found(tmp_path, text, names):
    listed = tmp_path / "names.txt"
    listed.write_text(
        "\ufeff# the\nThe Quiet Room\n\n Zoë Ås-Lund\r\nApple\nApple Growers\nUnit 731", "utf-8"
    )
    found = load_recogniser("small", str(listed)).find(["", text, "Room"])[1]
    assert [name.text for name in found if name.role == Role.GIVEN or name.text == "Tony Blair"] == names


def test_a_longer_name_survives_beside_a_listed_part(tmp_path):
    (tmp_path / "names.txt").write_text("Blair")
    assert load_recogniser("small", str(tmp_path / "names.txt")).find(
        ["I met Tony Blair", "I met Blair"]
    ) == [
        (Name("Tony Blair", Role.PERSON), Name("Blair", Role.GIVEN)),
        (Name("Blair", Role.GIVEN),),
    ]


def test_a_list_may_be_empty_but_not_missing(tmp_path):
    (tmp_path / "empty.txt").touch()
    assert load_recogniser("small", str(tmp_path / "empty.txt")).find(["no one"]) == [()]
    with pytest.raises(StorylineError, match="No such file"):
        load_recogniser("small", str(tmp_path / "absent.txt"))
