"""Our topic models and their peers. Each gives a topic for every post, and the CPU time that it took.

No time includes splitting text into words. The peers get the same words, less English stop words.
"""

import time
from collections import Counter
from itertools import pairwise

import bitermplus
import numpy as np
import tomotopy
from river.cluster import TextClust
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer

from storyline.topics.model import stream_topics
from storyline.topics.thesis.degpar import degpar
from storyline.topics.thesis.gdtm import gdtm
from storyline.topics.tokeniser import hash_words, lone_letters

LDA_SWEEPS, BTM_SWEEPS = 200, 50


def timed(work, *arguments, **options):
    start = time.process_time()
    return work(*arguments, **options), time.process_time() - start


def documents(starts, words):
    stop = np.isin(words, hash_words(sorted(ENGLISH_STOP_WORDS))[1]) | lone_letters(words)
    return [[str(word) for word in words[a:b][~stop[a:b]].tolist()] for a, b in pairwise(starts)]


def text_clust(starts, words, _):
    """With the settings of river's own example. Only learning is timed, and asking takes as long again."""
    model = TextClust(real_time_fading=False, fading_factor=0.001, tgap=100, auto_r=True, radius=0.9)
    topics, seconds = [], 0.0
    for bag in map(Counter, documents(starts, words)):
        seconds += timed(model.learn_one, bag)[1]
        topics.append(model.predict_one(bag))
    return np.array(topics), seconds


def lda(starts, words, k):
    def fit(posts):
        model = tomotopy.LDAModel(k=k, alpha=0.1, eta=0.01, seed=0)
        for post in filter(None, posts):
            model.add_doc(post)
        model.train(LDA_SWEEPS, workers=1)
        topics = (each.get_topic_dist().argmax() for each in model.docs)
        return np.array([next(topics) if post else -1 for post in posts])

    return timed(fit, documents(starts, words))


def btm(starts, words, k):
    def fit(posts):
        counter = CountVectorizer(analyzer=list)
        counts, numbers = counter.fit_transform(posts), counter.vocabulary_
        posts = [np.array([numbers[word] for word in post], np.int32) for post in posts]
        model = bitermplus.BTM(counts, counter.get_feature_names_out(), T=k, alpha=50 / k, beta=0.01, seed=0)
        model.fit(bitermplus.get_biterms(posts), iterations=BTM_SWEEPS, verbose=False)
        return model.transform(posts, verbose=False).argmax(axis=1)

    return timed(fit, documents(starts, words))


MODELS = {
    "default": lambda starts, words, _: timed(stream_topics, starts, words),
    "GDTM": lambda starts, words, _: timed(gdtm, starts, words, seed=0),
    "TextClust": text_clust,
    "DeGPar": lambda starts, words, k: timed(degpar, starts, words, k=k, seed=0),
    "LDA": lda,
    "BTM": btm,
}
BATCH_MODELS = ("DeGPar", "LDA", "BTM")  # they are told the number of topics, and order means nothing to them
