"""Trains the recogniser and writes its model file.

python -m training.train [--data ../shared/data] [--english en_core_web_lg] [--spanish es_core_news_md]
"""

import argparse
import json
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from storyline.resources.recognisers import SHIPPED, write_recogniser
from training import corpora, teacher
from training.batches import Lessons
from training.corpora import Example
from training.tagger import Tagger
from training.vocabulary import Vocabulary, build_vocabulary

SEED = 0
CAUTION = 0.25  # F1 on the development splits is flat from -0.5 to 0.5, and precision matters more
_BATCH = 64
_SILVER = 20_000  # texts an epoch
_TAUGHT = {"crisislex": 3_000, "ira": 45_000}  # at most this many texts for the teacher


def main() -> None:
    parser = argparse.ArgumentParser(description="Trains the recogniser.")
    parser.add_argument("--data", type=Path, default=Path("../shared/data"), help="the public corpora")
    parser.add_argument("--english", default="en_core_web_lg", help="name or folder of that spaCy pipeline")
    parser.add_argument("--spanish", default="es_core_news_md", help="likewise")
    parser.add_argument("--work", type=Path, default=Path("build/training"), help="keeps the slow steps")
    parser.add_argument("--out", type=Path, default=SHIPPED)
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    torch.set_num_threads(1)

    labelled = corpora.labelled(options.data, "train")
    gold = [example for corpus in labelled.values() for example in corpus]
    vectors = options.english, options.spanish
    vocabulary = _vocabulary(options.work / "vocabulary.npz", options.data, vectors, gold)
    silver = teacher.harmonise(_taught(options.work / "taught.jsonl", options.data), gold)
    print(f"{len(gold):,} texts labelled by people, {len(silver):,} by the teacher")
    tagger = train(gold + labelled["Spanish"], silver, vocabulary)  # the teacher knows no Spanish
    for caution in sorted({CAUTION - 0.5, CAUTION, CAUTION + 0.5}):
        recogniser = tagger.export(caution=caution)
        for name, examples in corpora.labelled(options.data, "dev").items():
            found = recogniser.spans([example.text for example in examples]).tolist()
            figures = "P {:.1f}  R {:.1f}  F1 {:.1f}".format(*corpora.score(examples, found))
            print(f"caution {caution:+}, {name} dev: {figures}")
    write_recogniser(tagger.export(caution=CAUTION), options.out)


def train(gold: list[Example], silver: list[Example], vocabulary: Vocabulary) -> Tagger:
    """Trains the network, each epoch on every text that people labelled and a sample of the teacher's."""
    torch.manual_seed(SEED)
    random = np.random.default_rng(SEED)
    lessons = Lessons([*gold, *silver], vocabulary.hashes)

    def epoch() -> NDArray[np.int64]:
        sample = len(gold) + random.permutation(len(silver))[:_SILVER]
        return random.permutation(np.concatenate([np.arange(len(gold)), sample]))

    tagger = Tagger(vocabulary)
    _fit(tagger, lessons, epoch, random, epochs=20, rate=4e-3)
    tagger.quantise()
    _fit(tagger, lessons, epoch, random, epochs=1, rate=4e-4)
    return tagger


def _fit(
    tagger: Tagger,
    lessons: Lessons,
    epoch: Callable[[], NDArray[np.int64]],
    random: np.random.Generator,
    *,
    epochs: int,
    rate: float,
) -> None:
    order = np.concatenate([epoch() for _ in range(epochs)])
    steps = len(order) // _BATCH
    others = [weights for weights in tagger.parameters() if weights is not tagger.embeddings]
    groups = [{"params": [tagger.embeddings], "weight_decay": 0.4}, {"params": others, "weight_decay": 0.06}]
    optimiser = torch.optim.AdamW(groups, rate, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, rate, total_steps=steps, pct_start=0.1, anneal_strategy="linear", cycle_momentum=False
    )
    tagger.train()
    for chosen in np.array_split(order, steps):
        rows, kept, words, columns, tags = lessons.batch(chosen, random)
        loss = torch.nn.functional.cross_entropy(tagger(rows, kept, words, columns), tags)
        optimiser.zero_grad()
        torch.autograd.backward(loss)
        optimiser.step()
        schedule.step()


def _vocabulary(path: Path, data: Path, vectors: tuple[str, str], gold: list[Example]) -> Vocabulary:
    if not path.exists():
        tweets = [text for name in ("ira", "crisislex", "spanish") for text in corpora.unlabelled(data, name)]
        vocabulary = build_vocabulary([example.text for example in gold], tweets, *vectors)
        np.savez(path, hashes=vocabulary.hashes, facts=vocabulary.facts)
    with np.load(path) as arrays:
        return Vocabulary(arrays["hashes"], arrays["facts"])


def _taught(path: Path, data: Path) -> list[Example]:
    if not path.exists():
        texts = [
            text
            for name, count in _TAUGHT.items()
            for text in teacher.choose(corpora.unlabelled(data, name), count, SEED)
        ]
        path.write_text("".join(json.dumps(labelled) + "\n" for labelled in teacher.label(texts)))
    rows = map(json.loads, path.read_text().splitlines())
    return [Example(text, tuple(map(tuple, spans))) for text, spans in rows]


if __name__ == "__main__":
    main()
