"""Decides post by post whom a bare surname or first name stands for.

A candidate whom the same post names in full has it. Otherwise the model weighs each candidate's prior
against how well the post's title, author, companions and date fit the posts that name them in full.
"""

from typing import NamedTuple

import numpy as np

from storyline.arrays.jit import kernel
from storyline.arrays.ops import run_starts
from storyline.arrays.ragged import Ragged, group_rows
from storyline.arrays.types import Floats, Ids, Longs
from storyline.entities.classifier import Decisions, Features, Model, decide, group_sums, top_of_groups
from storyline.entities.spotting.mentions import Mentions
from storyline.posts.names import Role

_CHANNELS = ("companions", "author", "date", "title")
_COMPANION, _AUTHOR, _DATE, _TITLE = (n << 28 for n in range(len(_CHANNELS)))
_SMOOTHING = 5  # witnesses' worth of the whole corpus in each candidate's contexts
_CROWD = 30  # a post with more names than this is a list, and says little about any of them
_SURE, _POSSIBLE = 0.6, 0.15  # what a candidate needs to win a post, and the usual one to keep it


class Candidates(NamedTuple):
    """The clusters that each short form, such as a bare surname, may stand for.

    Rows are by key, and hold roots.
    """

    everyone: Ragged  # ascending
    likely: Ragged
    priors: Floats  # of `likely.ids`; what they leave of 1 is for someone else


class Disambiguator:
    """Chooses, for each mention of a short form, which of its candidates the post means.

    `usual` has the root that each key stands for out of context, or -1.
    """

    def __init__(self, candidates: Candidates, usual: Ids, model: Model, periods: Longs) -> None:
        self._candidates, self._usual, self._model, self._periods = candidates, usual, model, periods
        self.plain = np.where(candidates.everyone.lengths > 0, -1, usual).astype(np.int32)

    def learn(self, mentions: Mentions, times: Longs, weights: Floats) -> None:
        """Counts the contexts in which each likely candidate is named in full, or by an account."""
        size, roots = len(self._usual), self.plain[mentions.keys]
        wanted = np.append(np.bincount(self._candidates.likely.ids, minlength=size) > 0, False)
        full = np.flatnonzero(wanted[roots] & (mentions.roles != Role.AUTHOR))
        by_post = self._post_contexts(mentions, times)
        rows, items = self._contexts(mentions, full, by_post)
        cells, shares = roots[full][rows].astype(np.int64) << 32 | items, weights[mentions.posts[full]]
        cells, self._counts = _sum_by(cells, shares[rows])
        self._seen_with = group_rows((cells >> 32).astype(np.int32), cells.astype(np.int32), size)
        self._totals = np.bincount(roots[full], shares, size).astype(np.float64)
        titled = mentions.keep(mentions.titles != 0)
        every = np.append(by_post.ids, _title_items(titled))
        self._items, counts = _sum_by(every, weights[np.append(by_post.owners, titled.posts)])
        self._rates = counts / weights.sum()

    def read(self, mentions: Mentions, times: Longs) -> Ids:
        """Returns the root of the cluster that each mention stands for, or -1."""
        meant = self._usual[mentions.keys]
        short = np.flatnonzero(self._candidates.everyone.lengths[mentions.keys] > 0)
        present = self._present(mentions, len(times))
        named = _find_named(self._candidates.everyone, mentions.keys[short], present, mentions.posts[short])
        meant[short[named != -2]] = named[named != -2]
        open_ = short[(named == -2) & (self._candidates.likely.lengths[mentions.keys[short]] > 0)]
        scored = self.weigh(mentions, times, open_, mentions.keys[open_])
        at, people, chances = open_[scored.sources], scored.targets, scored.probabilities
        meant[at[(people == meant[at]) & (chances < _POSSIBLE)]] = -1
        best = top_of_groups(scored.sources, chances, 1)
        best = best[chances[best] >= _SURE]
        meant[at[best]] = people[best]
        return meant

    def weigh(
        self, mentions: Mentions, times: Longs, at: Longs, shorts: Ids, own: Floats | None = None
    ) -> Decisions:
        """Scores each likely candidate of these short forms, as if they stood at these mentions.

        Training hides a full name behind its short form, and gives the weight that is its `own` to leave out.
        """
        starts, places = self._candidates.likely.locate(shorts)
        choices = Ragged(starts, self._candidates.likely.ids[places])
        rows, items = self._contexts(mentions, at, self._post_contexts(mentions, times))
        known = np.minimum(self._items.searchsorted(items), len(self._items) - 1)
        rates = np.where(self._items[known] == items, self._rates[known], 0.0)
        hidden = self.plain[mentions.keys[at]]
        contexts, own = group_rows(rows, items, len(at)), np.zeros(len(at)) if own is None else own
        fits = _fit(choices, contexts, rates, self._seen_with, self._counts, self._totals, hidden, own)
        sources, priors = choices.owners, self._candidates.priors[places]
        nobody = 1 - group_sums(sources, priors)
        features: Features = {"prior": np.log(priors / (1 - priors))}
        for name, fit in zip(_CHANNELS, fits.T, strict=True):
            odds = priors * np.exp(fit)
            features[name] = fit - np.log((group_sums(sources, odds) - odds + nobody) / (1 - priors))
        return decide(self._model, "mention", sources, choices.ids, features)

    def _present(self, mentions: Mentions, height: int) -> Ragged:
        roots = self.plain[mentions.keys]
        said = (roots >= 0) & (mentions.roles != Role.AUTHOR)
        return group_rows(mentions.posts[said], roots[said], height)

    def _post_contexts(self, mentions: Mentions, times: Longs) -> Ragged:
        wrote = mentions.roles == Role.AUTHOR
        roots = np.where(wrote, mentions.keys | _AUTHOR, self._usual[mentions.keys])
        kept = (roots >= 0) & (wrote | (np.bincount(mentions.posts)[mentions.posts] <= _CROWD))
        dated = np.flatnonzero(times >= 0)
        dates = dated << 32 | _DATE | self._periods.searchsorted(times[dated], "right")
        cells = np.sort(np.append(mentions.posts[kept].astype(np.int64) << 32 | roots[kept], dates))
        cells = cells[run_starts(cells)]
        return group_rows((cells >> 32).astype(np.int32), cells.astype(np.int32), len(times))

    def _contexts(self, mentions: Mentions, at: Longs, by_post: Ragged) -> tuple[Ids, Ids]:
        """The items around each of these mentions, as rows and items in order of row."""
        chosen = mentions.keep(at)
        around = by_post.take(chosen.posts)
        around = around.keep(around.ids != self._usual[chosen.keys][around.owners])
        titled = np.flatnonzero(chosen.titles)
        ends = around.starts[titled + 1]
        return np.insert(around.owners, ends, titled), np.insert(
            around.ids, ends, _title_items(chosen)[titled]
        )


def collect_candidates(pairs: tuple[Ids, Ids], shorts: Ids, scored: tuple[Ids, Ids, Floats]) -> Candidates:
    """Lays out each key's candidates.

    `pairs` and `scored` lead from a short form's cluster to people, and `shorts` from a key to its cluster.
    """
    size = len(shorts)
    cells = np.unique(pairs[0].astype(np.int64) << 32 | pairs[1])
    everyone = group_rows((cells >> 32).astype(np.int32), cells.astype(np.int32), size)
    cells, priors = _sum_by(scored[0].astype(np.int64) << 32 | scored[1], scored[2])
    sources = (cells >> 32).astype(np.int32)
    priors /= np.maximum(group_sums(sources, priors) + 0.01, 1)
    starts, places = group_rows(sources, sources, size).locate(shorts)
    return Candidates(everyone.take(shorts), Ragged(starts, cells.astype(np.int32)[places]), priors[places])


def _title_items(mentions: Mentions) -> Ids:
    return (mentions.titles >> np.uint64(36)).astype(np.int32) | _TITLE


def _sum_by(cells: Longs | Ids, values: Floats) -> tuple[Longs, Floats]:
    distinct, inverse = np.unique(cells, return_inverse=True)
    return distinct.astype(np.int64), np.bincount(inverse, values, len(distinct)).astype(np.float64)


@kernel
def _find_named(everyone: Ragged, shorts: Ids, present: Ragged, posts: Ids) -> Ids:
    """Finds the one candidate in each short form's post; -1 if it has several, and -2 if none."""
    found = np.full(len(shorts), -2, np.int32)
    for n in range(len(shorts)):
        people = everyone.ids[everyone.starts[shorts[n]] : everyone.starts[shorts[n] + 1]]
        for root in present.ids[present.starts[posts[n]] : present.starts[posts[n] + 1]]:
            at = np.searchsorted(people, root)
            if at < len(people) and people[at] == root:
                found[n] = root if found[n] == -2 or found[n] == root else -1
    return found


@kernel
def _fit(
    choices: Ragged,
    contexts: Ragged,
    rates: Floats,
    seen_with: Ragged,
    counts: Floats,
    totals: Floats,
    hidden: Ids,
    own: Floats,
) -> Floats:
    """Scores each choice by channel: the log of how much likelier its items are beside that person."""
    fits, sizes = np.zeros((len(choices.ids), 4)), np.zeros(4)
    for row in range(len(own)):
        for choice in range(choices.starts[row], choices.starts[row + 1]):
            person = choices.ids[choice]
            first, less = seen_with.starts[person], own[row] * (person == hidden[row])
            items = seen_with.ids[first : seen_with.starts[person + 1]]
            sizes[:] = 0
            for at in range(contexts.starts[row], contexts.starts[row + 1]):
                item, place = contexts.ids[at], np.searchsorted(items, contexts.ids[at])
                seen = counts[first + place] - less if place < len(items) and items[place] == item else 0.0
                if rates[at] > 0:
                    lift = (max(seen, 0.0) / rates[at] + _SMOOTHING) / (totals[person] - less + _SMOOTHING)
                    fits[choice, item >> 28] += np.log(min(max(lift, 0.05), 200.0))
                    sizes[item >> 28] += 1
            for channel in range(4):
                fits[choice, channel] /= np.sqrt(max(sizes[channel], 1.0))
    return fits
