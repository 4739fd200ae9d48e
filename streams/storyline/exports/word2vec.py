"""Vectors in the text and binary formats of word2vec."""

from collections.abc import Iterable

from storyline.arrays.types import Singles
from storyline.topics.embeddings import SIZE

_NUMBERS = b" ".join([b"%.6f"] * SIZE)


def word2vec_lines(vectors: Iterable[tuple[str, Singles]], *, binary: bool) -> list[bytes]:
    """Returns a word2vec file's lines: a header, then one a vector. Spaces in a label become underscores."""
    lines = [
        b"%s %s\n"
        % (
            "_".join(label.split()).encode(),
            vector.astype("<f4").tobytes() if binary else _NUMBERS % tuple(vector.tolist()),
        )
        for label, vector in vectors
    ]
    return [b"%d %d\n" % (len(lines), SIZE), *lines]
