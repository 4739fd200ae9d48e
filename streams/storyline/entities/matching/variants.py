"""Proposes pairs of names that may be spellings of one name, and describes each pair for the model."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from enum import IntEnum

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from storyline.arrays.types import Ids, Mask
from storyline.entities import lexicons
from storyline.entities.classifier import Features, group_sums
from storyline.entities.matching.clusters import Clusters
from storyline.entities.matching.evidence import Evidence

_WELL_KNOWN = 5  # witnesses, before a name attracts slips
_COUNTRY = frozenset({"us", "states", "s"})
_PADDING = lexicons.DESCRIPTORS | lexicons.COMPANY_FORMS | lexicons.BODIES | _COUNTRY
_NO_VOWELS = str.maketrans("", "", "aeiou")
_SOUNDS = str.maketrans("yzk", "isc", "h")


class Relation(IntEnum):
    """How two spellings of a name differ. Of two that hold for a pair, the first counts."""

    SPACING = 0  # LibDems, Lib Dems
    REWORDING = 1  # State Dept, Department of State
    PLURAL = 2
    FAMILIAR = 3  # Mike Varga, Michael Varga
    MIDDLE = 4  # Otto W. Varga
    TRAILING = 5  # Labour Party, Ada Marchetti Ruiz
    LEADING = 6  # Chairman Otto Varga
    SLIP = 7
    CUT = 8  # Ed Mili
    TITLED = 9  # Justice Varga, Otto Varga


Proposal = tuple[int, int, Relation, str]  # the odd name, the plain one, and the word that they differ by


def propose_variants(evidence: Evidence, hidden: Mask) -> tuple[Ids, Ids, Features, Ids]:
    """Returns the candidate pairs of spellings, the rarer first, and their features.

    The last array has whichever of a pair is no fit name to show, or -1. A hidden name is no one's slip.
    """
    index = {text: key for key, text, _ in evidence.spellings}
    counts: list[float] = evidence.counts.tolist()
    person: list[bool] = (evidence.person > 0.5).tolist()
    slips = (each for each in _slips(index, counts) if not hidden[each[0]])
    extensions = _without_ties(list(_extensions(index, person)), counts, person)
    proposals: dict[tuple[int, int], Proposal] = {}
    for each in sorted([*_rewordings(index), *extensions, *slips, *_titled(evidence, index, person)]):
        pair = (min(each[:2]), max(each[:2]))
        if pair not in proposals or each[2] < proposals[pair][2]:
            proposals[pair] = each
    odd, plain, relations = np.array([each[:3] for each in proposals.values()], np.int32).reshape(-1, 3).T
    swapped = (evidence.counts[odd] > evidence.counts[plain]) & (relations != Relation.TITLED)
    # A person's name leads its cluster even where more posts run it together, as a handle does.
    sizes, spacing = evidence.dictionary.sizes, relations == Relation.SPACING
    for spaced, joined, swap in ((odd, plain, True), (plain, odd, False)):
        given = np.array([evidence.usage.first_names[evidence.keys[key]] > 1 for key in joined], np.bool_)
        swapped[spacing & ~given & (sizes[spaced] > sizes[joined]) & (evidence.person[spaced] > 0.5)] = swap
    sources, targets = np.where(swapped, plain, odd), np.where(swapped, odd, plain)
    extra = [each[3] for each in proposals.values()]
    features = _features(evidence, odd, plain, relations, extra) | evidence.compare(sources, targets)
    features["like_and_personal"] = features["like_words"] * evidence.person[plain]
    unfit = (relations >= Relation.SLIP) | features["adds_ticker"]
    unfit |= (
        (relations == Relation.LEADING)
        & (evidence.person[plain] > 0.5)
        & ~swapped
        & ~features["adds_first_name"]
    )
    return sources, targets, features, np.where(unfit, odd, -1).astype(np.int32)


def forbid_namesakes(evidence: Evidence, clusters: Clusters) -> None:
    """Keeps people whose middle names or generations differ from meeting in a name that lacks them."""
    for key, text, _ in evidence.spellings:
        if evidence.person[key] > 0.5 and len(parts := text.split()) > 1:
            junior = parts[-1] in lexicons.GENERATIONS
            clusters.set_trait(key, "generation", parts[-1][0] if junior else "")
            if len(parts) == 3 and not junior:
                clusters.set_trait(key, ("middle", parts[0], parts[2]), parts[1][0])
                if parts[1] in lexicons.COMMON_NAMES:
                    clusters.set_trait(key, ("surname", parts[0], parts[1]), parts[2][0])


def _rewordings(index: Mapping[str, int]) -> Iterator[Proposal]:
    alike: dict[tuple[Relation, str], list[int]] = defaultdict(list)
    for text, key in index.items():
        parts = text.split()
        alike[Relation.SPACING, "".join([*parts[:-1], lexicons.NUMERALS.get(parts[-1], parts[-1])])].append(
            key
        )
        if len(parts) > 1 or text in lexicons.ABBREVIATIONS:
            full = " ".join(lexicons.ABBREVIATIONS.get(part, part) for part in parts).split()
            text = " ".join(full)
            main = [part for part in full if part not in lexicons.CONNECTIVES]
            ordered = sorted(main) if len(main) < len(full) or full[-1] in lexicons.BODIES else main
            alike[Relation.REWORDING, " ".join(sorted(ordered))].append(key)
            if len(parts) == 1 and text in index:
                yield key, index[text], Relation.REWORDING, ""
            if len(parts) > 1:
                first = lexicons.FORMAL_NAMES.get(parts[0], parts[0])
                rest = [part for part in parts[1:-1] if len(part) > 1]
                alike[Relation.FAMILIAR, " ".join([first[:3], *rest, parts[-1]])].append(key)
        text = " ".join(parts)
        singulars = [text[:-1], text.removesuffix("ies") + "y"] if text[-1] == "s" and len(text) > 3 else []
        singulars += [text[:-6].removesuffix("ic") + "s"] if text.endswith(" party") else []
        yield from ((key, index[each], Relation.PLURAL, "") for each in singulars if each in index)
    texts = {key: text for text, key in index.items()}
    for (relation, _), keys in alike.items():
        for at, key in enumerate(keys[:8] if len(keys) > 1 else ()):
            for other in keys[:at]:
                if relation != Relation.FAMILIAR or _is_familiar(texts[key], texts[other]):
                    yield key, other, relation, ""


def _is_familiar(*names: str) -> bool:
    short, long = sorted((name.split()[0] for name in names), key=len)
    formal = lexicons.FORMAL_NAMES.get
    return short != long and (formal(short, short) == formal(long, long) or long.startswith(short))


def _extensions(index: Mapping[str, int], person: list[bool]) -> Iterator[Proposal]:
    """Pairs each name with those that it has a word or two more than."""
    for text, key in index.items():
        parts = text.split()
        if len(parts) < 2 or parts[0] in lexicons.WIVES:
            continue
        if len(parts) > 2 and (other := index.get(f"{parts[0]} {parts[-1]}", -1)) >= 0:
            yield key, other, Relation.MIDDLE, parts[1]
        for size in range(max(len(parts) - 2, 1), len(parts)):
            for rest, relation, extra in (
                (parts[:size], Relation.TRAILING, parts[size]),
                (parts[-size:], Relation.LEADING, parts[-size - 1]),
            ):
                other = index.get(" ".join(rest), -1)
                if other >= 0 and (size > 1 or (extra in _PADDING and not person[key])):
                    yield key, other, relation, extra


def _without_ties(extensions: list[Proposal], counts: list[float], person: list[bool]) -> Iterator[Proposal]:
    """Drops Otto W. Varga as a spelling of Otto Varga, unless he is far better known than Otto P. Varga."""
    uses: dict[tuple[int, Relation], Counter[str]] = defaultdict(Counter)
    for longer, shorter, relation, word in extensions:
        uses[shorter, relation][word[0]] += round(counts[longer])
    for proposal in extensions:
        _, shorter, relation, word = proposal
        rivals = uses[shorter, relation]
        tied = any(initial != word[0] and 2 * count > rivals[word[0]] for initial, count in rivals.items())
        if not (tied and person[shorter] and relation != Relation.LEADING):
            yield proposal


def _slips(index: Mapping[str, int], counts: list[float]) -> Iterator[Proposal]:
    """Finds the names that are a much commoner one with a letter wrong, or cut off."""
    known: dict[tuple[str, int], list[str]] = defaultdict(list)
    cut: dict[str, int] = {}
    for text, key in sorted(index.items(), key=lambda item: counts[item[1]]):
        if counts[key] >= _WELL_KNOWN:
            known[text[:2], text.count(" ")].append(text)
            cut.update((text[:size], key) for size in range(text.rfind(" ") + 2, len(text)) if " " in text)
    for text, key in index.items():
        if text in cut and counts[cut[text]] > 2 * counts[key]:
            yield key, cut[text], Relation.CUT, text.split()[-1]
        near = known.get((text[:2], text.count(" "))) if len(text) > 5 else None
        for match, distance, _ in (
            process.extract(text, near, scorer=OSA.distance, score_cutoff=1) if near else ()
        ):
            if distance and counts[index[match]] > 2 * counts[key]:
                wrong, right = next(
                    pair for pair in zip(text.split(), match.split(), strict=True) if pair[0] != pair[1]
                )
                # Relatives' first names may be a letter apart, and a slip is seldom in a word's first letter.
                distinct = (" " in text and text.startswith(wrong)) or wrong[0] != right[0]
                if not distinct or _sounds_alike(wrong, right):
                    yield key, index[match], Relation.SLIP, wrong


def _titled(evidence: Evidence, index: Mapping[str, int], person: list[bool]) -> Iterator[Proposal]:
    """Pairs a surname after what may be a title with the best known person who has that surname."""
    people = [(text.split(), key) for text, key in index.items() if person[key] and " " in text]
    ordinary, titles = evidence.usage.rate_words([parts[0] for parts, _ in people])
    best: dict[str, int] = {}
    doubtful = []
    for (parts, key), odd in zip(people, ((ordinary > 0.3) | (titles > 0.2)).tolist(), strict=True):
        odd = (odd or len(parts[0]) == 1) and parts[0] not in lexicons.COMMON_NAMES
        if odd and len(parts) == 2 and parts[0] not in lexicons.WIVES:
            doubtful.append((parts, key))
        elif not odd and evidence.counts[key] > evidence.counts[best.setdefault(parts[-1], key)]:
            best[parts[-1]] = key
    yield from (
        (key, best[parts[1]], Relation.TITLED, parts[0]) for parts, key in doubtful if parts[1] in best
    )


def _sounds_alike(first: str, second: str) -> bool:
    """Whether two words differ only in doubled or silent letters, or in one vowel for another."""
    consonants = {_sound(each).translate(_NO_VOWELS) for each in (first, second)}
    return _sound(first) == _sound(second) or (len(first) == len(second) and len(consonants) == 1)


def _sound(text: str) -> str:
    letters = text.translate(_SOUNDS)
    return "".join(a for a, b in zip(letters, letters[1:] + " ", strict=False) if a != b)


def _features(evidence: Evidence, odd: Ids, plain: Ids, relations: Ids, extra: list[str]) -> Features:
    keys, usage, counts = evidence.keys, evidence.usage, evidence.counts
    is_ = {relation.name.lower(): relations == relation for relation in Relation}
    ordinary, title = usage.rate_words(extra)
    person = (evidence.person[odd] + evidence.person[plain]) / 2
    ratio = np.log(counts[odd] / counts[plain])
    one_word, longer = evidence.dictionary.sizes[plain] == 1, is_["trailing"] | is_["leading"]
    pairs = [(keys[a], keys[b]) for a, b in zip(odd.tolist(), plain.tolist(), strict=True)]

    def among(listed: frozenset[str]) -> Mask:
        return np.array([word in listed for word in extra], np.bool_)

    own = np.array([evidence.dictionary.index.get(word, -1) for word in extra], np.int32)
    ticker = np.array([f"${word}" in evidence.dictionary.index for word in extra], np.bool_)
    first_name = np.array([usage.first_names[word] > 1 for word in extra], np.bool_) | among(
        lexicons.COMMON_NAMES
    )
    initial = np.array([len(word) == 1 for word in extra], np.bool_)
    extends = longer | is_["middle"]
    padded = among(_PADDING) & longer
    siblings = np.where(extends, plain + 1, 0)
    return is_ | {
        "clash": evidence.clash(odd, plain),
        "real": np.log(evidence.background.screening.real[odd].clip(0.1)),
        "short": np.array([len(text) <= 6 for _, text in pairs], np.bool_) & ~longer,
        "joined_is_a_surname": is_["spacing"]
        & np.array([usage.surnames[a] + usage.surnames[b] > 0 for a, b in pairs], np.bool_),
        "adds_a_head": longer & among(lexicons.ORGANISATION_HEADS - _PADDING),
        "adds_a_thing": longer & among(lexicons.THING_HEADS),
        "shorter_ends_in_first_name": is_["trailing"]
        & np.array(
            [
                b.split()[-1] in lexicons.COMMON_NAMES or usage.first_names[b.split()[-1]] > 0
                for _, b in pairs
            ],
            np.bool_,
        ),
        "trailing_of_person": is_["trailing"] * evidence.person[plain] * (1 - ordinary),
        "plural_of_person": is_["plural"] * person,
        "plural_of_one_word": is_["plural"] & one_word,
        "plural_of_ordinary_word": is_["plural"] * usage.ordinary[plain],
        "longer_person": longer * person,
        "longer_organisation_is_common": longer * (1 - person) * np.log(counts[odd]),
        "longer_than_one_word": longer & one_word,
        "longer_than_ordinary_word": (longer & one_word) * usage.ordinary[plain],
        "longer_ratio": longer * ratio,
        "shorter_is_bound": longer * usage.bound[plain],
        "shorter_is_loose": longer * np.log(evidence.background.screening.real[plain].clip(0.1)),
        "share_of_extensions": extends * counts[odd] / group_sums(siblings, counts[odd]),
        "extensions": (extends & ~padded) * (1 - person) * np.log(group_sums(siblings, np.ones(len(odd)))),
        "middle_of_organisation": is_["middle"] * (1 - person),
        "adds_descriptor": is_["trailing"] & among(_PADDING - _COUNTRY),
        "adds_country": is_["leading"] & among(_COUNTRY),
        "adds_ticker": is_["leading"] & ticker,
        "adds_ordinary_word_to_person": longer * person * ordinary,
        "adds_ordinary_word": longer * (1 - person) * ordinary,
        "adds_a_name": longer * np.log1p(np.append(counts, 0)[own] / counts[odd]),
        "adds_first_name": (longer | is_["titled"]) & first_name,
        "adds_initial": is_["middle"] & initial,
        "middle_of_person": is_["middle"] * person,
        "middle_ratio": is_["middle"] * np.abs(ratio),
        "title": (is_["titled"] | is_["leading"]) * np.sqrt(title.clip(max=1)),
        "titled_is_rare": is_["titled"] * (ratio < -1),
        "titled_ratio": is_["titled"] * ratio,
        "slip_ratio": (is_["slip"] | is_["cut"]) * ratio,
        "slip_in_one_word": is_["slip"] & one_word,
        "slip_is_a_word": is_["slip"] * ordinary,
        "slip_is_a_first_name": is_["slip"] & first_name,
        "slip_in_first_name": is_["slip"]
        * person
        * np.array([a.split()[-1] == b.split()[-1] for a, b in pairs]),
        "slip_sounds_alike": is_["slip"] & np.array([_sound(a) == _sound(b) for a, b in pairs], np.bool_),
        "slip_length": is_["slip"] * np.log([len(word) or 1 for word in extra]),
    }
