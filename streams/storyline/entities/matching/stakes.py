"""Sets the probability that each pair needs to merge, by what the merge would do to the whole entity.

A well-known entity attracts many rare lookalikes, so one of those must be surer. So must a name from a post
or two that would give its identity to a much used acronym or ticker.
"""

import numpy as np

from storyline.arrays.types import Floats, Mask
from storyline.entities.classifier import Decisions
from storyline.entities.matching.evidence import Evidence

MERGE = 0.65  # a wrong merge invents a connection, so it is taken to cost twice what a missed one does
_EVEN = 0.5  # for two well-used forms that spell the same name
_LOOKALIKE = 0.9
_SPELT_OUT = 0.85  # an acronym is seldom written in full, so a rare long form is less suspect
_TAKEOVER = 0.97
_LOPSIDED = 8  # times as many witnesses
_WELL_USED = 10  # witnesses
_RARE = 2


def find_variant_bars(evidence: Evidence, scored: Decisions) -> Floats:
    """Returns the probability that each pair of spellings needs."""
    has = scored.features
    padded = has["adds_descriptor"] | has["adds_country"]
    longer = (has["trailing"] | has["leading"]) & ~padded & (evidence.person[scored.targets] < 0.5)
    loose = has["slip"] | has["titled"] | longer | has["cut"] & (evidence.counts[scored.sources] <= _RARE)
    bars = np.where(loose & _is_minor(evidence, scored), _LOOKALIKE, MERGE)
    usage, sizes = evidence.usage, evidence.dictionary.sizes
    shorter = np.where(sizes[scored.sources] < sizes[scored.targets], scored.sources, scored.targets)
    piece = has["trailing"] & (usage.listed[shorter] > _LOPSIDED * usage.written[shorter])  # seldom alone
    return np.where((has["adds_descriptor"] | piece) & _are_well_used(evidence, scored), _EVEN, bars)


def find_short_form_bars(evidence: Evidence, scored: Decisions) -> Floats:
    """Returns the probability that each short form needs, to be its full name's in general."""
    has = scored.features
    loose = (has["clipping"] | has["first_name"]) & _is_minor(evidence, scored)
    loose |= has["two_letters"] & (has["rarer_than_full_name"] > 1)
    takeover = _takes_over(evidence, scored) & (evidence.person[scored.targets] < 0.5)
    return np.select([loose, takeover], [_LOOKALIKE, _SPELT_OUT], MERGE)


def find_ticker_bars(evidence: Evidence, scored: Decisions) -> Floats:
    """Returns the probability that each name needs, to be its ticker's company."""
    takeover = _takes_over(evidence, scored._replace(sources=scored.targets, targets=scored.sources))
    # An analyst is named beside a ticker as often as its company may be, but seldom has its letters.
    unspelt = (scored.features["letters_shared"] < 0.6) & (evidence.counts[scored.sources] >= _WELL_USED)
    return np.where(takeover | unspelt, _TAKEOVER, MERGE)


def find_account_bars(evidence: Evidence, scored: Decisions) -> Floats:
    """Returns the probability that each account needs, to be its name's."""
    has = scored.features
    named = has["nothing_left"] | has["profile_has_name"]
    minor = _is_minor(evidence, scored)
    explained = has["nothing_left"] | has["only_affixes_left"] | has["trusted"]
    explained |= (has["profile_has_name"] | has["full_name_of_person"]) & ~minor
    stray = np.where(minor & ~named, _TAKEOVER, _LOOKALIKE)
    return np.select([named & _are_well_used(evidence, scored), explained], [_EVEN, MERGE], stray)


def _is_minor(evidence: Evidence, scored: Decisions) -> Mask:
    ours, theirs = evidence.counts[scored.sources], evidence.counts[scored.targets]
    return np.asarray((theirs >= _WELL_USED) & (theirs >= _LOPSIDED * ours))


def _takes_over(evidence: Evidence, scored: Decisions) -> Mask:
    ours, theirs = evidence.counts[scored.sources], evidence.counts[scored.targets]
    return np.asarray((ours >= _WELL_USED * _RARE) & (theirs <= _RARE))


def _are_well_used(evidence: Evidence, scored: Decisions) -> Mask:
    return np.asarray(
        np.minimum(evidence.counts[scored.sources], evidence.counts[scored.targets]) >= _WELL_USED
    )
