"""Proposes the owners of each account, from its handle and its profile, and describes each pair (§III-B)."""

from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np

from storyline.arrays.types import Floats, Ids
from storyline.entities import lexicons, profile_names
from storyline.entities.classifier import Features, best_rivals, group_sums, top_of_groups
from storyline.entities.matching.evidence import Evidence
from storyline.entities.matching.handles import RIVALS, Reading, Relation, read_handles
from storyline.entities.spotting.mentions import spell_out_titles
from storyline.entities.spotting.spotter import first_words
from storyline.posts.names import Role
from storyline.posts.profiles import ProfileIndex

_CONVERSATION = 2  # replies each way


def propose_owners(evidence: Evidence, seen: ProfileIndex) -> tuple[Ids, Ids, Features]:
    """Returns the candidate pairs of an account and a name's cluster, and their features."""
    dictionary = evidence.dictionary
    active = dictionary.active | dictionary.given | dictionary.mask(seen.notable)
    accounts = [
        key
        for key in np.flatnonzero(dictionary.accounts & active).tolist()
        if not profile_names.is_imitation(seen.latest.get(dictionary.keys[key]))
    ]
    found = read_handles(evidence, accounts)
    profiled = dict(_read_profiles(evidence, accounts))
    found = {pair: Reading(Relation.UNSPELT) for pair in profiled} | found
    pairs = sorted(pair for pair in found if pair in profiled or not _names_a_namesake(evidence, *pair))
    sources, targets = np.array(pairs, np.int32).reshape(-1, 2).T
    fit = np.array([found[pair].letters + 20 * profiled.get(pair, 0) for pair in pairs])
    kept = top_of_groups(sources, fit + np.log(evidence.counts[targets]) / 2, RIVALS)
    sources, targets, pairs = sources[kept], targets[kept], [pairs[n] for n in kept.tolist()]

    features = evidence.compare(sources, targets)
    features |= _handle_features(evidence, sources, targets, [found[pair] for pair in pairs])
    named = np.array([profiled.get(pair, 0) for pair in pairs])
    features |= _profile_features(evidence, sources, targets, named, seen)
    features["distinctive"] = features["whole_person"] & ~features["commonplace"]
    features["unlike_but_distinctive"] = features["unlike"] * features["distinctive"]
    return sources, targets, features


def find_conversations(evidence: Evidence, accounts: Ids) -> list[tuple[int, int]]:
    """Finds the pairs of these accounts that reply to each other, and so are different people."""
    mentions, size = evidence.background.mentions, len(evidence.keys)
    mentions = mentions.keep(np.isin(mentions.keys, accounts, kind="table"))
    authors = np.full(evidence.said.height, -1, np.int64)
    authors[mentions.posts[mentions.roles == Role.AUTHOR]] = mentions.keys[mentions.roles == Role.AUTHOR]
    said = mentions.keep(
        (authors[mentions.posts] >= 0)
        & (authors[mentions.posts] != mentions.keys)
        & (mentions.roles == Role.REPLY)
    )
    forth, back = (
        authors[said.posts] * size + said.keys,
        said.keys.astype(np.int64) * size + authors[said.posts],
    )
    replies, counts = np.unique(forth, return_counts=True)
    often = replies[counts >= _CONVERSATION]
    talks = np.unique(forth[np.isin(forth, often) & np.isin(back, often)])
    return [(a, b) for a, b in zip((talks // size).tolist(), (talks % size).tolist(), strict=True) if a < b]


def _names_a_namesake(evidence: Evidence, account: int, owner: int) -> bool:
    """Whether an account's profile has the owner's surname after another first name."""
    if not (keys := evidence.dictionary.profile_names.get(evidence.keys[account])):
        return False
    ours, theirs = (profile_names.formal(key)[0].split() for key in (keys[-1], evidence.keys[owner]))
    full = min(len(ours), len(theirs)) > 1 and evidence.person[owner] > 0.5
    return bool(full and ours[-1] == theirs[-1] and ours[0][:2] != theirs[0][:2] and ours[0] not in theirs)


def _read_profiles(evidence: Evidence, accounts: list[int]) -> Iterator[tuple[tuple[int, int], int]]:
    """Yields each account with a cluster that its profile names: 2 in full, and 1 by a name of one word."""
    if not (names := evidence.dictionary.profile_names):
        return
    by_letters: dict[str, int] = {}
    by_formal_name: dict[str, list[tuple[str, int]]] = defaultdict(list)
    for _, text, root in evidence.spellings:
        if " " in text or evidence.person[root] < 0.5 or evidence.dictionary.sizes[root] == 1:
            by_letters.setdefault(text.replace(" ", ""), root)
        if " " in text and evidence.person[root] > 0.3:
            name, initials = profile_names.formal(text)
            by_formal_name[name].append((initials, root))
    for account in accounts:
        if keys := names.get(evidence.keys[account]):
            owners = {by_letters[each] for each in profile_names.profile_letters(keys) if each in by_letters}
            if not any(evidence.dictionary.sizes[owner] > 1 for owner in owners):
                name, initials = profile_names.formal(keys[-1])
                people = by_formal_name.get(name, ())
                loose = {root for theirs, root in people if theirs == initials or not (theirs and initials)}
                owners = loose if len(loose) == 1 else owners
            for owner in owners:
                bare = evidence.dictionary.sizes[owner] == 1 and evidence.person[owner] > 0.5
                yield (account, owner), 1 if bare else 2


def _handle_features(evidence: Evidence, sources: Ids, targets: Ids, found: list[Reading]) -> Features:
    usage, counts, person = evidence.usage, evidence.counts, evidence.person[targets]
    relations = np.array([reading.relation for reading in found], np.int32)
    is_ = {relation.name.lower(): relations == relation for relation in Relation}
    prefixes, suffixes = [reading.prefix for reading in found], [reading.suffix for reading in found]
    full = (relations == Relation.FULL_NAME) & (person > 0.5)
    unknown, learnt = np.zeros(len(found)), np.zeros(len(found))
    for affixes in (prefixes, suffixes):
        # What is left of handles that spell several people's full names is this corpus's own titles.
        people = Counter(
            affix for affix, _ in {(affixes[n], targets[n]) for n in np.flatnonzero(full).tolist()}
        )
        known = np.array(
            [affix in lexicons.HANDLE_AFFIXES or people[affix] >= 3 for affix in affixes], np.bool_
        )
        lengths = np.array([len(affix) for affix in affixes])
        known &= np.array([affix in lexicons.HANDLE_AFFIXES for affix in affixes], np.bool_) | (person > 0.5)
        unknown, learnt = unknown + lengths * ~known, learnt + known * (lengths > 0)
    letters = np.array([reading.letters for reading in found], np.float64)
    spelt, whole = ~is_["unspelt"], (unknown == 0) & ~is_["unspelt"]
    fit = letters / (letters + unknown + 1e-9) + (relations == Relation.FULL_NAME) / 2
    # A handle written without its sigil is a name too, and no rival of the name that the handle spells.
    echo = is_["only_word"] & (unknown + learnt == 0) & (letters >= 8)
    claim = np.sqrt(counts[targets]) * (fit + 0.1) ** 6 * np.where(echo, 1e-6, 1)
    fits, differs = evidence.compare_titles(spell_out_titles(first_words(prefixes)), targets)
    ordinary = np.maximum(usage.rate_words(prefixes)[0], usage.rate_words(suffixes)[0])
    first_name = [
        len(each) > 2 and (usage.first_names[each] > 0 or each in lexicons.COMMON_NAMES) for each in prefixes
    ]
    partial = is_["surname"] | is_["first_name"] | is_["initial"] | is_["only_word"] & (person > 0.5)
    bare = (evidence.dictionary.sizes[targets] == 1) * person
    names = [evidence.keys[key].split() for key in targets.tolist()]
    popularity = (counts[sources] + 0.1) * (fit + 0.1) ** 2
    return is_ | {
        "nothing_left": whole & (learnt == 0),
        "only_affixes_left": whole & (learnt > 0),
        "letters_left": np.log1p(unknown) * person,
        "letters_left_of_organisation": np.log1p(unknown) * (1 - person),
        "word_left": ordinary * (unknown > 2),
        "letters_spelt": np.log1p(letters) * spelt,
        "digits": np.array([evidence.keys[key][-1].isdigit() for key in sources.tolist()], np.bool_) & spelt,
        "full_name_of_person": full,
        "bare_person": bare,
        "bare_common_name": bare
        * np.array([usage.first_names[evidence.keys[key]] > 0 for key in targets.tolist()]),
        "other_first_name": np.array(first_name, np.bool_) & partial & (unknown > 0) & (bare < 0.5),
        "title_and_surname": partial & whole & np.array([bool(each) for each in prefixes], np.bool_),
        "namesakes": partial * np.log1p([usage.surnames[name[-1]] for name in names]) * ~is_["first_name"],
        "first_name_is_common": is_["first_name"] * np.log1p([usage.first_names[name[0]] for name in names]),
        "common_surname": partial & np.array([name[-1] in lexicons.COMMON_NAMES for name in names], np.bool_),
        "title_fits": fits * partial,
        "title_differs": differs * partial,
        "better_fit_elsewhere": (best_rivals(sources, fit * ~echo) - fit).clip(0) * (spelt & ~echo),
        "share_of_names": np.maximum(claim / group_sums(sources, claim), echo),
        "echo": echo,
        "share_of_accounts": popularity / group_sums(targets, popularity),
        "name_witnesses": np.log(counts[targets].clip(max=100)) * partial,
        "ordinary": evidence.mean(usage.ordinary)[targets],
        "name_is_real": np.log(evidence.mean(evidence.background.screening.real)[targets].clip(0.1)),
        "account_outnumbers_name": np.log((counts[sources] + 1) / (counts[targets] + 1)).clip(0) * ~full,
        "name_outnumbers_account": np.log((counts[targets] + 1) / (counts[sources] + 1)).clip(0) * ~full,
        "whole_person": full & whole,
        "whole_organisation": whole * (1 - person) * np.log1p(letters),
        "official_affix": np.array(
            [bool({a, b} & lexicons.OFFICIAL) for a, b in zip(prefixes, suffixes, strict=True)], np.bool_
        )
        * (1 - person),
        "title_of_organisation": np.array([each in lexicons.TITLES for each in prefixes], np.bool_)
        * (1 - person),
        "two_letters_left": (unknown > 0) & (unknown <= 2) & full,
    }


def _profile_features(
    evidence: Evidence, sources: Ids, targets: Ids, named: Floats, seen: ProfileIndex
) -> Features:
    handles = [evidence.keys[key] for key in sources.tolist()]
    names = [evidence.keys[key].split() for key in targets.tolist()]
    shown = [evidence.dictionary.profile_names.get(handle) for handle in handles]
    shares = [bool(each and name[-1] in each[0]) for each, name in zip(shown, names, strict=True)]
    other = np.array([each is not None for each in shown], np.bool_) & (named == 0)
    verified = np.array([handle in seen.verified for handle in handles], np.bool_)
    return {
        "profile_has_name": named == 2,
        "profile_has_word": named == 1,
        "profile_has_more": other & np.array(shares, np.bool_),
        "profile_has_other_name": other & ~np.array(shares, np.bool_),
        "never_mentioned": (evidence.counts[sources] == 0) & ~verified,
        "posts_written": np.log1p(evidence.dictionary.by_role[sources, Role.AUTHOR].clip(max=100))
        * (named == 2),
        "writes_the_name": np.sqrt(evidence.wrote_about(sources, targets) / (evidence.counts[targets] + 1)),
        "verified_spelling": verified & (named == 0),
        "commonplace": np.array(
            [len(n) > 1 and lexicons.COMMON_NAMES.issuperset(n) for n in names], np.bool_
        ),
    }
