"""Trains a snapshot's embeddings on first use, and caches them in the snapshot's folder."""

from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from datetime import datetime
from pathlib import Path

import msgspec

from storyline.arrays.serialisation import pack, unpack
from storyline.errors import StorylineError
from storyline.exports.word2vec import word2vec_lines
from storyline.files import atomic_write
from storyline.messages.common import SnapshotInfo
from storyline.messages.errors import QueryError
from storyline.queries.nearest import (
    Similar,
    SimilarQuery,
    Vectors,
    find_similar,
    labelled_vectors,
    train_vectors,
)
from storyline.snapshot.entity_index import EntityIndex
from storyline.snapshot.reader import ViewReader
from storyline.snapshot.view import build_view
from storyline.store.data_dir import DataDir
from storyline.store.snapshots import load_snapshot, open_posts

_FORMAT = 1  # of the file and of the models


class SnapshotVectors:
    """The embeddings of a folder's newest snapshot.

    The snapshot may be removed once this is open. `waiting` wraps training.
    """

    def __init__(
        self, folder: DataDir, model: str, waiting: Callable[[], AbstractContextManager[object]]
    ) -> None:
        built = folder.newest()
        if built is None:
            raise StorylineError("There is no snapshot yet: publish some posts first.")
        posts, snapshot = open_posts(folder, built), load_snapshot(folder, built)
        self._info, self._entity_index = (
            SnapshotInfo(built.id, built.built, built.posts),
            EntityIndex(snapshot.listing),
        )
        self._reader = ViewReader(build_view(snapshot), self._entity_index, posts.post)
        path = folder.snapshots / str(built.id) / f"vectors-{model}-{_FORMAT}"
        vectors = _read(path, built.built)
        if vectors is None:
            with waiting():
                vectors = train_vectors(snapshot.table, model)
            with suppress(OSError), atomic_write(path) as file:  # if it fails, the next call trains again
                file.write(pack((built.built, vectors)))
        self._vectors = vectors

    def similar(self, query: SimilarQuery) -> Similar:
        """Answers a query for the nearest neighbours in the embeddings."""
        try:
            found = find_similar(self._reader, self._entity_index, self._vectors, query)
        except QueryError as refusal:
            found = Similar(status=refusal.status, message=refusal.message, suggestions=refusal.suggestions)
        return msgspec.structs.replace(found, snapshot=self._info)

    def word2vec(self, *, binary: bool) -> list[bytes]:
        """Returns the embeddings as the lines of a file in word2vec's format."""
        return word2vec_lines(labelled_vectors(self._reader, self._vectors), binary=binary)


def _read(path: Path, built: datetime) -> Vectors | None:
    """Reads cached vectors.

    None if the file is missing, cut short, or of an earlier snapshot with this id.
    """
    try:
        of, vectors = unpack(path.read_bytes(), tuple[datetime, Vectors])
    except (OSError, msgspec.DecodeError):
        return None
    return vectors if of == built else None
