"""Finds the names that have several bearers. This is slow, and runs now and then."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from storyline.arrays.ops import find_sorted
from storyline.arrays.types import NO_IDS, Ids, Longs
from storyline.corpus.build import Corpus
from storyline.corpus.enrichers.senses.apply import (
    Sense,
    Senses,
    Split,
    Suggestions,
    find_entity_number,
    score_senses,
)
from storyline.corpus.enrichers.senses.context_terms import MOST_TERMS, ContextTerms
from storyline.corpus.enrichers.senses.keywords import Read, distinctive_words
from storyline.corpus.table import Part, PostTable
from storyline.counts.marks import hash_key
from storyline.entities.senses.attribution import is_attribution
from storyline.entities.senses.classifier import SenseClassifier, fit_classifier
from storyline.entities.senses.clustering import (
    LEAST_POSTS,
    ContextSimilarities,
    cluster_by_examples,
    cluster_senses,
)
from storyline.entities.senses.contexts import Contexts, drop_copies
from storyline.entities.senses.embeddings import TermEmbeddings, fit_term_embeddings
from storyline.entities.senses.labels import Labels
from storyline.entities.types import Hint
from storyline.posts.names import fold_name
from storyline.posts.records import Correction, Example

SPLIT, SUGGEST = 0.0, -1.5  # the evidence that each needs
_LEARNT_TERMS = 2_500_000  # about how many uses of terms the embeddings are made from
_LEARNT_PAIRS = 60_000_000  # and how many pairs of them, which is the limit where posts are long
_SAMPLE = 500  # posts of a name
_LABELLED_SAMPLE = 1500
_CREDITS = 1 / 3  # of a sense's posts
_FIRST_POSTS = 25
_LABEL_WORDS = 2
_FORMER_TAGS = 12
_HINT_WORDS = _HINT_POSTS = 3


def find_senses(
    corpus: Corpus, corrections: Iterable[Correction], read: Read, *, auto_split: bool, seed: int = 0
) -> Senses:
    """Splits names by analysts' examples, and suggests other splits. `auto_split` makes the strong ones."""
    terms = ContextTerms.from_corpus(corpus)
    embeddings = _fit_embeddings(terms, seed)
    table, splits, suggestions = corpus.table, [], []
    named = table.members.keep(table.parts == Part.NAMED).transposed(table.entity_count)
    for entity in np.flatnonzero(named.lengths >= LEAST_POSTS).tolist():
        if corpus.entities[entity].kind != "account":
            name = _Name(terms, embeddings, read, entity)
            sample = name.sample(named.row(entity), _SAMPLE)
            senses, evidence = cluster_senses(sample.similarities, bar=SPLIT, seed=seed)
            if auto_split and evidence >= SPLIT and not name.is_credit(sample, senses):
                splits.append(name.split(sample, senses))
            elif evidence >= SUGGEST:
                suggestions.append((corpus.entities[entity].id, name.hints(sample, senses)))
    worded = tuple(each for each in suggestions if all(hint.words for hint in each[1]))
    return apply_labels(corpus, Senses(embeddings, tuple(splits), worded), corrections, read)


def split_by_examples(
    corpus: Corpus, suggestions: Suggestions, corrections: Sequence[Correction], read: Read
) -> Senses:
    """Makes the analysts' splits from this corpus alone, so that every node that has it makes the same."""
    labels = Labels(corrections)
    embeddings = (
        _fit_embeddings(ContextTerms.from_corpus(corpus), 0)
        if labels and _examples(corpus, labels)
        else TermEmbeddings()
    )
    return apply_labels(corpus, Senses(embeddings, (), suggestions), corrections, read)


def apply_labels(corpus: Corpus, senses: Senses, corrections: Iterable[Correction], read: Read) -> Senses:
    """Returns `senses` brought up to date with the analysts' example posts and merges."""
    labels = Labels(corrections)
    if not labels:
        return senses

    examples = _examples(corpus, labels)

    def unspoken(entity_id: str) -> bool:
        entity = find_entity_number(corpus.entities, entity_id)
        return entity is None or not (entity in examples or labels.examples(corpus.entities[entity]) == [])

    splits = [split for split in senses.splits if not split.examples and unspoken(split.entity)]
    terms = ContextTerms.from_corpus(corpus)
    splits += [
        _Name(terms, senses.embeddings, read, each).split_by(posts) for each, posts in examples.items()
    ]
    suggestions = tuple(each for each in senses.suggestions if unspoken(each[0]))
    return Senses(senses.embeddings, tuple(sorted(splits, key=lambda split: split.entity)), suggestions)


def _fit_embeddings(terms: ContextTerms, seed: int) -> TermEmbeddings:
    return fit_term_embeddings(terms.rows(_varied_posts(terms.corpus.table)), terms.hashes, seed=seed)


def _examples(corpus: Corpus, labels: Labels) -> dict[int, dict[Example, int]]:
    """Each entity's examples, with their posts. One whose post is missing or lacks the name doesn't count."""
    table = corpus.table
    posts = np.flatnonzero(np.isin(table.keys, np.array(list(map(hash_key, labels.posts)), np.uint64)))
    members = table.members.take(posts)
    named = posts[members.owners]  # several posts may have one id
    post_of = dict(
        zip(zip(table.keys[named].tolist(), members.ids.tolist(), strict=True), named.tolist(), strict=True)
    )
    examples: dict[int, dict[Example, int]] = {}
    for entity in np.unique(members.ids).tolist():
        for example in labels.examples(corpus.entities[entity]) or ():
            if (post := post_of.get((hash_key(example.post), entity))) is not None:
                examples.setdefault(entity, {})[example] = post
    return {entity: own for entity, own in examples.items() if corpus.entities[entity].kind != "account"}


class _Sample(NamedTuple):
    posts: Ids
    contexts: Contexts
    similarities: ContextSimilarities


class _Name(NamedTuple):
    """One entity, with what it takes to read its posts."""

    terms: ContextTerms
    embeddings: TermEmbeddings
    read: Read
    entity: int

    @property
    def table(self) -> PostTable:
        return self.terms.corpus.table

    def sample(self, posts: Ids, size: int, examples: Ids = NO_IDS) -> _Sample:
        """The examples, then posts by their keys' hashes, which few new posts disturb. No two are copies."""
        posts = np.append(examples, posts[np.argsort(self.table.keys[posts])[:size]])
        contexts = self.terms.contexts(self.entity, posts, self.embeddings)
        overlaps = contexts.overlaps()
        kept = drop_copies(self.terms.rows(posts), overlaps, len(examples))
        contexts = contexts.take(kept)
        colour_cosines = contexts.colours @ contexts.colours.T
        _, is_word = find_sorted(self.table.word_hashes, contexts.terms)
        company = contexts.said[:, np.flatnonzero(~is_word)].sign()
        similarities = ContextSimilarities(
            overlaps[kept][:, kept], colour_cosines, company, self.embeddings.chance
        )
        return _Sample(posts[kept], contexts, similarities)

    def is_credit(self, sample: _Sample, senses: Longs) -> bool:
        """Whether some sense is largely the name as the source of a quote or a headline."""
        texts = (self.read(slot).post.text for slot in self.table.slots[sample.posts].tolist())
        credits = np.bincount(senses, is_attribution(self.terms.corpus.entities[self.entity], texts))
        return bool((credits > _CREDITS * np.bincount(senses)).any())

    def hints(self, sample: _Sample, senses: Longs) -> tuple[Hint, ...]:
        """The examples that it offers are the most typical posts of each sense."""
        words = distinctive_words(self.table, self.read, sample.posts, sample.contexts, senses, _HINT_WORDS)
        sizes = np.bincount(senses)
        like = (sample.similarities.colour_cosines + sample.similarities.overlaps) @ (
            np.eye(len(sizes))[senses] / sizes
        )
        hints = []
        for sense in range(len(sizes)):
            order = np.argsort(like.mean(axis=1) - like[:, sense], kind="stable")
            slots = self.table.slots[sample.posts[order[senses[order] == sense][:_HINT_POSTS]]]
            hints.append(Hint(tuple(words[sense]), tuple(self.read(slot).key for slot in slots.tolist())))
        return tuple(hints)

    def split_by(self, examples: dict[Example, int]) -> Split:
        called = {fold_name(example.sense): example.sense for example in examples}
        given = np.array([list(called).index(fold_name(example.sense)) for example in examples])
        posts = np.array(list(examples.values()), np.int32)
        named, of_account = self._posts()
        sample = self.sample(np.setdiff1d(named, posts), _LABELLED_SAMPLE, posts)
        split = self.split(sample, cluster_by_examples(sample.similarities, given), list(called.values()))
        owned, order = given[np.isin(posts, of_account)], np.argsort(self.table.keys[posts])
        return split._replace(
            account=int(np.bincount(owned).argmax()) if len(owned) else split.account,
            examples=tuple(examples),
            pinned=self.table.keys[posts[order]],
            pinned_senses=given[order],
        )

    def split(self, sample: _Sample, senses: Longs, called: Sequence[str] = ()) -> Split:
        """The accounts go to the sense that most of their posts point to."""
        rule = fit_classifier(sample.contexts, sample.similarities, senses)
        named, of_account = self._posts()
        words = distinctive_words(self.table, self.read, sample.posts, sample.contexts, senses, _FORMER_TAGS)
        described = _described(called, self._first_words(named, rule), words)
        account = int(np.bincount(self._classify(of_account[:_SAMPLE], rule), minlength=1).argmax())
        entity_id = self.terms.corpus.entities[self.entity].id
        return Split(entity_id, described, rule, account, (), np.empty(0, np.uint64), np.empty(0, np.int64))

    def _posts(self) -> tuple[Ids, Ids]:
        """Those that only name the entity, and those that have its account, by time."""
        positions = np.flatnonzero(self.table.members.ids == self.entity)
        posts, named = self.table.members.row_indices_at(positions), self.table.parts[positions] == Part.NAMED
        return posts[named], posts[~named]

    def _classify(self, posts: Ids, rule: SenseClassifier) -> Longs:
        senses: Longs = score_senses(self.terms, self.embeddings, self.entity, rule, posts).argmax(axis=1)
        return senses

    def _first_words(self, posts: Ids, rule: SenseClassifier) -> list[list[str]]:
        """Words of each sense's earliest posts, without embeddings, so that later posts have no say."""
        senses = self._classify(posts, rule)
        firsts = np.concatenate([np.flatnonzero(senses == n)[:_FIRST_POSTS] for n in range(len(rule.shares))])
        contexts = self.terms.contexts(self.entity, posts[firsts], TermEmbeddings())
        kept = drop_copies(self.terms.rows(posts[firsts]), contexts.overlaps(), 0)
        if not len(kept):
            return []
        firsts = firsts[kept]
        return distinctive_words(self.table, self.read, posts[firsts], contexts.take(kept), senses[firsts], 3)


def _described(called: Sequence[str], firsts: list[list[str]], words: list[list[str]]) -> tuple[Sense, ...]:
    """A sense's tag is what an analyst called it, or else a word of its first posts."""
    senses, taken = [], set(map(_sense_tag, called))
    for n, own in enumerate(words):
        name = called[n] if n < len(called) else ""
        tags = list(dict.fromkeys([*(firsts[n] if n < len(firsts) else ()), *own]))
        tags = [tag for tag in tags if tag not in taken]
        if _sense_tag(name)[:1].isalpha():
            tags.insert(0, _sense_tag(name))
        tags = tags or [f"sense_{n + 1}"]
        taken.add(tags[0])
        senses.append(Sense(name or ", ".join(own[:_LABEL_WORDS]) or tags[0], tuple(tags)))
    return tuple(senses)


def _sense_tag(name: str) -> str:
    return fold_name(name).replace(" ", "-")


def _varied_posts(table: PostTable) -> Ids:
    """A sample by the keys' hashes, with one post for each text."""
    sizes = (table.words.lengths + table.members.lengths).clip(max=MOST_TERMS)
    share = 1 / max(sizes.sum() / _LEARNT_TERMS, (sizes**2).sum() / _LEARNT_PAIRS, 1)
    posts = np.flatnonzero(table.keys <= np.uint64(int(share * 2**32) * 2**32 - 1)).astype(np.int32)
    words = table.words.take(posts)
    sums = np.append(np.uint64(0), np.cumsum(table.word_hashes[words.ids]))[words.starts]
    texts = np.where(words.lengths, np.diff(sums), table.keys[posts])
    return posts[np.sort(np.unique(texts, return_index=True)[1])]
