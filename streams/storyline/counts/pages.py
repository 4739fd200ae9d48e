"""The names in linked pages, which join their entities to the link's feature (§IV-A)."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from storyline.arrays.ops import concatenate, offsets_from_lengths, run_starts
from storyline.arrays.ragged import Ragged
from storyline.arrays.types import Hashes, Ids, Longs
from storyline.counts.features import FeatureKind, hash_feature
from storyline.posts.names import Name
from storyline.posts.records import Page


class PageNames(NamedTuple):
    """A linked web page, with the names found in it."""

    owner: int
    page: Page
    names: tuple[Name, ...]


class PageNameColumns(NamedTuple):
    """The names found in linked pages, in columns, a row a page."""

    owners: Longs  # for a card, the row of its post; for any other page, the offset of its message
    links: Hashes
    times: Longs
    names: Ragged

    @classmethod
    def of(cls, readings: Sequence[PageNames], number: Callable[[Name], int]) -> "PageNameColumns":
        """Lays out pages in columns. `number` gives the id of a name."""
        return cls(
            np.array([each.owner for each in readings], np.int64),
            np.array([hash_feature(FeatureKind.LINK, each.page.link) for each in readings], np.uint64),
            np.array([each.page.time_ms for each in readings], np.int64),
            Ragged(
                offsets_from_lengths([len(each.names) for each in readings]),
                np.array([number(name) for each in readings for name in each.names], np.int32),
            ),
        )

    @classmethod
    def concatenate(cls, parts: Sequence["PageNameColumns"]) -> "PageNameColumns":
        """Stacks the rows of several tables of pages."""
        return cls(
            concatenate((part.owners for part in parts), np.int64),
            concatenate((part.links for part in parts), np.uint64),
            concatenate((part.times for part in parts), np.int64),
            Ragged.concatenate([part.names for part in parts]),
        )

    def take(self, rows: Longs | Ids) -> "PageNameColumns":
        """Returns the pages in these rows."""
        return PageNameColumns(self.owners[rows], self.links[rows], self.times[rows], self.names.take(rows))

    def moved(self, new_owners: Longs) -> "PageNameColumns":
        """Renumbers the owners, and drops the pages whose owner becomes -1."""
        owners = new_owners[self.owners]
        return self._replace(owners=owners).take(np.flatnonzero(owners >= 0))

    def renamed(self, new_names: Ids) -> "PageNameColumns":
        """Maps each name to its new number."""
        return self._replace(names=self.names.renamed(new_names))


def latest_pages(pages: PageNameColumns, name_hashes: Hashes) -> PageNameColumns:
    """Returns the newest page of each link, sorted by link. The names break a tie."""
    contents = np.zeros(len(pages.links), np.uint64)
    np.add.at(contents, pages.names.owners, name_hashes[pages.names.ids])
    order = np.lexsort((contents, ~pages.times, pages.links))
    return pages.take(order[run_starts(pages.links[order])])
