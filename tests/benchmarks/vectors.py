"""Word vectors of 100 dimensions from 300,000 distinct English tweets of tweets/ira, beside gensim's.

Every model gets the same tokens and two threads, and is scored on the same words: those used five times.
Word similarity is Spearman's ρ over the pairs of such words. A sentence is the mean of its words' vectors,
classified by logistic regression; a task without a test set is split 70:30 by a seed.
"""

import csv
import gzip
import time
from functools import partial

import numpy as np
from gensim.models import FastText, Word2Vec
from scipy import sparse
from scipy.stats import spearmanr
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, normalize

from storyline.arrays.ragged import Ragged
from storyline.topics.embeddings import LEAST_USES, SIZE, frequent_ids, ppmi_vectors
from storyline.topics.thesis.random_indexing import number_words
from storyline.topics.thesis.relegraph import relegraph_vectors
from storyline.topics.tokeniser import hash_words, spell_words
from tests.benchmarks.corpora import files_of, parser_for, print_table

TWEETS = 300_000
TESTED = {"WS-353": "WS-353-ALL", "MEN": "MEN-TR-3k"}
TUNED_ON = ["MTurk-287", "MTurk-771", "RW-STANFORD", "SIMLEX-999", "SimVerb-3500", "YP-130"]
TASKS = {
    "MR": ["rt-polarity.all.gz"],
    "CR": ["custrev.all.gz"],
    "SUBJ": ["subj.all.gz"],
    "MPQA": ["mpqa.all"],
    "TREC": ["TREC.train.all", "TREC.test.all"],
    "SST-2": ["stsa.binary.train.gz", "stsa.binary.test"],
}
PEERS = {"Word2Vec": Word2Vec, "FastText": FastText, "Word2Vec, skip-gram": partial(Word2Vec, sg=1)}


class Corpus:
    def __init__(self, data):
        texts = {}
        for path in files_of(data, "ira"):
            with gzip.open(path, "rt", encoding="utf-8") as file:
                texts |= {row["content"]: 0 for row in csv.DictReader(file) if row["language"] == "English"}
        texts = list(texts)
        texts = [texts[each] for each in np.random.default_rng(0).permutation(len(texts))[:TWEETS]]
        self.posts, self.hashes = number_words(*hash_words(texts))
        self.known = frequent_ids(self.posts)
        spellings = {}
        for post in np.unique(self.posts.owners[np.unique(self.posts.ids, return_index=True)[1]]):
            spellings |= spell_words(texts[post])
        self.spellings = np.array([spellings[word].casefold() for word in self.hashes.tolist()], object)

    def sentences(self):
        return [each.tolist() for each in np.split(self.spellings[self.posts.ids], self.posts.starts[1:-1])]

    def means(self, texts):
        """The matrix that averages the vectors of each text's known words."""
        starts, hashes = hash_words(texts)
        known = self.hashes[self.known]
        ids = known.searchsorted(hashes) % len(known)
        rows = Ragged(starts, ids).keep(known[ids] == hashes)
        counts = sparse.csr_array((np.ones(len(rows.ids)), rows.ids, rows.starts), (len(texts), len(known)))
        return normalize(counts, "l1")


def pairs_of(data, corpus, name):
    """Both words' rows among the known, and the people's scores."""
    rows = {word: row for row, word in enumerate(corpus.spellings[corpus.known])}
    lines = (data / f"vectors/word_similarity/EN-{name}.txt").read_text().casefold().splitlines()
    known = [
        (rows[a], rows[b], float(score)) for a, b, score in map(str.split, lines) if a in rows and b in rows
    ]
    return [np.array(column) for column in zip(*known, strict=True)]


def agreement(vectors, left, right, scores):
    return spearmanr((normalize(vectors[left]) * normalize(vectors[right])).sum(axis=1), scores).statistic


def task_of(data, corpus, files):
    """The means and labels to train on, and those to test on."""
    parts = []
    for name in files:
        with (gzip.open if name.endswith(".gz") else open)(data / "vectors/sentences" / name, "rb") as file:
            parts.append([line.decode("latin-1") for line in file])
    parts = parts if len(parts) == 2 else train_test_split(parts[0], test_size=0.3, random_state=0)
    return [
        (corpus.means([line[2:] for line in part]), np.array([line[0] for line in part])) for part in parts
    ]


def accuracy(vectors, train, test):
    model = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))
    return 100 * model.fit(train[0] @ vectors, train[1]).score(test[0] @ vectors, test[1])


def peer_vectors(peer, corpus, sentences):
    model = peer(sentences, vector_size=SIZE, min_count=LEAST_USES, workers=2)
    return model.wv[corpus.spellings[corpus.known].tolist()]


def own_vectors(model, starts, words):
    """From the tokens on, as the peers are timed: finding the vocabulary is included."""
    posts, hashes = number_words(starts, words)
    known = frequent_ids(posts)
    return (
        ppmi_vectors(posts, known, seed=0)
        if model == "ppmi"
        else relegraph_vectors(posts, hashes, known, seed=0)
    )


def timed(train):
    clock, cpu = time.perf_counter(), time.process_time()
    return train(), time.perf_counter() - clock, time.process_time() - cpu


def main():
    data = parser_for(__doc__).parse_args().data
    corpus = Corpus(data)
    sentences, tokens = corpus.sentences(), (corpus.posts.starts, corpus.hashes[corpus.posts.ids])
    models = {}
    for name, model in (("Storyline", "ppmi"), ("ReLeGraph", "relegraph")):
        own_vectors(model, *hash_words(["compile it all first"] * LEAST_USES))
        models[name] = timed(partial(own_vectors, model, *tokens))
    models |= {name: timed(partial(peer_vectors, peer, corpus, sentences)) for name, peer in PEERS.items()}
    models["Random"] = timed(lambda: np.random.default_rng(0).standard_normal((len(corpus.known), SIZE)))
    tested = {title: pairs_of(data, corpus, name) for title, name in TESTED.items()}
    tuning = [pairs_of(data, corpus, name) for name in TUNED_ON]
    print(f"{len(corpus.posts.ids):,} tokens, {len(corpus.known):,} words with a vector.\n")
    titles = [f"{title} ({len(each[0]):,} pairs)" for title, each in tested.items()]
    print_table(
        ["Model", "Seconds", "CPU-seconds", *titles, "Tuning sets"],
        [
            [name, f"{seconds:.1f}", f"{cpu:.1f}"]
            + [f"{agreement(vectors, *each):.2f}" for each in tested.values()]
            + [f"{np.mean([agreement(vectors, *each) for each in tuning]):.2f}"]
            for name, (vectors, seconds, cpu) in models.items()
        ],
    )
    tasks = [task_of(data, corpus, files) for files in TASKS.values()]
    scores = {name: [accuracy(vectors, *task) for task in tasks] for name, (vectors, _, _) in models.items()}
    print_table(
        ["Accuracy, %", *TASKS, "Mean"],
        [[name, *(f"{each:.1f}" for each in (*row, np.mean(row)))] for name, row in scores.items()],
    )


if __name__ == "__main__":
    main()
