"""Proposes full names for each name of one word: a surname, a first name, an acronym or a clipping."""

from collections import defaultdict
from collections.abc import Iterator
from enum import IntEnum

import numpy as np

from storyline.arrays.ragged import group_rows
from storyline.arrays.types import Floats, Ids, Mask
from storyline.entities import lexicons
from storyline.entities.classifier import Decisions, Features, best_rivals, group_sums, top_of_groups
from storyline.entities.keys import acronyms
from storyline.entities.matching.evidence import Evidence
from storyline.entities.spotting import spotter
from storyline.entities.spotting.mentions import known_titles
from storyline.entities.spotting.phrases import find_substrings

_RIVALS = 5  # the most used full names, which alone are scored
_FAMOUS = 100  # witnesses
_NO_ONE = 0.07  # the odds that are left for someone whom no post names in full
_DWARFS = 3  # times the witnesses of all its full names, at which a short form is no longer vague
_CLIPPED = 10  # times as many witnesses as its clipping
_OUTSHONE = 2  # times as many mentions
_OWN_WORD = 0.7  # the share that one organisation must have of the names that open or close with a word
_WELL_KNOWN = 20  # witnesses, before a name is clipped


class Relation(IntEnum):
    """How a one-word name derives from a full name. Of two that hold for a pair, the first counts."""

    SURNAME = 0
    INNER_NAME = 1  # a first surname, or a middle name
    FIRST_NAME = 2
    ACRONYM = 3
    HEAD = 4  # an organisation's first word
    TAIL = 5
    CLIPPING = 6


def propose_full_names(evidence: Evidence) -> tuple[Ids, Ids, Features]:
    """Returns the candidate pairs of a short form's cluster and a full name's, and their features."""
    sizes, counts = evidence.dictionary.sizes, evidence.counts
    free = (
        (sizes == 1) & (evidence.usage.share(spotter.SYMBOL) < 0.3)
    ).tolist()  # a symbol goes by its ticker
    shorts = {text: root for _, text, root in evidence.spellings if " " not in text and free[root]}
    found: dict[tuple[int, int], Relation] = {}
    for word, full_name, relation in _short_forms(evidence):
        if (short := shorts.get(word, full_name)) != full_name:
            found[short, full_name] = min(relation, found.get((short, full_name), relation))
    sources, targets = np.array(list(found), np.int32).reshape(-1, 2).T
    relations = np.array(list(found.values()), np.int32)
    priors = counts[targets] * np.where(
        relations == Relation.CLIPPING, 0.02, 1 - evidence.clash(sources, targets)
    )
    priors *= np.where(np.isin(relations, (Relation.FIRST_NAME, Relation.INNER_NAME, Relation.TAIL)), 0.3, 1)
    total, rivals = group_sums(sources, priors), group_sums(sources, relations != Relation.CLIPPING)
    kept = top_of_groups(sources, priors, _RIVALS)
    sources, targets, relations = sources[kept], targets[kept], relations[kept]

    features = evidence.compare(sources, targets)
    likeness = features["like_words"] ** 2 + features["like_companions"] ** 2
    weighed = priors[kept] * (likeness + 0.02) ** 2
    features |= {
        "share_of_candidates": priors[kept] / total[kept],
        "share_by_likeness": weighed / group_sums(sources, weighed),
        "rival_likeness": np.sqrt(best_rivals(sources, likeness)),
        "candidates": np.log(rivals[kept].clip(1, 6)),
        "first_name_of_many": np.log(rivals[kept].clip(1)) * (relations == Relation.FIRST_NAME),
        "together_person": features["together"] * evidence.person[targets],
        "like_of_common": np.sqrt(likeness) * (counts[sources] >= _WELL_KNOWN),
    }
    return sources, targets, features | _features(evidence, sources, targets, relations)


def share_famous_surnames(evidence: Evidence, scored: Decisions) -> Decisions:
    """Shares the probability of a much used surname among its well-known candidates.

    Someone so talked of is named in full now and then, so it is hardly anyone else's.
    """
    sources, targets, chances = scored.sources, scored.targets, scored.probabilities
    famous = (evidence.counts[sources] >= _FAMOUS) & (evidence.counts[targets] >= _WELL_KNOWN)
    famous &= scored.features["surname"] & (evidence.person[sources] > 0.5)
    shares = chances**2 / (group_sums(sources, chances**2 * famous) + _NO_ONE**2)  # the leader gains
    # One that dwarfs all its full names would be a large duplicate if they tied, so the leader takes it.
    dwarfs = evidence.counts[sources] >= _DWARFS * group_sums(sources, evidence.counts[targets] * famous)
    leads = shares > best_rivals(sources, shares * famous)
    shares = np.where(dwarfs & leads, group_sums(sources, shares * famous), shares)
    return scored._replace(probabilities=np.where(famous, np.maximum(shares, chances), chances))


def find_overruled(scored: Decisions) -> Mask:
    """Finds the pairs that a short form may mean in some posts, but must not be merged with as a whole.

    A namesake's account is much better known; rivals have as good a claim; or the word is a category,
    which many organisations' names have.
    """
    features = scored.features
    category = (features["share_of_candidates"] < _OWN_WORD) | features["tail"] & (
        features["outnumbers_full_name"] > 0
    )
    outshone = features["another_has_the_handle"] > np.log1p(_OUTSHONE)
    shared = (features["share_of_candidates"] < 0.6) & (features["share_by_likeness"] < _OWN_WORD)
    shared &= features["witnesses"] < np.log1p(_WELL_KNOWN)  # with more, the model can tell
    return np.asarray(outshone | shared | (features["head"] | features["tail"]) & category)


def find_stubs(evidence: Evidence, scored: Decisions) -> Mask:
    """Finds the seldom used words that may be clipped from a far commoner name. Unmerged, they are no one."""
    sources, counts = scored.sources, evidence.counts
    clipped = (
        scored.features["clipping"] & (scored.probabilities >= _NO_ONE) & (counts[sources] < _WELL_KNOWN)
    )
    clipped &= counts[scored.targets] >= _CLIPPED * counts[sources]
    return np.bincount(sources[clipped], minlength=len(counts)) > 0


def find_vague(evidence: Evidence) -> Mask:
    """Finds the short forms that too many people share for one to be an entity of its own."""
    vague = np.zeros(len(evidence.keys), np.bool_)
    full: dict[str, list[float]] = defaultdict(list)
    for key, text, root in evidence.spellings:
        if key == root and " " in text and evidence.person[root] > 0.5:
            for word in {(parts := text.split())[0], parts[-1]}:
                full[word].append(evidence.counts[root])
    for key, text, root in evidence.spellings:
        if key == root and " " not in text:
            rivals = full.get(text, [])
            shared = (
                len(rivals) > 1
                and evidence.person[key] > 0.5
                and evidence.counts[key] < _DWARFS * sum(rivals)
            )
            first_name = (
                evidence.usage.first_names[text] > evidence.usage.surnames[text]
                and evidence.person[key] > 0.5
            )
            vague[key] = (
                shared or (first_name and evidence.counts[key] < _WELL_KNOWN) or text in lexicons.COMMON_NAMES
            )
    return vague


def _short_forms(evidence: Evidence) -> Iterator[tuple[str, int, Relation]]:
    person, known = (evidence.person > 0.5).tolist(), (evidence.counts >= _WELL_KNOWN).tolist()
    minor = evidence.minor.tolist()
    for key, text, root in evidence.spellings:
        parts = text.split()
        if minor[key] or parts[0] in lexicons.WIVES or parts[-1] in lexicons.GENERATIONS:
            continue
        if not person[root] or (len(parts) == 3 and known[root]):
            yield from ((each, root, Relation.ACRONYM) for each in acronyms(text))
        if len(parts) > 1 and person[root]:
            yield parts[-1], root, Relation.SURNAME
            yield from ((part, root, Relation.INNER_NAME) for part in parts[1:-1])
            yield parts[0], root, Relation.FIRST_NAME
            yield lexicons.FORMAL_NAMES.get(parts[0], ""), root, Relation.FIRST_NAME
        elif len(parts) > 1:
            yield parts[0], root, Relation.HEAD
            yield parts[-1], root, Relation.TAIL
        for part in parts if known[root] and key == root and (person[root] or len(parts) == 1) else ():
            for size in range(3, min(len(part) - 1, 6)):
                yield part[:size], root, Relation.CLIPPING
                yield part[:size] + "s", root, Relation.CLIPPING


def _count_namesake_handles(evidence: Evidence, surnames: list[str], targets: Ids) -> Floats:
    """Measures how much better known than each target is a handle with another first name: `@ilsevarga`."""
    accounts = np.flatnonzero(evidence.dictionary.accounts & (evidence.counts > 0)).tolist()
    handles = [evidence.keys[key][1:].replace("_", "") for key in accounts]
    words = sorted({word for word in surnames if len(word) > 3})
    found = find_substrings(words, handles)
    before: dict[str, list[tuple[str, float]]] = defaultdict(list)
    for row, first, stop, word in zip(*(column.tolist() for column in found), strict=True):
        if stop == len(handles[row]) and evidence.usage.first_names[handles[row][:first]] + (first > 4):
            before[words[word]].append((handles[row][:first], evidence.counts[accounts[row]]))
    counts = np.zeros(len(surnames))
    for row, (surname, key) in enumerate(zip(surnames, targets.tolist(), strict=True)):
        first_name = evidence.keys[key][:3]
        others = (
            n
            for name, n in before.get(surname, ())
            if first_name not in name and name not in lexicons.HANDLE_AFFIXES
        )
        own = sum(n for name, n in before.get(surname, ()) if first_name in name)
        counts[row] = max(others, default=0) / (evidence.counts[key] + own)
    return counts


def _compare_titles(evidence: Evidence, sources: Ids, targets: Ids) -> tuple[Floats, Floats]:
    """Returns how often each short form has a title of its full name's, and how often another."""
    mentions = evidence.background.mentions
    titled = mentions.keep(np.isin(mentions.titles, known_titles()))
    titles, numbers = np.unique(titled.titles, return_inverse=True)
    cells, uses = np.unique(titled.keys.astype(np.int64) << 32 | numbers, return_counts=True)
    by_key = group_rows(
        (cells >> 32).astype(np.int32), np.arange(len(cells), dtype=np.int32), len(evidence.keys)
    )
    chosen = by_key.take(sources)
    rows, places = chosen.owners, chosen.ids
    fits, differs = evidence.compare_titles(titles[cells[places] & 0xFFFFFFFF], targets[rows])
    total = np.bincount(mentions.keys, minlength=len(evidence.keys))[sources] + 1
    fitting, differing = (np.bincount(rows, uses[places] * each, len(sources)) for each in (fits, differs))
    return np.sqrt(fitting / total), np.sqrt(differing / total)


def _features(evidence: Evidence, sources: Ids, targets: Ids, relations: Ids) -> Features:
    usage, counts = evidence.usage, evidence.counts
    is_ = {relation.name.lower(): relations == relation for relation in Relation}
    texts = [evidence.keys[key] for key in sources.tolist()]
    letters = np.array([len(text) for text in texts])
    ratio = np.log(counts[sources] / counts[targets])
    shouted = (usage.count(spotter.SHOUTED) / (usage.plain + 0.1))[sources]
    personal = relations <= Relation.FIRST_NAME
    index, roots = evidence.dictionary.index, evidence.roots
    others = np.zeros(len(texts))  # how much used the full name's other words are, as names of their own
    for row, (text, key) in enumerate(zip(texts, targets.tolist(), strict=True)):
        parts = (part for part in evidence.keys[key].split() if part != text and part in index)
        own = (index[part] for part in parts if part not in lexicons.COMMON_NAMES)
        others[row] = max((evidence.uses[each] for each in own if roots[each] != key), default=0)
    fits, differs = _compare_titles(evidence, sources, targets)
    return is_ | {
        "title_fits": fits * personal,
        "title_differs": differs * personal,
        "clash": evidence.clash(sources, targets) * ~is_["acronym"],
        "outnumbers_full_name": ratio.clip(0) * ~is_["acronym"] / (1 + np.log(counts[targets])),
        "outnumbers_long_form": ratio.clip(0, 3) * is_["acronym"],
        "dwarfs_long_form": (ratio - 3).clip(0) * is_["acronym"],
        "initials_of_person": is_["acronym"] * evidence.person[targets],
        "holds_another_name": (np.log1p(others / counts[targets]) - 1.5).clip(0)
        * (relations < Relation.CLIPPING)
        * (relations != Relation.FIRST_NAME)
        * ~is_["acronym"],
        "another_has_the_handle": np.log1p(_count_namesake_handles(evidence, texts, targets))
        * is_["surname"],
        "rare_word": (counts[sources] < 3) * ~is_["acronym"] * np.log(counts[targets].clip(max=100)),
        "rarer_than_full_name": (-ratio).clip(0),
        "full_name_witnesses": np.log(counts[targets].clip(max=100)),
        "common_name": np.array([text in lexicons.COMMON_NAMES for text in texts], np.bool_),
        "also_first_name": np.log1p([usage.first_names[text] for text in texts]) * is_["surname"],
        "ordinary": usage.ordinary[sources],
        "ordinary_part": np.sqrt(usage.ordinary[sources]) * (is_["head"] | is_["tail"]),
        "two_letters": letters <= 2,
        "clipping_is_a_person": is_["clipping"] * evidence.person[targets],
        "real": np.log(evidence.background.screening.real[sources].clip(0.1)),
        "full_name_is_real": np.log(evidence.mean(evidence.background.screening.real)[targets].clip(0.1)),
        "after_title": np.sqrt(usage.share(spotter.AFTER_TITLE)[sources]) * personal,
        "after_determiner": np.sqrt(usage.share(spotter.AFTER_DETERMINER)[sources]) * ~is_["acronym"],
        "long_name": (evidence.dictionary.sizes[targets] > 2) & ~is_["acronym"] & ~is_["inner_name"],
        "acronym_letters": is_["acronym"] * (letters.clip(max=5) - 3),
        "acronym_shouted": is_["acronym"] * shouted,
        "word_shouted": ~is_["acronym"] * shouted,
        "letters": np.log(letters) * ~is_["acronym"],
    }
