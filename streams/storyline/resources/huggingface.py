"""Loads a BERT tagger from a folder or the Hugging Face hub, and caches it converted."""

import shutil
from pathlib import Path

import ctranslate2
import msgspec
import numpy as np
from filelock import FileLock
from huggingface_hub import snapshot_download
from msgspec import Struct
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

from storyline.errors import StorylineError
from storyline.ner.base import SmallRecogniser
from storyline.ner.transformer import TransformerRecogniser, WordPieces, tag_shares
from storyline.resources.bert import Config, save_encoder
from storyline.resources.cache import cached_path

_FORMAT = 2  # of a converted model
_CONFIG, _WEIGHTS, _VOCABULARY = _NEEDED = ("config.json", "model.safetensors", "vocab.txt")
_TOKENISER = "tokenizer_config.json"


class _Tokeniser(Struct):
    do_lower_case: bool = True


class _Tagger(Struct):
    """What a converted model needs beside its encoder."""

    vocabulary: list[str]
    lower_case: bool
    labels: list[str]
    longest: int
    weight: list[list[float]]  # of the classifier, a row for each label
    bias: list[float]


def load_transformer(model: str, partner: SmallRecogniser | None = None) -> TransformerRecogniser:
    """Loads a BERT tagger from a folder or by its hub name. Once converted, it needs no network."""
    converted = _cached(model)
    tagger = msgspec.json.decode((converted / "tagger.json").read_bytes(), type=_Tagger)
    # One thread, because extract scales by processes.
    encoder = ctranslate2.Encoder(str(converted), compute_type="auto", intra_threads=1)
    weight, bias = np.array(tagger.weight, np.float32), np.array(tagger.bias, np.float32)

    def logits(ids: list[int]) -> NDArray[np.float32]:
        states: NDArray[np.float32] = np.asarray(encoder.forward_batch([ids]).last_hidden_state)[0]
        return states @ weight.T + bias

    pieces = word_pieces(tagger.vocabulary, lower_case=tagger.lower_case)
    return TransformerRecogniser(logits, pieces, tagger.labels, longest=tagger.longest, partner=partner)


def word_pieces(vocabulary: list[str], *, lower_case: bool) -> WordPieces:
    """Builds BERT's tokeniser. Raises KeyError if the vocabulary lacks a special piece."""
    ids = {piece: number for number, piece in enumerate(vocabulary)}
    opening, closing, _ = (ids[piece] for piece in ("[CLS]", "[SEP]", "[UNK]"))
    tokeniser = Tokenizer(models.WordPiece(ids))
    tokeniser.normalizer = normalizers.BertNormalizer(lowercase=lower_case)
    tokeniser.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    encode = tokeniser.compile().encode
    return WordPieces(lambda word: encode(word).ids, opening, closing)


def _cached(model: str) -> Path:
    """Returns the converted model's folder.

    Of processes that start together, one converts and the rest wait.
    """
    folder = Path(model).expanduser().resolve()
    files = [(each.name, each.stat().st_size, each.stat().st_mtime_ns) for each in sorted(folder.glob("*.*"))]
    converted = cached_path(folder.name, (_FORMAT, (folder, files) if folder.is_dir() else model))
    cache = converted.parent
    if not converted.exists():
        cache.mkdir(parents=True, exist_ok=True)
        with FileLock(cache / "lock"):
            if not converted.exists():
                try:
                    _convert(folder if folder.is_dir() else _download(model), cache / "draft")
                except (ValueError, TypeError, SafetensorError) as error:
                    raise StorylineError(f"{model} can't be the recogniser: {error}.") from None
                (cache / "draft").rename(converted)
    return converted


def _download(name: str) -> Path:
    try:
        return Path(snapshot_download(name, allow_patterns=[*_NEEDED, _TOKENISER]))
    except (OSError, ValueError) as error:
        raise StorylineError(
            f"The recogniser is small, accurate, a folder or a model on the Hugging Face hub. {name} is no "
            f"folder, and the hub did not give it: {str(error).strip().splitlines()[0]}"
        ) from None


def _convert(source: Path, target: Path) -> None:
    if missing := [name for name in _NEEDED if not (source / name).is_file()]:
        raise ValueError(f"a BERT model is needed, and this has no {' or '.join(missing)}")
    config = msgspec.json.decode((source / _CONFIG).read_bytes(), type=Config)
    if (config.model_type, config.hidden_act) != ("bert", "gelu"):
        raise ValueError(f"only BERT with GELU is read, not {config.model_type} with {config.hidden_act}")
    tokeniser = (source / _TOKENISER).read_bytes() if (source / _TOKENISER).exists() else b"{}"
    vocabulary = (source / _VOCABULARY).read_text("utf-8").split("\n")
    lower_case = msgspec.json.decode(tokeniser, type=_Tokeniser).do_lower_case
    labels = [label for _, label in sorted(config.id2label.items())]
    tag_shares(labels)
    weights = load_file(source / _WEIGHTS)
    shutil.rmtree(target, ignore_errors=True)
    target.mkdir()
    try:
        word_pieces(vocabulary, lower_case=lower_case)
        weight, bias = (weights[f"classifier.{part}"].tolist() for part in ("weight", "bias"))
        save_encoder(config, weights, target)
    except KeyError as error:
        raise ValueError(f"it has no {error.args[0]}") from None
    tagger = _Tagger(vocabulary, lower_case, labels, config.max_position_embeddings, weight, bias)
    (target / "tagger.json").write_bytes(msgspec.json.encode(tagger))
