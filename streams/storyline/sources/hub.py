"""Loads a BERT tagger from a folder or the Hugging Face hub, and caches it converted."""

import shutil
from pathlib import Path

import msgspec
import onnxruntime
from filelock import FileLock
from huggingface_hub import snapshot_download
from msgspec import Struct
from safetensors import SafetensorError
from safetensors.numpy import load_file

from storyline.entities.pieces import Pieces
from storyline.entities.recogniser import SmallRecogniser
from storyline.entities.transformer import TransformerRecogniser, tag_shares
from storyline.errors import StorylineError
from storyline.sources.bert import Config, bert_graph
from storyline.sources.cache import cached_path

_FORMAT = 1  # of a converted model
_CONFIG, _WEIGHTS, _VOCABULARY = _NEEDED = ("config.json", "model.safetensors", "vocab.txt")
_TOKENISER = "tokenizer_config.json"


class _Tokeniser(Struct):
    do_lower_case: bool = True


class _Reading(Struct):
    """All that a converted model needs beside its graph."""

    vocabulary: list[str]
    lower_case: bool
    labels: list[str]
    longest: int


def load_transformer(model: str, partner: SmallRecogniser | None = None) -> TransformerRecogniser:
    """`model` is a folder or a name on the hub. Once converted, it loads without the network."""
    converted = _cached(model)
    reading = msgspec.json.decode((converted / "reading.json").read_bytes(), type=_Reading)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # extract scales by processes
    session = onnxruntime.InferenceSession(converted / "model.onnx", options, ["CPUExecutionProvider"])
    return TransformerRecogniser(
        lambda ids: session.run(None, {"ids": ids})[0],
        Pieces(reading.vocabulary, lower_case=reading.lower_case),
        reading.labels,
        longest=reading.longest,
        partner=partner,
    )


def _cached(model: str) -> Path:
    """Of several processes that start together, one converts and the others wait."""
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
    reading = _Reading(
        vocabulary=(source / _VOCABULARY).read_text("utf-8").split("\n"),
        lower_case=msgspec.json.decode(tokeniser, type=_Tokeniser).do_lower_case,
        labels=[label for _, label in sorted(config.id2label.items())],
        longest=config.max_position_embeddings,
    )
    tag_shares(reading.labels)
    try:
        Pieces(reading.vocabulary, lower_case=reading.lower_case)
        graph = bert_graph(config, load_file(source / _WEIGHTS))
    except KeyError as error:
        raise ValueError(f"it has no {error.args[0]}") from None
    shutil.rmtree(target, ignore_errors=True)
    target.mkdir()
    (target / "model.onnx").write_bytes(graph)
    (target / "reading.json").write_bytes(msgspec.json.encode(reading))
