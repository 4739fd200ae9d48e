"""Senses of CoarseWSD-20's twenty words, found by the steps that a build runs, beside the baselines."""

import gzip
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import v_measure_score
from sklearn.metrics.cluster import contingency_matrix

from storyline.corpus.enrichers.senses.apply import with_senses
from storyline.corpus.enrichers.senses.fit import apply_labels, find_senses
from storyline.counts.marks import hash_key
from storyline.entities.types import whole_id
from storyline.posts.records import Correction, Example
from tests.benchmarks.corpora import parser_for, print_table
from tests.memory import InMemoryPipeline

LABELS, DRAWS = 5, 5
KEPT_SHARE, ROUNDS, HELD_COLOURS = 0.5, 10, 4  # of the thesis's diffusion


class Word(NamedTuple):
    name: str
    ids: list
    texts: list
    gold: np.ndarray
    train: np.ndarray  # whether each sentence is of the training split


def read_word(folder, splits):
    rows = []
    for split in splits:
        (path,) = folder.glob(f"{split}.data.txt*")
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
            senses = (folder / f"{split}.gold.txt").read_text().split()
            for n, (line, sense) in enumerate(zip(lines, senses, strict=True)):
                rows.append((f"{folder.name}-{split}-{n}", line.split("\t")[1], int(sense), split == "train"))
    ids, texts, gold, train = zip(*rows, strict=True)
    return Word(folder.name, list(ids), list(texts), np.array(gold), np.array(train))


def b_cubed(gold, found):
    """The thesis's form: the mean over sentences of each one's F."""
    both = contingency_matrix(gold, found)
    return (2 * both**2 / (both.sum(axis=0) + both.sum(axis=1)[:, None])).sum() / len(gold)


def labelled(word, draw):
    """Five sentences of the training split for each sense."""
    random = np.random.default_rng(draw)
    pools = (np.flatnonzero(word.train & (word.gold == sense)) for sense in np.unique(word.gold))
    return np.concatenate([random.permutation(pool)[:LABELS] for pool in pools])


class Product:
    """Each sentence is a post that names its word."""

    def __init__(self, words):
        posts = [
            {"id": key, "text": text, "names": [word.name]}
            for word in words
            for key, text in zip(word.ids, word.texts, strict=True)
        ]
        self.words, self.memory = words, InMemoryPipeline(posts)
        self.corpus = self.memory.corpus()
        self.senses = find_senses(self.corpus, [], self.memory.post, auto_split=True)

    def unaided(self):
        return self._found(self.senses)

    def accepting(self):
        """As if an analyst ran each command that `storyline senses` suggests."""
        return self._given(
            (name, [Example(f"s{n}", post) for n, hint in enumerate(hints) for post in hint.posts])
            for name, hints in self.senses.suggestions
        )

    def with_labels(self, draw):
        return self._given(
            (word.name, [Example(f"s{word.gold[n]}", word.ids[n]) for n in labelled(word, draw)])
            for word in self.words
        )

    def _given(self, examples):
        corrections = [Correction("split", (name,), 0, tuple(own)) for name, own in examples]
        return self._found(apply_labels(self.corpus, self.senses, corrections, self.memory.post))

    def _found(self, senses):
        entities, table, _ = with_senses(self.corpus, senses)
        names = [whole_id(entity.id) for entity in entities]
        pairs = zip(table.keys[table.members.owners].tolist(), table.members.ids.tolist(), strict=True)
        found = {(key, names[entity]): entity for key, entity in pairs}
        return [np.array([found[hash_key(key), word.name] for key in word.ids]) for word in self.words]


def tf_idf(words):
    ambiguous = [word.name for word in words]
    texts = [text for word in words for text in word.texts]
    stop_words = [*TfidfVectorizer(stop_words="english").get_stop_words(), *ambiguous]
    return TfidfVectorizer(stop_words=stop_words, min_df=2, sublinear_tf=True).fit_transform(texts)


def k_means(word, draw=None):
    """It is told how many senses there are. With labels, it starts from their centres."""
    vectors, senses = tf_idf([word]), np.unique(word.gold)
    if draw is None:
        return KMeans(len(senses), n_init=5, random_state=0).fit_predict(vectors)
    given = labelled(word, draw)
    centres = np.vstack([vectors[given[word.gold[given] == sense]].mean(axis=0).A for sense in senses])
    return KMeans(len(senses), init=centres, n_init=1).fit_predict(vectors)


def strongest(colours):
    """Each node's few strongest colours."""
    cells = colours.tocoo()
    order = np.lexsort((-cells.data, cells.row))
    kept = order[np.arange(len(order)) - cells.row[order].searchsorted(cells.row[order]) < HELD_COLOURS]
    return sparse.csr_array((cells.data[kept], (cells.row[kept], cells.col[kept])), colours.shape)


def thesis_diffusion(words, draw=None):
    """Each occurrence is a node, joined to the shared nodes of its context's words.

    The thesis only summarises the method, so this is a reconstruction. Each round a node keeps part of the
    colour that dominates around it, and spreads the rest. Every node starts with its own colour or, with
    labels, the labelled ones are the only sources.
    """
    said = sparse.csr_array(tf_idf(words))
    graph = sparse.block_array([[None, said], [said.T, None]], format="csr")
    flow, size = graph @ sparse.diags_array(1 / (graph.sum(axis=0) + 1e-9)), graph.shape[0]
    starts = np.cumsum([0, *(len(word.ids) for word in words)])
    colours = sources = sparse.eye_array(size, format="csr")
    if draw is not None:
        given = [
            (at + n, at + word.gold[n])
            for word, at in zip(words, starts, strict=False)
            for n in labelled(word, draw)
        ]
        colours = sources = sparse.csr_array(
            (np.ones(len(given)), tuple(zip(*given, strict=True))), graph.shape
        )
    for _ in range(ROUNDS):
        dominant = (np.arange(size), (graph @ colours).argmax(axis=1))
        kept = colours * sparse.csr_array((np.full(size, KEPT_SHARE), dominant), graph.shape)
        colours = kept + flow @ (colours - kept)
        colours = strongest(colours) if draw is None else colours + sources
    around = graph @ colours
    return [
        around[start:stop].argmax(axis=1) if draw is None else around[start:stop, start:stop].argmax(axis=1)
        for start, stop in pairwise(starts)
    ]


def score(words, found, developing):
    """The mean over words, on the test split."""
    scores = []
    for word, own in zip(words, found, strict=True):
        gold, own = word.gold[word.train == developing], own[word.train == developing]
        scores.append((b_cubed(gold, own), v_measure_score(gold, own)))
    return np.mean(scores, axis=0)


def report(words, developing):
    def row(label, unaided, with_labels=None, draws=DRAWS):
        scores = [*score(words, unaided, developing)]
        if with_labels:
            scores += [
                *np.mean([score(words, with_labels(draw), developing) for draw in range(draws)], axis=0)
            ]
        return label, *(f"{each:.3f}" for each in scores), *[""] * (4 - len(scores))

    multiple, singles = Product(words), [Product([word]) for word in words]
    rows = [
        row("One cluster", [word.gold * 0 for word in words]),
        row(
            "k-means on TF-IDF, told the number of senses",
            list(map(k_means, words)),
            lambda draw: [k_means(word, draw) for word in words],
        ),
        row(
            "The thesis's diffusion alone",
            thesis_diffusion(words),
            lambda draw: thesis_diffusion(words, draw),
        ),
        row(
            "Storyline, single: a graph for each word",
            [single.unaided()[0] for single in singles],
            lambda draw: [single.with_labels(draw)[0] for single in singles],
        ),
        row("**Storyline**, multiple: one graph", multiple.unaided(), multiple.with_labels),
        row("The same, with every suggestion accepted", multiple.accepting()),
    ]
    print_table(("Method", "No labels: B-cubed F", "V-measure", "Five labels: B-cubed F", "V-measure"), rows)
    print("Split unaided:", ", ".join(split.entity for split in multiple.senses.splits))


def read_words(data, splits):
    folders = sorted((data / "senses" / "coarsewsd20").glob("*/"))
    return [read_word(folder, splits) for folder in folders]


if __name__ == "__main__":
    parser = parser_for(__doc__)
    parser.add_argument("--develop", action="store_true", help="read and score only the training split")
    options = parser.parse_args()
    report(read_words(options.data, ["train"] if options.develop else ["train", "test"]), options.develop)
