"""Fits the weights of the link model to hidden links, and writes them into the package.

    python -m training.link_model build/corpora/{ira,politicians2021,stocks}

Each argument is a data folder that `storyline run` has filled. `make bench NAME=links ARGS=--refit` fills
them and does the same. The links that `is_set_aside` are never used.
"""

import argparse
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from storyline.arrays.types import Floats, Mask
from storyline.snapshot.links import weights as shipped
from storyline.snapshot.links.profiles import Profiler
from storyline.snapshot.links.signals import FLOORS, measure_signals
from storyline.snapshot.post_index import build_post_index
from storyline.snapshot.reader import ViewReader
from storyline.store.data_dir import DataDir
from storyline.store.snapshots import open_snapshot
from training.hidden_links import Pair, Spellings, find_stated_links, hide_links, is_set_aside

LINKS, MOST_DRAWS = 600, 6  # a corpus is drawn from until it has given this many links
_PENALTY = 1e-2
_STEPS = 12


class Examples(NamedTuple):
    """The signals of one corpus's hidden links and strangers."""

    signals: Floats
    linked: Mask


def measure_pairs(profiler: Profiler, pairs: list[Pair]) -> Floats:
    """Returns the signals of each pair of entities."""
    ends, rows = np.unique(np.array(pairs, np.int64).ravel(), return_inverse=True)
    profiles = profiler.profile([profiler.subject(end) for end in ends.tolist()])
    return measure_signals(profiler.index.pairs, profiles, rows[::2].copy(), profiles, rows[1::2].copy())


def draw_examples(reader: ViewReader) -> Examples:
    """Hides links of a corpus, in several draws if it has few, and measures what is left of each."""
    stated = [link for link in find_stated_links(reader) if not is_set_aside(reader, link)]
    whole, spellings = reader.view.links.profiler, Spellings(reader)
    signals, linked = [np.empty((0, len(FLOORS)))], []
    for seed in range(MOST_DRAWS):
        if (
            sum(linked) < LINKS
            and (hidden := hide_links(reader, spellings, stated, most=LINKS, seed=seed)).links
        ):
            table = whole.table.take(hidden.kept)
            profiler = Profiler(table, build_post_index(table), whole.name_words, whole.vectors)
            signals.append(measure_pairs(profiler, hidden.links + hidden.strangers))
            linked += [True] * len(hidden.links) + [False] * len(hidden.strangers)
    return Examples(np.concatenate(signals), np.array(linked, np.bool_))


def fit_weights(corpora: Iterable[Examples]) -> dict[str, float]:
    """Fits a logistic regression with an intercept for each corpus. Each counts by the root of its size."""
    used = [each for each in corpora if each.linked.any() and not each.linked.all()]
    signals = np.concatenate([each.signals - each.signals[~each.linked].mean(axis=0) for each in used])
    linked = np.concatenate([each.linked for each in used])
    sizes = np.array([len(each.linked) for each in used])
    scales, counts = signals.std(axis=0) + 1e-9, np.repeat(sizes**-0.5 / np.sqrt(sizes).sum(), sizes)
    design = np.column_stack([signals / scales, np.repeat(np.eye(len(used)), sizes, axis=0)])
    penalties, fitted = (
        np.r_[np.full(len(scales), _PENALTY), np.full(len(used), 1e-9)],
        np.zeros(design.shape[1]),
    )
    for _ in range(_STEPS):  # Newton's method
        odds = expit(design @ fitted)
        slope = design.T @ (counts * (odds - linked)) + penalties * fitted
        fitted -= np.linalg.solve(
            (design.T * counts * odds * (1 - odds)) @ design + np.diag(penalties), slope
        )
    return dict(zip(FLOORS, (fitted[: len(scales)] / scales).round(3).tolist(), strict=True))


def write_weights(weights: dict[str, float]) -> None:
    """Rewrites the package's module of weights."""
    lines = "".join(f'    "{name}": {weight},\n' for name, weight in weights.items())
    title = '"""The weight of each signal of the link model. training/link_model.py writes this file."""'
    Path(shipped.__file__).write_text(f"{title}\n\nWEIGHTS = {{\n{lines}}}\n", encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    examples = []
    for folder in map(DataDir, parser.parse_args().folders):
        if not (built := folder.newest()):
            parser.error(f"{folder.path} has no snapshot")
        examples.append(draw_examples(open_snapshot(folder, built, view_memory_mb=1024).whole))
    write_weights(fit_weights(examples))


if __name__ == "__main__":
    main()
