"""Loads the recogniser that the settings name, and reads and writes the small model's file."""

from functools import cache
from pathlib import Path

import numpy as np
from xxhash import xxh32_hexdigest

from storyline.errors import StorylineError
from storyline.extras import require_extra
from storyline.ner.base import Recogniser, SmallRecogniser
from storyline.ner.cnn import ConvNet
from storyline.ner.lexicon import Lexicon
from storyline.ner.name_list import NameListRecogniser

SHIPPED = Path(__file__).with_name("recogniser.npz")
ACCURATE = "dslim/bert-base-NER"

_EXTRA = ("ctranslate2", "huggingface_hub", "safetensors", "tokenizers")


@cache
def load_recogniser(model: str = "small", names_file: str | None = None) -> Recogniser:
    """Loads a name recogniser: `small`, `accurate` (small and BERT), or a tagger's folder or hub name."""
    if names_file:
        names, base = _read_names(Path(names_file).expanduser()), load_recogniser(model)
        recogniser: Recogniser = NameListRecogniser(names, base)
        listed = "\n".join(sorted(set(names))).encode()
        recogniser.label = f"{base.label}+names@{xxh32_hexdigest(listed)}"
    else:
        recogniser = _load_model(model)
        shipped = model in ("small", "accurate")
        recogniser.label = f"{model}@{xxh32_hexdigest(SHIPPED.read_bytes())}" if shipped else model
    return recogniser


def _load_model(model: str) -> Recogniser:
    if model == "small":
        return read_recogniser(SHIPPED)
    require_extra("accurate", _EXTRA, f"Any recogniser but small, such as {model},")
    from storyline.resources.huggingface import load_transformer

    if model == "accurate":
        return load_transformer(ACCURATE, read_recogniser(SHIPPED))
    return load_transformer(model)


def read_recogniser(path: Path) -> SmallRecogniser:
    """Loads the small recogniser from an .npz file."""
    with np.load(path) as arrays:
        lexicon = Lexicon(arrays["hashes"], arrays["codes"])
        return SmallRecogniser(lexicon, ConvNet(*(arrays[field] for field in ConvNet._fields)))


def write_recogniser(recogniser: SmallRecogniser, path: Path) -> None:
    """Saves the small recogniser as an .npz file."""
    lexicon = recogniser.lexicon
    np.savez_compressed(path, hashes=lexicon.hashes, codes=lexicon.codes, **recogniser.network._asdict())


def _read_names(path: Path) -> list[str]:
    """Reads a name from each line that is not blank and doesn't begin with `#`."""
    try:
        lines = path.read_text("utf-8-sig").splitlines()
    except OSError as error:
        raise StorylineError(f"Can't read the names in {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise StorylineError(f"Can't read the names in {path}: it is not UTF-8.") from None
    return [name for line in lines if (name := " ".join(line.split())) and not name.startswith("#")]
