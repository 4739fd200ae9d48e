"""Classifies each recognised name as a person's, an organisation's or junk, from how the corpus uses it."""

import numpy as np

from storyline.arrays.ops import offsets_from_lengths
from storyline.arrays.types import Floats, Ids, Mask
from storyline.entities import lexicons
from storyline.entities.classifier import Decisions, Features, Model, decide
from storyline.entities.dictionary import Dictionary
from storyline.entities.spotting import spotter
from storyline.entities.spotting.spotter import Spots
from storyline.entities.spotting.usage import Usage

_REAL = 0.3  # the probability that a name needs to be looked for, and matched with others
_ORDINARY = 0.25  # a spelling that lacks its capital this often is also an ordinary word
_RARELY = 0.1  # or this often, unless the recogniser finds it in lower case too
_MOSTLY_TAGGED = 4  # a name that is a hashtag this many times as often as not is a slogan there
_RECALL = 0.2  # and so may be one that the recogniser finds less often than this
_STORM = 0.05  # the share of a word's uses that follow `hurricane` or the like, if it is a storm's name
_RUN_ON = 10  # times as many witnesses as a name has, which a ticker inside it has if it is no part of it


class Screening:
    """Which names are worth looking for, and which of their matches count. Arrays are by key."""

    def __init__(self, dictionary: Dictionary, usage: Usage, model: Model) -> None:
        used = (usage.people + usage.organisations > 0) | (usage.written > 0) | dictionary.verified_names
        keys = np.flatnonzero(dictionary.names & used).astype(np.int32)
        features = _features(dictionary, usage, keys)
        of_kind = {name: features[name] for name in _OF_KIND}
        self.decisions: list[Decisions] = [
            decide(model, "name", keys, keys, features),
            decide(model, "person", keys, keys, of_kind),
        ]
        self.real: Floats = np.zeros(len(dictionary))
        self.person: Floats = np.full(len(dictionary), 0.5)
        self.real[keys], self.person[keys] = (each.probabilities for each in self.decisions)
        self.valid: Mask = ~dictionary.names | dictionary.fixed | dictionary.linked | (self.real >= _REAL)
        self.valid |= usage.spells_its_ticker & (usage.ordinary < _ORDINARY)
        self._several = dictionary.sizes > 1
        # The recogniser reads `$XOM` as a name, and runs on from it into the next word.
        as_ticker = usage.count(spotter.SYMBOL) > np.where(self._several, 0.5, 0.999) * usage.written
        storm = ~self._several & (usage.share(spotter.AFTER_STORM) > _STORM)
        storm &= usage.count(spotter.AFTER_STORM) >= 2
        self.valid &= (
            ~(as_ticker | storm | _find_run_ons(dictionary, usage)) | dictionary.fixed | dictionary.linked
        )
        recall = np.where(dictionary.linked | usage.spells_its_ticker, 1, usage.recall)
        self._plain = (usage.ordinary < _ORDINARY) & (self._several | (recall >= _RECALL))
        self._plain &= self._several | (usage.ordinary < _RARELY) | (usage.recall_in_lower_case >= _RECALL)
        self._capitalised = self._several | (usage.listed >= 0.4 * usage.count(spotter.INNER_CAPITAL))
        self._topic = usage.count(spotter.TAGGED) > _MOSTLY_TAGGED * (usage.plain + 1)
        # These are their owner's even inside a longer hashtag.
        self.distinctive = self.valid & dictionary.names & self._plain & (self._several | (recall >= 0.5))
        self.distinctive &= (
            ~self._topic & (usage.listed >= 3) & np.array([len(key) > 3 for key in dictionary.keys], np.bool_)
        )

    def accept(self, spots: Spots) -> Spots:
        """Keeps the matches that are names where they stand. An ordinary word needs an inner capital."""
        keys = spots.matches.values
        several, person = self._several[keys], self.person[keys] > 0.5
        capitalised = spots.has(spotter.INNER_CAPITAL) | (several & ~spots.has(spotter.SMALL))
        named = self._plain[keys] | (capitalised & self._capitalised[keys])
        longer = spots.has(spotter.AFTER_CAPITAL) | spots.has(spotter.BEFORE_CAPITAL)
        longer &= person | ~self._plain[keys]
        named &= several | ~(longer | (person & spots.has(spotter.AFTER_FIRST_NAME)))
        tagged, joined = (
            spots.has(spotter.TAGGED),
            several & (spots.matches.stops - spots.matches.firsts == 1),
        )
        named &= np.where(tagged, ~self._topic[keys], ~joined)
        allowed = self.valid[keys] & (named | spots.has(spotter.RECOGNISED)) & ~spots.has(spotter.SYMBOL)
        return spots.keep(spots.matches.longest(allowed))


def _find_run_ons(dictionary: Dictionary, usage: Usage) -> Mask:
    """Finds the rare names that open or close with a common ticker's symbol: `GLBX Initech Systems`."""
    found = np.zeros(len(dictionary), np.bool_)
    for key in np.flatnonzero((dictionary.sizes > 2) & (usage.listed > 0) & (usage.listed <= 2)).tolist():
        words = dictionary.keys[key].split()
        ends = (dictionary.index.get(f"${word}") for word in (words[0], words[-1]) if len(word) > 2)
        found[key] = any(
            end is not None and usage.tickers[end] >= _RUN_ON * usage.listed[key] for end in ends
        )
    return found


def _features(dictionary: Dictionary, usage: Usage, keys: Ids) -> Features:
    texts = [dictionary.keys[key] for key in keys.tolist()]
    names = [text.split() for text in texts]
    starts = offsets_from_lengths(sizes := dictionary.sizes[keys])
    ordinary, _ = usage.rate_words([word for name in names for word in name])
    given = np.array([name[0] in lexicons.COMMON_NAMES for name in names], np.bool_)  # Bill, Mark
    first, last, one = ordinary[starts[:-1]] * ~given, ordinary[starts[1:] - 1], sizes == 1
    people, organisations = usage.people[keys], usage.organisations[keys]
    votes = np.minimum(usage.listed[keys], people + organisations) / np.maximum(people + organisations, 1)
    lean = np.log((people * votes + 0.3) / (organisations * votes + 0.3))
    person, recall = lean > 0, np.log(usage.recall[keys])
    # The recogniser often leaves out the initials before a surname that it knows.
    initialled = np.array(
        [len(n) == 2 and len(n[0]) <= 2 and _VOWELS.isdisjoint(n[0]) for n in names], np.bool_
    )
    recall[initialled & person] = 0
    profiles = {name for each in dictionary.profile_names.values() for name in each}
    handles = {key[1:].replace("_", "") for key in dictionary.keys if key[0] == "@"}
    first_names = np.array([usage.first_names[name[0]] for name in names]) - (person & ~one)
    surnames = np.array([usage.surnames[name[-1]] for name in names]) - (person & ~one)
    shouted = usage.count(spotter.SHOUTED)[keys] / (usage.plain[keys] + 0.1)
    plural = np.array([text[-1] == "s" for text in texts], np.bool_)
    heads = np.array([len(name) > 2 and " ".join(name[:-1]) in dictionary.index for name in names], np.bool_)
    tails = np.array([len(name) > 2 and " ".join(name[1:]) in dictionary.index for name in names], np.bool_)
    halves = np.array(
        [
            [usage.listed[dictionary.index[w]] if w in dictionary.index else 0 for w in (n[0], n[-1])]
            for n in names
        ]
    )
    crowd = np.log1p(halves.reshape(-1, 2).min(axis=1) / (usage.listed[keys] + 1))
    ticker = np.array(["$" + name[0] in dictionary.index for name in names], np.bool_)
    singulars = np.array([dictionary.index.get(text[:-1], -1) for text in texts], np.int64)
    family = plural & one & (np.append(usage.people, 0)[singulars] > 2 * usage.listed[keys])
    return {
        "one_word": one,
        "many_words": sizes > 3,
        "lean": lean,
        "unanimous": np.abs(people - organisations) / np.maximum(people + organisations, 1),
        "full_person": person & ~one,
        "bare_person": person & one,
        "witnesses": np.log1p(usage.listed[keys]),
        "never_recognised": people + organisations == 0,
        "recall": recall,
        "recall_of_one_word": recall * one,
        "ordinary": usage.ordinary[keys],
        "ordinary_first_word": first * ~one,
        "ordinary_last_word": last * ~one,
        "ordinary_words_of_person": (first + last) * (person & ~one),
        "ordinary_only_word": first * one,
        "bound": usage.bound[keys],
        # A piece of a longer name, or two names with a comma between, is recognised more than it is written.
        "seldom_whole": np.log((usage.listed[keys] + 0.5) / (usage.written[keys] + 0.5)).clip(0),
        "never_whole": (usage.written[keys] == 0) & (usage.listed[keys] > 0) & ~one,
        "acronym": shouted * one * np.array([len(text) <= 5 for text in texts]),
        "shouted": shouted,
        "two_letters": np.array([len(text) <= 2 for text in texts], np.bool_),
        "digits": np.array([not text.replace(" ", "").isalpha() for text in texts], np.bool_),
        "plural": plural & one,
        "plural_person": plural & one & person,
        "has_plural": np.array([text + "s" in dictionary.index for text in texts], np.bool_) & one,
        "loose_end": np.array(
            [len(n) > 1 and (len(n[-1]) == 1 or n[-1] in lexicons.CONNECTIVES) for n in names], np.bool_
        ),
        "also_ticker": ticker & one,
        "ticker_before_name": ticker
        & np.array([" ".join(name[1:]) in dictionary.index for name in names], np.bool_),
        "company_form": np.array([name[-1] in lexicons.DESCRIPTORS for name in names], np.bool_)
        | (ticker & ~one),
        "plural_of_commoner": family * person,
        "common_first_name": given,
        "known_first_name": np.log1p(first_names.clip(0, 5)) * ~one,
        "known_surname": np.log1p(surnames.clip(0, 5)) * one,
        "extends_a_name": heads | tails,
        "two_commoner_names": crowd * ~one / np.sqrt(usage.listed[keys] + 1),
        "organisation_head": _has_head(names, lexicons.ORGANISATION_HEADS) & ~one,
        "thing_head": _has_head(names, lexicons.THING_HEADS),
        "thing_word": np.array([not lexicons.THING_HEADS.isdisjoint(name) for name in names], np.bool_)
        & ~given,
        "stray_word": np.array([not _STRAY.isdisjoint((name[0], name[-1])) for name in names], np.bool_),
        "conjunction": np.array([not {"and", "y", "vs"}.isdisjoint(name) for name in names], np.bool_),
        "long_person": person & (sizes > 2),
        "people_suffix": np.array([text.endswith(("ans", "ites", "ists", "ers")) for text in texts], np.bool_)
        & one,
        "holds_a_handle": np.array(
            [any(len(word) > 6 and word in handles for word in name) for name in names], np.bool_
        )
        & ~one
        & person,
        "repeats_a_word": np.array([len(set(name)) < len(name) for name in names], np.bool_),
        "two_surnames": np.sqrt(crowd) * ~one * ~given * (first_names < 2),
        "mostly_tagged": np.log1p(usage.count(spotter.TAGGED)[keys] / (usage.plain[keys] + 1)),
        "frequent_organisation": np.log1p(usage.listed[keys]) * ~person,
        "profile": np.array([text in profiles for text in texts], np.bool_),
        "handle": np.array([text.replace(" ", "") in handles for text in texts], np.bool_),
        **{name: np.sqrt(usage.share(cue)[keys]) for name, cue in _CUES.items()},
    }


def _has_head(names: list[list[str]], heads: frozenset[str]) -> Mask:
    """Whether each name's head is listed: its last word, or its first if a preposition follows that."""
    return np.array(
        [name[0 if len(name) > 2 and name[1] in lexicons.CONNECTIVES else -1] in heads for name in names],
        np.bool_,
    )


_VOWELS = frozenset("aeiouy")
_STRAY = (lexicons.GENERIC | lexicons.VAGUE) - lexicons.ORGANISATION_HEADS
_OF_KIND = [
    "lean",
    "full_person",
    "bare_person",
    "one_word",
    "many_words",
    "acronym",
    "also_ticker",
    "common_first_name",
    "known_first_name",
    "known_surname",
    "ordinary_last_word",
    "after_title",
    "after_determiner",
    "after_locative",
    "company_form",
    "organisation_head",
    "ordinary_first_word",
    "never_recognised",
    "tagged",
]
_CUES = {
    "tagged": spotter.TAGGED,
    "after_capital": spotter.AFTER_CAPITAL,
    "before_capital": spotter.BEFORE_CAPITAL,
    "after_title": spotter.AFTER_TITLE,
    "after_determiner": spotter.AFTER_DETERMINER,
    "after_indefinite": spotter.AFTER_INDEFINITE,
    "after_locative": spotter.AFTER_LOCATIVE,
    "after_storm": spotter.AFTER_STORM,
    "possessive": spotter.POSSESSIVE,
}
