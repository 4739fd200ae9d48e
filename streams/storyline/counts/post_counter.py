"""Counting: numbers the names, features and words of posts, and works out how counts and the digest move."""

from collections.abc import Callable

import numpy as np
from msgspec.structs import replace

from storyline.arrays.interner import Interner
from storyline.arrays.ops import distinct
from storyline.arrays.ragged import Ragged
from storyline.arrays.types import Hashes, Ids, Longs
from storyline.counts.batch import DictEncoded, Observation, PostColumns, build_columns
from storyline.counts.cooccurrence import Counts, count_cooccurrences, sum_counts
from storyline.counts.digest import digest_counts, digest_posts
from storyline.counts.pages import PageNameColumns
from storyline.counts.segment import Segment, Vocabulary, invert_index
from storyline.posts.names import Name

_RETIRED_AT_ONCE = 20_000


class PostCounter:
    """Numbers the names, features and words of stored posts, and counts names with features.

    Only what is stored gets a number, so a post that comes after its deletion leaves no name behind.
    """

    def __init__(self, read: Callable[[Ids], list[Observation]]) -> None:
        self._read = read
        self._numberings = self.names, self._features, self.words = Interner(), Interner(), Interner()
        self._stored_sizes = [0, 0, 0]
        self._spellings: list[Name] = []

    def load(self, segment: Segment) -> None:
        """Takes in a stored segment's vocabulary."""
        for numbering, hashes in zip(self._numberings, segment.vocabulary[1:], strict=True):
            numbering.number(hashes)
        self._stored_sizes = [numbering.size for numbering in self._numberings]

    def take_vocabulary(self, keys: Hashes) -> tuple[Vocabulary, list[Name]]:
        """Returns what has been numbered since the last call, with the spellings of its names."""
        new = [each.since(size) for each, size in zip(self._numberings, self._stored_sizes, strict=True)]
        spellings, self._spellings = self._spellings, []
        self._stored_sizes = [numbering.size for numbering in self._numberings]
        return Vocabulary(keys, *new), spellings

    def number_names(self, posts: PostColumns, used: Ids) -> Ids:
        """Returns the number of each of the batch's names that is used, and -1 for the rest and for -1."""
        used, numbers = distinct(used[used >= 0]), np.full(len(posts.spellings) + 1, -1, np.int32)
        new = used[self.names.add(posts.names.hashes[used])]
        self._spellings += [posts.spellings[name] for name in new.tolist()]
        numbers[used] = self.names.find(posts.names.hashes[used])
        return numbers

    def number_pages(self, posts: PostColumns, pages: PageNameColumns) -> PageNameColumns:
        """Returns linked pages with their names numbered as the store numbers them."""
        return pages.renamed(self.number_names(posts, pages.names.ids)) if len(pages.names.ids) else pages

    def count_rows(
        self, posts: PostColumns, rows: Longs, slots: Ids, retired: Ids, labels: Hashes
    ) -> tuple[Segment, int]:
        """Returns the segment that stores these rows in `slots`, and what it adds to the digest.

        The stored copies of the `retired` slots are taken out of the counts. `labels` are by slot.
        """
        new_rows = invert_index(rows, len(posts.bodies))
        names = posts.names.rows.take(rows)
        names = names.renamed(self.number_names(posts, names.ids))
        features = _number_rows(posts.features, rows, self._features)
        counts, digest = self._count(labels[slots], names, features)
        segment = Segment(
            slots=slots,
            times=posts.times[rows],
            origins=posts.origins[rows],
            names=names,
            features=features,
            words=_number_rows(posts.words, rows, self.words),
            shapes=posts.shapes[posts.words.rows.locate(rows)[1]],
            tags=[(int(new_rows[row]), tags) for row, tags in posts.tags if new_rows[row] >= 0],
            places=[(int(new_rows[row]), place) for row, place in posts.places if new_rows[row] >= 0],
            cards=self.number_pages(posts, posts.cards.moved(new_rows)),
            counts=counts,
        )
        if not len(retired):
            return segment, digest
        old_counts, old_digest = self._recount(retired, labels)
        return replace(segment, counts=sum_counts([counts, old_counts.negated()])), digest - old_digest

    def _count(self, labels: Hashes, names: Ragged, features: Ragged) -> tuple[Counts, int]:
        counts, name_hashes = count_cooccurrences(names, features), self.names.hashes
        digest = digest_counts(counts, name_hashes, self._features.hashes)
        return counts, digest + digest_posts(labels, names, name_hashes)

    def _recount(self, slots: Ids, labels: Hashes) -> tuple[Counts, int]:
        parts = []
        for some in np.split(slots, range(_RETIRED_AT_ONCE, len(slots), _RETIRED_AT_ONCE)):
            stored = self._read(some)
            old = build_columns([each.post for each in stored], [each.names for each in stored])
            names = old.names.rows.renamed(self.names.find(old.names.hashes))
            features = old.features.rows.renamed(self._features.find(old.features.hashes))
            parts.append(self._count(labels[some], names, features))
        return Counts.concatenate([counts for counts, _ in parts]), sum(digest for _, digest in parts)


def _number_rows(coded: DictEncoded, rows: Longs, numbering: Interner) -> Ragged:
    taken, used = coded.rows.take(rows), np.zeros(len(coded.hashes), np.bool_)
    used[taken.ids] = True
    numbers = np.zeros(len(used), np.int32)
    numbers[used] = numbering.number(coded.hashes[used])
    return taken.renamed(numbers)
