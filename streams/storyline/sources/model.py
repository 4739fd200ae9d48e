"""The file that holds a trained recogniser."""

from functools import cache
from pathlib import Path

import numpy as np

from storyline.entities.features import Lexicon
from storyline.entities.network import Network
from storyline.entities.recogniser import Recogniser

SHIPPED = Path(__file__).with_name("recogniser.npz")


@cache
def load_recogniser(model: str = "small", names_file: str | None = None) -> Recogniser:
    """The recogniser that ships with Storyline."""
    return read_recogniser(SHIPPED)


def read_recogniser(path: Path) -> Recogniser:
    with np.load(path) as arrays:
        lexicon = Lexicon(arrays["hashes"], arrays["codes"])
        return Recogniser(lexicon, Network(*(arrays[field] for field in Network._fields)))


def write_recogniser(recogniser: Recogniser, path: Path) -> None:
    lexicon = recogniser.lexicon
    np.savez_compressed(path, hashes=lexicon.hashes, codes=lexicon.codes, **recogniser.network._asdict())
