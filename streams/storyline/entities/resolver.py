"""Decides which names are one entity. A wrong merge invents a connection, so a doubt leaves two.

names ─▶ dictionary ─▶ spotted in all posts ─▶ screened ─▶ clustered ─▶ linked post by post ─▶ entities
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from storyline.arrays.ops import offsets_from_lengths
from storyline.arrays.ragged import Ragged, group_rows
from storyline.arrays.types import Ids
from storyline.entities.classifier import Model
from storyline.entities.constraints import Constraints
from storyline.entities.describing import describe_entities
from storyline.entities.dictionary import Dictionary
from storyline.entities.disambiguation import Disambiguator
from storyline.entities.documents import Documents, Witnesses, find_witnesses
from storyline.entities.doubts import Doubt, find_doubts
from storyline.entities.linker import Linker
from storyline.entities.matching.evidence import Background, Channel, find_periods
from storyline.entities.matching.merging import Merges, merge_keys
from storyline.entities.spotting.mentions import collect_mentions, other_words
from storyline.entities.spotting.screening import Screening
from storyline.entities.spotting.spotter import Spotter
from storyline.entities.spotting.usage import Usage
from storyline.entities.types import Entity
from storyline.entities.weights import FITTED
from storyline.posts.names import Role
from storyline.posts.profiles import ProfileIndex

Authors = Literal["all", "mentioned", "none"]

_UNCONSTRAINED = Constraints()


@dataclass(frozen=True)
class Resolution:
    """The result of entity resolution: the entities, and the one that each name stands for.

    The arrays hold positions in `entities`, or -1 for no entity.
    """

    entities: list[Entity]  # sorted by id
    of_name: Ids  # what each spelling usually stands for
    of_occurrence: Ids  # what it stands for in that post
    found: Ragged  # by post: the entities that its words or hashtags spell besides
    doubts: list[Doubt]
    linker: Linker  # for posts that come later
    merges: Merges  # every question that the model was asked

    def of_label(self, label: str) -> int:
        """Returns the entity of a name, `@handle` or `$TICKER` as a constraint gives it."""
        keys = self.linker.dictionary.find([label])
        return int(self.linker.positions[self.merges.usual[keys[0]]]) if keys else -1


def resolve_entities(
    documents: Documents,
    seen: ProfileIndex,
    *,
    authors: Authors,
    constraints: Constraints = _UNCONSTRAINED,
    model: Model = FITTED,
) -> Resolution:
    """Groups the names of posts into entities. No order of input matters.

    Authors and reposters stand for their accounts always (`all`), never (`none`), or once a post mentions
    or names that account (`mentioned`). A name that no post uses makes no entity, unless it is a reposter's.
    """
    spellings = documents.spellings
    uses = np.bincount(documents.names.ids, minlength=len(spellings))
    roles = np.array([name.role for name in spellings], np.uint8)
    dictionary = Dictionary(documents, uses, seen, constraints)
    witnesses = find_witnesses(documents, dictionary.of_name.astype(np.int64) * len(Role) + roles)
    ordered = documents.take(witnesses.order)  # so that every sum has one order
    spotter = Spotter(dictionary, spellings, uses)
    background = _observe(ordered, dictionary, spotter, witnesses, model)
    merges, mentions = merge_keys(background, seen, constraints, model), background.mentions

    disambiguator = Disambiguator(merges.candidates, merges.usual, model, find_periods(ordered.times))
    disambiguator.learn(mentions, ordered.times, witnesses.weights)
    meant = disambiguator.read(mentions, ordered.times)
    writers = (roles == Role.REPOSTER) | ((roles == Role.AUTHOR) & (uses > 0))
    present = np.zeros(len(dictionary) + 1, np.bool_)  # one more slot sends -1 to -1
    present[meant[mentions.roles != Role.AUTHOR]] = True
    usual = np.append(merges.usual, np.int32(-1))
    present[usual[dictionary.of_name[writers & (authors == "all")]]] = True

    described = describe_entities(merges, np.flatnonzero(present[:-1]), spellings, uses, seen, constraints)
    order = sorted(described, key=lambda root: described[root].id)
    positions = np.full(len(present), -1, np.int32)
    positions[order] = np.arange(len(order))
    linker = Linker(
        dictionary,
        spotter,
        background.screening,
        disambiguator,
        _distinctive(merges),
        positions,
        authors != "none",
    )
    links = linker.finish(ordered, mentions, meant)

    of_name = positions[usual[dictionary.of_name]]
    if authors == "none":
        of_name[(roles == Role.AUTHOR) | (roles == Role.REPOSTER)] = -1
    back = np.argsort(witnesses.order)
    of_occurrence, found = links.of_occurrence[ordered.names.locate(back)[1]], links.found.take(back)
    entities, doubts = [described[root] for root in order], find_doubts(merges, positions, model)
    return Resolution(entities, of_name, of_occurrence, found, doubts, linker, merges)


def _observe(
    documents: Documents, dictionary: Dictionary, spotter: Spotter, witnesses: Witnesses, model: Model
) -> Background:
    """Finds the dictionary's names in all posts, and keeps those that are names where they stand."""
    weights, times = witnesses.weights, documents.times
    spots = spotter.spot(documents, documents.names.renamed(dictionary.of_name))
    tickers = spotter.spot_tickers(documents)
    longest = spots.matches.longest(np.ones(len(spots.cues), np.bool_))
    usage = Usage(dictionary, documents, spots.keep(longest), tickers, weights)
    screening = Screening(dictionary, usage, model)
    spots = screening.accept(spots)
    mentions = collect_mentions(documents, dictionary.of_name, screening.valid, spots, tickers)
    written = mentions.keep(mentions.roles == Role.AUTHOR)
    periods = find_periods(times)
    dates = Ragged(
        offsets_from_lengths(times >= 0), periods.searchsorted(times[times >= 0], "right").astype(np.int32)
    )
    return Background(
        dictionary,
        usage,
        screening,
        mentions,
        witnesses,
        times,
        words=Channel(other_words(documents, spots), weights, len(documents.word_hashes)),
        authors=Channel(group_rows(written.posts, written.keys, len(weights)), weights, len(dictionary)),
        periods=Channel(dates, weights, len(periods) + 1),
    )


def _distinctive(merges: Merges) -> dict[str, int]:
    """Returns the names that are their owner's even inside a longer hashtag, and that owner's root."""
    background = merges.evidence.background
    keys = np.flatnonzero(background.screening.distinctive & (merges.usual >= 0))
    texts = (background.dictionary.keys[key] for key in keys.tolist())
    return dict(zip(texts, merges.usual[keys].tolist(), strict=True))
