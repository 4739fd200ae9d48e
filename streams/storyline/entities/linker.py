"""Finds the entities of posts, given what a corpus has settled. Its cost depends on those posts alone."""

from typing import NamedTuple

import numpy as np

from storyline.arrays.ragged import Ragged, group_rows
from storyline.arrays.types import Ids, Mask
from storyline.counts.word_shapes import HASHTAG
from storyline.entities.dictionary import Dictionary
from storyline.entities.disambiguation import Disambiguator
from storyline.entities.documents import Documents
from storyline.entities.spotting.mentions import Mentions, collect_mentions
from storyline.entities.spotting.screening import Screening
from storyline.entities.spotting.spotter import Spotter, find_tagged, split_hashtags
from storyline.posts.names import Role


class Links(NamedTuple):
    """The entities that the linker found in some posts, as positions among the entities, or -1."""

    of_occurrence: Ids  # for each of the posts' own names
    found: Ragged  # by post: those that its words or hashtags spell besides


class Linker(NamedTuple):
    """Links new posts to the entities of a resolved corpus."""

    """Finds the entities of posts, by the names and clusters that a resolved corpus has settled."""

    dictionary: Dictionary
    spotter: Spotter
    screening: Screening
    disambiguator: Disambiguator
    distinctive: dict[str, int]  # the names that count even inside a longer hashtag, and their roots
    positions: Ids  # of each root among the entities, with one more -1 at the end
    with_authors: bool

    def link(self, documents: Documents) -> Links:
        """Finds the entity of each name in some posts.

        A name that the corpus didn't have gets no entity until the corpus is resolved again.
        """
        keys = self.dictionary.look_up(documents.spellings)
        spots = self.screening.accept(self.spotter.spot(documents, documents.names.renamed(keys)))
        mentions = collect_mentions(
            documents, keys, self.screening.valid, spots, self.spotter.spot_tickers(documents)
        )
        return self.finish(documents, mentions, self.disambiguator.read(mentions, documents.times))

    def finish(self, documents: Documents, mentions: Mentions, roots: Ids) -> Links:
        """Turns the root of each mention into its entity, and adds the names inside hashtags."""
        """Converts each mention's cluster to its entity, and returns those as the posts' links."""
        entities, own = self.positions[roots], mentions.places >= 0
        if not self.with_authors:
            entities[mentions.roles == Role.AUTHOR] = -1
        of_occurrence = np.full(len(documents.names.ids), -1, np.int32)
        of_occurrence[mentions.places[own]] = entities[own]

        tagged_posts, tagged = find_tagged(
            documents, HASHTAG, *split_hashtags(documents.tags, self.distinctive)
        )
        posts = np.append(mentions.posts[~own], tagged_posts)
        found = np.append(entities[~own], self.positions[tagged])
        known: Mask = found >= 0
        order = np.argsort(posts[known], kind="stable")
        return Links(of_occurrence, group_rows(posts[known], found[known][order], documents.names.height))
