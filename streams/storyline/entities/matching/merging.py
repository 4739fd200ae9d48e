"""Clusters names, handles and tickers by the model's scores, one kind of pair (a *question*) at a time.

variants ─▶ short forms ─▶ tickers ─▶ accounts

Each question sees the contexts that earlier merges have pooled. A source joins only its likeliest target.
"""

from typing import NamedTuple

import numpy as np

from storyline.arrays.types import Floats, Ids, Mask
from storyline.entities.classifier import Decisions, Model, best_rivals, decide, top_of_groups
from storyline.entities.constraints import Constraints
from storyline.entities.disambiguation import Candidates, collect_candidates
from storyline.entities.keys import short_forms
from storyline.entities.matching.accounts import find_conversations, propose_owners
from storyline.entities.matching.clusters import Clusters
from storyline.entities.matching.evidence import Background, Evidence
from storyline.entities.matching.short_forms import (
    find_overruled,
    find_stubs,
    find_vague,
    propose_full_names,
    share_famous_surnames,
)
from storyline.entities.matching.stakes import (
    MERGE,
    find_account_bars,
    find_short_form_bars,
    find_ticker_bars,
    find_variant_bars,
)
from storyline.entities.matching.tickers import find_bare_symbols, propose_tickers
from storyline.entities.matching.trusted_pool import find_trusted
from storyline.entities.matching.variants import forbid_namesakes, propose_variants
from storyline.entities.spotting import spotter
from storyline.posts.profiles import ProfileIndex

_REAL = 0.5  # the probability of being no junk that a name needs, if no account or ticker bears it out
_PLACE = 0.15  # the share of uses after `in` or the like, at which a supposed person is a place
_SLOGAN = 0.95  # the share of a word's uses that are hashtags
_SECOND = 0.85  # the probability that an owner's second account needs, if its handle has unknown letters
_SURE = 0.95  # a pair this likely needs no lead
_LEAD = 0.15  # over the probability of any other target
_CLASH = 0.9  # a pair that is this surely of two kinds never joins
_SPOKEN_OF = 3  # witnesses, before posts can settle what profiles leave open
_OPEN_CLAIM = 0.15  # of a short form's uses, which its candidates share by their fame


class Merges(NamedTuple):
    """The clusters of keys, and the scored pairs that led to them."""

    roots: Ids  # of each key's cluster
    usual: Ids  # the same, but -1 for a key that stands for no one out of context
    candidates: Candidates
    evidence: Evidence  # of the clusters that accounts were joined to
    odd: Mask  # spellings that shouldn't name their entity
    owners: list[int]  # the accounts that the model joined, likeliest first
    decisions: list[Decisions]


def merge_keys(background: Background, seen: ProfileIndex, constraints: Constraints, model: Model) -> Merges:
    """Clusters the dictionary's keys, within the constraints."""
    dictionary = background.dictionary
    apart = (dictionary.find(group) for group in (*constraints.cannot_link, *constraints.partings))
    clusters = Clusters(len(dictionary), [dictionary.find(group) for group in constraints.must_link], apart)
    hidden = dictionary.mask(constraints.hidden)  # a hidden short form or account takes no one with it
    free = ~dictionary.fixed

    evidence = Evidence(background, clusters.roots())
    forbid_namesakes(evidence, clusters)
    sources, targets, features, odd_keys = propose_variants(evidence, hidden)
    variants = decide(model, "variant", sources, targets, features)
    bars, movable = find_variant_bars(evidence, variants), free[variants.sources]
    joined = _join(clusters, evidence, variants, bars, movable, lead=0)
    # A spelling may be surely one with two others, which are too far apart to be compared.
    joined += _join(
        clusters, evidence, variants, bars, movable & _is_sure_runner_up(variants, joined), lead=0
    )
    odd = np.zeros(len(dictionary), np.bool_)
    odd[odd_keys[joined][odd_keys[joined] >= 0]] = True

    spelt = evidence = Evidence(background, clusters.roots())
    shorts = share_famous_surnames(evidence, decide(model, "short_form", *propose_full_names(evidence)))
    settled = _any_in_cluster(evidence.roots, dictionary.linked) & (evidence.person > 0.5)
    open_ = free & ~_any_in_cluster(evidence.roots, hidden) & ~settled
    bars = find_short_form_bars(evidence, shorts)
    _join(clusters, evidence, shorts, bars, open_[shorts.sources] & ~find_overruled(shorts))
    vague = find_vague(evidence) & free & ~_any_in_cluster(evidence.roots, dictionary.linked)
    vague &= clusters.roots() == evidence.roots

    decisions = [variants, shorts]
    evidence = Evidence(background, clusters.roots(), vague)
    if dictionary.tickers.any():
        decisions.append(tickers := decide(model, "ticker", *propose_tickers(evidence)))
        _join_tickers(clusters, evidence, tickers, free & ~hidden)
        evidence = Evidence(background, clusters.roots(), vague)
    owners, joined_accounts = _join_accounts(clusters, evidence, seen, model, free & ~hidden)

    roots = clusters.roots(final=True)
    kept = _any_in_cluster(roots, dictionary.fixed | dictionary.linked)[roots]
    unfounded = find_bare_symbols(evidence, roots) | _find_junk(evidence, roots, find_stubs(spelt, shorts))
    gone = vague | _any_in_cluster(roots, hidden)[roots] | (unfounded & ~kept)
    usual = np.where(gone[spelt.roots] | ~background.screening.valid, -1, roots).astype(np.int32)
    candidates = _list_candidates(
        spelt, shorts, usual, free & ~hidden, unsettled=vague | (roots != spelt.roots) & open_
    )
    return Merges(roots, usual, candidates, evidence, odd, joined_accounts, [*decisions, owners])


def _join(
    clusters: Clusters,
    evidence: Evidence,
    scored: Decisions,
    bars: Floats,
    allowed: Mask,
    lead: float = _LEAD,
) -> list[int]:
    """Joins each source to its likeliest target, the most used source first. Returns the rows that joined."""
    sources, targets = scored.sources, scored.targets
    sure = np.minimum(evidence.counts[sources], evidence.counts[targets]) >= _SPOKEN_OF
    chances = scored.probabilities * (allowed & ~(sure & (evidence.clash(sources, targets) > _CLASH)))
    clear = (chances >= bars) & (chances - best_rivals(sources, chances) >= lead * (chances < _SURE))
    best = top_of_groups(sources, chances, 1)
    best = best[clear[best]]
    best = best[np.lexsort((-chances[best], -evidence.counts[sources[best]]))]
    rows = zip(best.tolist(), sources[best].tolist(), targets[best].tolist(), strict=True)
    return [row for row, source, target in rows if clusters.join(source, target)]


def _is_sure_runner_up(scored: Decisions, joined: list[int]) -> Mask:
    sure = scored.probabilities >= _SURE
    sure[joined] = False
    return sure


def _join_tickers(clusters: Clusters, evidence: Evidence, scored: Decisions, free: Mask) -> None:
    """Joins each ticker to its likeliest company, and then its symbol and any shorter form of that name."""
    names, tickers, chances, features = scored.sources, scored.targets, scored.probabilities, scored.features
    keys, symbol = evidence.keys, features["is_the_symbol"]
    likely = (chances >= find_ticker_bars(evidence, scored)) & free[tickers]
    best = np.zeros(len(names), np.bool_)
    best[top_of_groups(names, chances, 1)] = True
    likely &= best | (chances > _SURE) & (features["many_letters_in_order"] > 1)  # a second listing
    main = top_of_groups(tickers, likely * (features["witnesses"] * ~symbol + chances), 1)
    companies = dict(
        zip(tickers[main[likely[main]]].tolist(), names[main[likely[main]]].tolist(), strict=True)
    )
    for ticker, name in companies.items():
        clusters.join(ticker, name)
    for row in np.flatnonzero(likely & best & free[names]).tolist():
        name, ticker = int(names[row]), int(tickers[row])
        if symbol[row] or f" {keys[name]} " in f" {keys[companies[ticker]]} ":
            clusters.join(name, ticker)


def _join_accounts(
    clusters: Clusters, evidence: Evidence, seen: ProfileIndex, model: Model, free: Mask
) -> tuple[Decisions, list[int]]:
    accounts, owners, features = propose_owners(evidence, seen)
    features |= find_trusted(evidence, accounts, owners, features["profile_has_name"], seen)
    scored = decide(model, "account", accounts, owners, features)
    for pair in find_conversations(evidence, accounts[scored.probabilities >= MERGE]):
        for account in pair:
            clusters.set_trait(account, pair, account)
    # Never on the name alone: posts must show an untrusted account, and not speak against it.
    mentions, spelt = evidence.counts[accounts], features["profile_has_name"] | ~features["digits"]
    shown = evidence.dictionary.active[accounts] & ((mentions > 0) | spelt)
    doubted = features["contested"] & (mentions < _SPOKEN_OF)
    doubted |= features["commonplace"] & (features["unlike"] > 1)
    doubted |= features["title_differs"] & features["title_and_surname"]
    doubted |= features["profile_has_word"] & (mentions < _SPOKEN_OF)
    supported = features["trusted"] | shown & ~doubted
    allowed, echo = free[accounts] & supported, features["echo"]
    # Fans, relatives and branches have handles like the owner's, so a second account must be surer.
    needed = np.minimum(best_rivals(owners, scored.probabilities * allowed), _SECOND)
    allowed &= (scored.probabilities >= needed) | features["nothing_left"] | features["only_affixes_left"]
    bars = find_account_bars(evidence, scored)
    rows = _join(clusters, evidence, scored, bars, allowed & ~echo)
    joined = np.array(rows + _join(clusters, evidence, scored, bars, allowed & echo & free[owners]), np.int64)
    order = np.lexsort((-evidence.counts[accounts[joined]], ~features["trusted"][joined]))
    return scored, accounts[joined[order]].tolist()


def _find_junk(evidence: Evidence, roots: Ids, stubs: Mask) -> Mask:
    """Finds the doubtful names, places, slogans and `stubs` that no account or ticker bears out."""
    screening, usage, size = evidence.background.screening, evidence.usage, len(roots)
    uses = np.bincount(roots, evidence.uses, size)

    def mean(values: Floats) -> Floats:
        return np.asarray(np.bincount(roots, evidence.uses * values, size) / np.maximum(uses, 1e-9))

    place = (mean(screening.person) > 0.5) & (mean(usage.share(spotter.AFTER_LOCATIVE)) > _PLACE)
    place &= np.bincount(roots, usage.count(spotter.AFTER_LOCATIVE), size) >= _SPOKEN_OF
    slogan = mean(usage.share(spotter.TAGGED) * (evidence.dictionary.sizes == 1)) > _SLOGAN
    doubtful = (uses > 0) & (
        (mean(screening.real) < _REAL)
        | place
        | slogan
        | (mean(stubs[evidence.roots].astype(np.float64)) > 0.5)
    )
    return np.asarray((doubtful & ~_any_in_cluster(roots, ~evidence.dictionary.names))[roots])


def _list_candidates(
    evidence: Evidence, shorts: Decisions, usual: Ids, free: Mask, *, unsettled: Mask
) -> Candidates:
    """Lists who may be meant by each personal short form. An `unsettled` one is scored post by post."""
    index, roots = evidence.dictionary.index, evidence.roots
    personal = free & (evidence.dictionary.sizes == 1) & ((evidence.person > 0.3) | (usual < 0))
    pairs = [
        (roots[index[word]], usual[root])
        for _, text, root in evidence.spellings
        if evidence.person[root] > 0.5 and usual[root] >= 0
        for word in short_forms(text)
        if word in index and personal[roots[index[word]]]
    ]
    short, person = np.array(pairs, np.int32).reshape(-1, 2).T
    sources, targets, share = shorts.sources, shorts.targets, shorts.features["share_of_candidates"]
    priors = shorts.probabilities + _OPEN_CLAIM * share
    likely = (personal & unsettled)[sources] & (evidence.person[targets] > 0.5) & (usual[targets] >= 0)
    likely &= (evidence.counts[targets] >= 2) & (priors >= 0.003) & ~shorts.features["clipping"]
    likely &= (np.bincount(sources[likely], minlength=len(roots))[sources] > 1) | (usual[sources] < 0)
    return collect_candidates(
        (short, person), roots, (sources[likely], usual[targets[likely]], priors[likely])
    )


def _any_in_cluster(roots: Ids, keys: Mask) -> Mask:
    """Marks the root of each cluster that has one of these keys."""
    return np.bincount(roots[keys], minlength=len(roots)) > 0
