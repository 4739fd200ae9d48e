"""Topic models side by side on labelled streams, and the default's cost over all of tweets/ira.

Unassigned posts are scored as one more cluster. The default was tuned on the labels of a third of each
stream's true topics; "NMI, untuned" is over the posts of the other two thirds.
"""

import bcubed
import numpy as np
from gensim.corpora import Dictionary
from gensim.models import CoherenceModel
from sklearn import metrics

from storyline.arrays.ragged import Ragged
from storyline.arrays.serialisation import pack
from storyline.topics.model import TopicModel, stream_topics
from storyline.topics.summaries import summarise
from storyline.topics.thesis.random_indexing import number_words
from storyline.topics.tokeniser import hash_words
from tests.benchmarks.corpora import parser_for, print_table, snapshot_of
from tests.benchmarks.labelled import SETS, labelled
from tests.benchmarks.topic_models import BATCH_MODELS, MODELS, timed

HEADER = ["NMI", "NMI, untuned", "V", "ARI", "B³", "Coherence", "Clusters", "Unassigned", "Posts/s"]
CALL, PARTS = 2000, 8


def b_cubed(truth, found):
    cells = metrics.cluster.contingency_matrix(truth, found)
    return bcubed.fscore(*((cells**2 / cells.sum(axis, keepdims=True)).sum() / len(truth) for axis in (0, 1)))


def check_b_cubed(truth, found):
    """The library compares every pair of posts, so it only checks the sums above on a sample."""
    labels = [{post: {label} for post, label in enumerate(each)} for each in (found, truth)]
    assert np.isclose(b_cubed(truth, found), bcubed.fscore(bcubed.precision(*labels), bcubed.recall(*labels)))


def nmi(truth, found):
    return metrics.normalized_mutual_info_score(truth, found, average_method="geometric")


def coherence(starts, words, found):
    """UMass, of each topic's top words, weighted by its posts."""
    rows, hashes = number_words(starts, words)
    summaries = summarise(rows, found, hashes)
    worded = np.flatnonzero(summaries.words.lengths > 1)
    names = Dictionary()
    names.token2id = {str(word): word for word in range(len(hashes))}
    model = CoherenceModel(
        topics=[summaries.words.row(topic).tolist() for topic in worded],
        corpus=[[(word, 1) for word in rows.row(post).tolist()] for post in range(rows.height)],
        dictionary=names,
        coherence="u_mass",
    )
    return np.average(model.get_coherence_per_topic(), weights=summaries.posts.lengths[worded])


def scores(stream, model):
    (starts, words), truth, untuned = hash_words(stream.texts), stream.truth, ~stream.for_tuning
    MODELS[model](starts[:301], words[: starts[300]], 5)  # compiles
    found, seconds = MODELS[model](starts, words, len(set(truth)))
    check_b_cubed(truth[::100], found[::100])
    others = (metrics.v_measure_score, metrics.adjusted_rand_score, b_cubed)
    agreements = [nmi(truth, found), nmi(truth[untuned], found[untuned]), *(f(truth, found) for f in others)]
    return [
        *(f"{each:.3f}" for each in agreements),
        f"{coherence(starts, words, found):.2f}",
        f"{len(set(found)):,}",
        f"{(found < 0).mean():.0%}",
        f"{len(truth) / seconds:,.0f}",
    ]


def print_cost(table):
    """The stored posts in order of time, in calls of the size of the log's batches."""
    posts, model, rows, topics = table.words.height, TopicModel(), [], []
    stream_topics(*hash_words(["This compiles the kernels."]))
    for part in np.array_split(np.arange(posts), PARTS):
        seconds = 0.0
        for call in np.split(part, range(CALL, len(part), CALL)):
            starts, ids = table.words.take(call)
            (model, final), spent = timed(model.with_posts, starts, table.word_hashes[ids], call)
            seconds += spent
            topics.append(final.topics)
        size = f"{len(pack(model)) / 1e6:.2f} MB"
        rows.append([f"{part[-1] + 1:,}", f"{len(part) / seconds:,.0f}", len(model.memory.ids), size])
    print_table(["Posts so far", "Posts/s", "Topics remembered", "State"], rows)
    found = np.concatenate([*topics, model.provisional().topics])
    summarise(Ragged(table.words.starts[:2], table.words.ids), found[:1], table.word_hashes)  # compiles
    summaries, seconds = timed(summarise, table.words, found, table.word_hashes)
    largest, unassigned = summaries.posts.lengths.max() / posts, (found < 0).mean()
    print_table(
        ["Topics", "Largest", "Unassigned", "Top words of all"],
        [[f"{len(summaries.ids):,}", f"{largest:.1%}", f"{unassigned:.0%}", f"{seconds:.2f} s"]],
    )


def main():
    parser = parser_for(__doc__, corpora=["ira"])
    parser.add_argument("--models", nargs="*", choices=MODELS, default=list(MODELS))
    parser.add_argument("--sets", nargs="*", choices=SETS, default=SETS)
    given = parser.parse_args()
    for corpus in given.corpora if "default" in given.models else ():
        print_cost(snapshot_of(given.data, corpus).table)
    for name in given.sets:
        stream = labelled(given.data, name)
        models = [model for model in given.models if not ("-" in name and model in BATCH_MODELS)]
        title = f"{name}: {len(stream.truth):,} posts, {len(set(stream.truth))} topics"
        print_table([title, *HEADER], [[model, *scores(stream, model)] for model in models])


if __name__ == "__main__":
    main()
