"""Collects the resolver's training examples: its own candidate pairs in a corpus, with their labels.

entity_labels/ has model-labelled verdicts on names and pairs. Rosters label legislators' accounts, and full
names hidden behind their short forms label the choice that is made post by post.
"""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from storyline.entities.classifier import Decisions, Model, top_of_groups
from storyline.entities.keys import name_key
from storyline.entities.resolver import Resolution
from storyline.posts.names import Role
from tests.benchmarks.accounts import Legislator
from tests.benchmarks.resolver_inputs import ResolverInput
from training.logistic import Examples

LABELS = Path(__file__).with_name("entity_labels")
Labels = dict[tuple[str, frozenset[str]], bool]  # by question, and the keys that it is about

_SAMPLES = {1: 1.0, 8: 0.4, 64: 0.4}  # every nth post, so that small corpora are learnt too; and its weight
_NAMESAKES = 0.1  # the weight of a planted namesake, beside the true pair that it is made from
_KNOWN = 3  # witnesses, below which contexts say too little to plant one
_CONTEXT = ("like_", "lift_", "unlike", "together", "rival_likeness", "writes_the_name")
_HIDDEN = 20  # mentions of each candidate


def read_labels(corpus: str) -> Labels:
    labels = {}
    for line in (LABELS / f"{corpus}.tsv").read_text().splitlines():
        question, verdict, *keys = line.split("\t")
        if verdict != "?":
            labels[question, frozenset(keys)] = verdict != "no"
        if verdict in ("person", "organisation"):
            labels["person", frozenset(keys)] = verdict == "person"
    return labels


def label_by_roster(members: list[Legislator]) -> Labels:
    """A member's account is the member's, and no other member's."""
    owners = {
        account: name_key(member.name, Role.PERSON) for member in members for account in member.accounts
    }
    return {
        ("account", frozenset((account, name))): name == owner
        for account, owner in owners.items()
        for name in set(owners.values())
    }


def collect_examples(corpus: ResolverInput, labels: Labels, model: Model) -> dict[str, list[Examples]]:
    """Resolves a corpus, samples of it, and the corpus without its profiles. Returns examples by question."""
    versions = [(corpus.sample(step), weight) for step, weight in _SAMPLES.items()]
    if len(corpus.profiles) > 1:
        versions.append((corpus._replace(profiles=[]), 0.5))
    examples = defaultdict(list)
    for version, weight in versions:
        resolution = version.resolve(model=model)
        for decisions in (*resolution.linker.screening.decisions, *resolution.merges.decisions):
            labelled = _label(decisions, resolution, labels, weight)
            examples[decisions.question].append(labelled)
            if "unlike" in decisions.features:
                examples[decisions.question].append(_plant_namesakes(labelled, decisions))
        if version is versions[0][0] and any(question == "name" for question, _ in labels):
            examples["mention"].extend(_hide_full_names(resolution))
    return examples


def _label(decisions: Decisions, resolution: Resolution, labels: Labels, weight: float) -> Examples:
    keys, pairs = resolution.linker.dictionary.keys, zip(decisions.sources, decisions.targets, strict=True)
    found = [labels.get((decisions.question, frozenset((keys[a], keys[b])))) for a, b in pairs]
    rows = np.flatnonzero([label is not None for label in found])
    features = {name: column[rows] for name, column in decisions.features.items()}
    return Examples(features, np.array([found[row] for row in rows], np.bool_), np.full(len(rows), weight))


def _plant_namesakes(labelled: Examples, decisions: Decisions) -> Examples:
    """Makes namesakes, which corpora have few of: true pairs' spellings in unlike pairs' contexts."""
    features = decisions.features
    rows = np.flatnonzero(labelled.labels & (labelled.features["witnesses"] >= np.log1p(_KNOWN)))
    known = np.flatnonzero(features["witnesses"] >= np.log1p(_KNOWN))
    donors = known[np.argsort(features["like_words"][known] + features["like_companions"][known])][
        : len(known) // 4
    ]
    rows = rows[: len(rows) * bool(len(donors))]
    donors = np.random.default_rng(0).choice(donors, len(rows))
    planted = {
        name: features[name][donors] if name.startswith(_CONTEXT) else column[rows]
        for name, column in labelled.features.items()
    }
    planted["unlike"] *= planted["witnesses"] / features["witnesses"][donors]
    weights = labelled.weights[rows] * _NAMESAKES
    if "distinctive" in planted:  # few people share a full name that isn't commonplace
        planted["unlike_but_distinctive"] = planted["unlike"] * planted["distinctive"]
        weights = np.where(planted["distinctive"], weights / 5, weights)
    return Examples(planted, np.zeros(len(rows), np.bool_), weights)


def _hide_full_names(resolution: Resolution) -> Iterator[Examples]:
    """Asks whom a short form means in posts that name a candidate in full, as often as each is meant."""
    background, chooser = resolution.merges.evidence.background, resolution.linker.disambiguator
    mentions, candidates = background.mentions, resolution.merges.candidates
    said = np.flatnonzero((mentions.roles != Role.AUTHOR) & (chooser.plain[mentions.keys] >= 0))
    said = said[
        top_of_groups(chooser.plain[mentions.keys[said]], np.random.default_rng(0).random(len(said)), _HIDDEN)
    ]
    named = chooser.plain[mentions.keys[said]]
    likely = candidates.likely
    rows = [
        (at, short, prior / len(places))
        for short, root, prior in zip(likely.owners, likely.ids, candidates.priors, strict=True)
        for places in [said[named.searchsorted(root) : named.searchsorted(root, "right")]]
        for at in places
    ]
    if not rows:
        return
    at, shorts, shares = (np.array(column) for column in zip(*rows, strict=True))
    own = background.witnesses.weights[mentions.posts[at]]
    scored = chooser.weigh(mentions, background.times, at, shorts.astype(np.int32), own)
    shares *= np.bincount(mentions.keys, minlength=likely.height)[shorts].clip(max=_HIDDEN)
    hidden = chooser.plain[mentions.keys[at]][scored.sources]
    yield Examples(scored.features, scored.targets == hidden, shares[scored.sources])
