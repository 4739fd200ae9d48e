"""Fits the resolver's weights, and writes them to storyline/entities/weights.py.

python -m training.entities [../shared/data] [--rounds 3]

Each question's candidates depend on the merges before it, so fitting goes in rounds, from no weights at all.
It also fits one model without each corpus, for tests.benchmarks.entities, and prints how those do.
"""

import argparse
import json
from collections import defaultdict
from pathlib import Path

import numpy as np
from scipy.special import expit

from storyline.entities import weights
from storyline.entities.classifier import Model, log_odds
from storyline.entities.matching.stakes import MERGE
from tests.benchmarks.accounts import read_legislators
from tests.benchmarks.corpora import FILES, print_table
from tests.benchmarks.resolver_inputs import HELD_OUT, ingest_authors, load_input
from training.entity_examples import collect_examples, label_by_roster, read_labels
from training.logistic import Examples, fit_logistic

ExamplesByCorpus = dict[str, dict[str, list[Examples]]]

_IRA_SAMPLE = 6  # every sixth post
_HEADER = '"""The model\'s weights, by question and feature. `python -m training.entities` writes them."""'
_ALIKE = "like_companions lift_companions like_words lift_words like_authors lift_authors like_time lift_time"
# The features that can only count for a pair, and those that can only count against it.
_SIGNS = {
    "name": (
        "recall recall_of_one_word profile handle after_title possessive witnesses organisation_head",
        "ordinary bound loose_end never_recognised mostly_tagged after_storm after_locative "
        "thing_head thing_word seldom_whole never_whole",
    ),
    "person": ("lean common_first_name after_title", "organisation_head company_form"),
    "variant": (f"{_ALIKE} title slip_sounds_alike", "unlike clash slip_is_a_word slip_is_a_first_name"),
    "short_form": (
        f"{_ALIKE} share_of_candidates share_by_likeness title_fits",
        "unlike clash rival_likeness common_name another_has_the_handle title_differs",
    ),
    "ticker": (
        """is_the_symbol same_first_letter letters_shared letters_in_order many_letters_in_order initials
        share_of_name share_of_ticker share_of_spellers witnesses sole_ticker""",
        "person another_symbol ordinary",
    ),
    "account": (
        f"""{_ALIKE} trusted akin_to_trusted profile_has_name title_fits share_of_names share_of_accounts
        posts_written writes_the_name name_is_real""",
        """unlike contested commonplace never_mentioned profile_has_other_name title_differs
        word_left namesakes common_surname first_name_is_common better_fit_elsewhere another_is_trusted""",
    ),
    "mention": ("prior companions author date title", ""),
}


def fit_model(examples: ExamplesByCorpus, without: str | None = None) -> Model:
    """Fits each question on every corpus but one."""
    model = {}
    for question, (rising, falling) in _SIGNS.items():
        corpora = [each for name, each in examples.items() if name != without]
        parts = [part for each in corpora for part in each[question]]
        signs = dict.fromkeys(rising.split(), 1) | dict.fromkeys(falling.split(), -1)
        model[question] = (
            fit_logistic(Examples.concatenate(parts), signs, bias=question != "mention") if parts else {}
        )
    return model


def print_scores(examples: ExamplesByCorpus, models: dict[str, Model]) -> None:
    """Prints how each whole corpus's labels are predicted by the model that was fitted without it."""
    rows = []
    for question in [each for each in _SIGNS if each not in ("ticker", "mention")]:
        whole = {name: each[question][0] for name, each in examples.items()}
        chances = expit(
            np.concatenate([log_odds(models[name][question], each.features) for name, each in whole.items()])
        )
        labels = np.concatenate([each.labels for each in whole.values()])
        said = chances >= (0.5 if question in ("name", "person") else MERGE)
        error = np.abs(np.bincount((chances * 10).astype(int), chances - labels)).sum() / len(labels)
        figures = labels[said].mean(), said[labels].mean(), ((chances - labels) ** 2).mean(), error
        rows.append([question, len(labels), *(f"{figure:.3f}" for figure in figures)])
    print_table(["Question", "Labels", "Precision", "Recall", "Brier score", "Calibration error"], rows)


def load_corpora(data: Path) -> dict:
    """Loads each training corpus with its labels."""
    corpora = {
        name: (load_input(data, name, _IRA_SAMPLE if name == "ira" else 1), read_labels(name))
        for name in FILES
    }
    members, profiles = read_legislators(data)
    members = [member for member in members if not member.half(0)]  # the other half is for the benchmark
    accounts = {account for member in members for account in member.accounts}
    authors = ingest_authors(
        [each for each in profiles if f"@{each.handle}" in accounts], [each.name for each in members]
    )
    # Only stocks has many tickers, so those of the companies that it isn't scored on count as a corpus.
    tickers = (corpora["stocks"][0], read_labels("other_tickers"))
    return corpora | {"legislators": (authors, label_by_roster(members)), "other_tickers": tickers}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=Path("../shared/data"))
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    corpora = load_corpora(options.data)
    models: dict[str, Model] = {name: defaultdict(dict) for name in corpora}
    for _ in range(options.rounds):
        examples = {name: collect_examples(*corpus, models[name]) for name, corpus in corpora.items()}
        models = {name: fit_model(examples, without=name) for name in corpora}
    print_scores(examples, models)
    HELD_OUT.write_text(json.dumps(models))
    written = json.dumps(fit_model(examples), indent=4).replace("\n    }", ",\n    }").replace("\n}", ",\n}")
    Path(weights.__file__).write_text(f"{_HEADER}\n\nFITTED = {written}\n")


if __name__ == "__main__":
    main()
