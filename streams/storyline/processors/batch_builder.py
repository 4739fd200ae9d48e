"""Parses raw records, finds their names, and lays them out as one batch of the log."""

from itertools import chain, islice
from typing import Any

import numpy as np

from storyline.counts.batch import Batch, DeadLetter, build_columns
from storyline.counts.pages import PageNames
from storyline.ner.base import Recogniser
from storyline.ner.post_names import find_names
from storyline.posts.limits import MAX_ITEMS
from storyline.posts.names import Name
from storyline.posts.parse import parse_record
from storyline.posts.records import (
    AccountDeletion,
    Correction,
    Deletion,
    Follow,
    LocationDeletion,
    Notice,
    Page,
    Post,
    Profile,
    Record,
    Rejection,
    Reread,
)


class BatchBuilder:
    """Collects the records of one partition into a `Batch`."""

    def __init__(self, source: str, job: str | None) -> None:
        self.source, self.job = source, job
        self.last_offset = -1
        self.watches: list[bytes] = []
        self._posts: list[Post] = []
        self._offsets: list[int] = []
        self._others: dict[type, list[Any]] = {
            kind: []
            for kind in (
                Deletion,
                AccountDeletion,
                LocationDeletion,
                Profile,
                Follow,
                Page,
                Correction,
                Notice,
                Reread,
                Rejection,
            )
        }

    def add(self, raw: bytes, offset: int, origin: str, line: int) -> None:
        """Parses a raw record, and adds all that it holds."""
        for record in parse_record(raw):
            self.add_record(record, offset, origin, line)

    def add_record(self, record: Record, offset: int, origin: str, line: int) -> None:
        """Adds one parsed record."""
        self.last_offset = offset
        if isinstance(record, Post):
            self._posts.append(record)
            self._offsets.append(offset)
        elif isinstance(record, Rejection):
            self._others[Rejection].append((offset, DeadLetter(record, origin, line)))
        else:
            self._others[type(record)].append((offset, record))

    def finish(self, recogniser: Recogniser) -> Batch:
        """Finds the names in the posts and pages, and returns the batch."""
        cards = [(row, card) for row, post in enumerate(self._posts) for card in post.cards]
        readings = read_pages(recogniser, cards), read_pages(recogniser, self._others[Page])
        return Batch(
            source=self.source,
            last_offset=self.last_offset,
            job=self.job,
            posts=build_columns(self._posts, _names_of(recogniser, self._posts), *readings, recogniser.label),
            post_offsets=np.array(self._offsets, np.int64),
            deletions=self._others[Deletion],
            profiles=self._others[Profile],
            follows=self._others[Follow],
            corrections=self._others[Correction],
            notices=self._others[Notice],
            rejected=self._others[Rejection],
            watches=self.watches,
            account_deletions=self._others[AccountDeletion],
            location_deletions=self._others[LocationDeletion],
            rereads=self._others[Reread],
        )


def _names_of(recogniser: Recogniser, posts: list[Post]) -> list[tuple[Name, ...]]:
    """Returns the names in each post. A text that reposts repeat is read once."""
    distinct = {(post.text, post.names): post for post in posts}
    found = dict(zip(distinct, find_names(recogniser, list(distinct.values())), strict=True))
    return [found[post.text, post.names] for post in posts]


def read_pages(recogniser: Recogniser, pages: list[tuple[int, Page]]) -> list[PageNames]:
    """Finds the names in pages, each line of which is read as if it were a post."""
    lines = [
        [Post(line) for line in page.text.splitlines()] if page.names is None else [Post(names=page.names)]
        for _, page in pages
    ]
    found = iter(find_names(recogniser, list(chain(*lines))) if pages else ())
    return [
        PageNames(owner, page, tuple(dict.fromkeys(chain(*islice(found, len(own)))))[:MAX_ITEMS])
        for (owner, page), own in zip(pages, lines, strict=True)
    ]
