"""Small corpora for the resolver: each post is a list of names, from which a text is made up."""

import zlib

import numpy as np

from storyline.arrays.ragged import Ragged
from storyline.counts.word_shapes import find_tags, shape_words
from storyline.entities.corrections import Corrections
from storyline.entities.documents import Documents
from storyline.entities.resolver import resolve_entities
from storyline.posts.names import Name, Role
from storyline.posts.profiles import ProfileIndex
from storyline.posts.records import Post, Profile

SIGILS = {"+": Role.ORGANISATION, "=": Role.GIVEN, "@": Role.MENTION, ">": Role.REPLY, "~": Role.AUTHOR}


def name(text):
    """A person, unless a sigil says otherwise."""
    return Name(text[1:], SIGILS[text[0]]) if text[0] in SIGILS else Name(text, Role.PERSON)


def is_prose(text):
    """An item in quotes is no name: it goes into the text as it is, where the recogniser has missed it."""
    return text[0] == "'"


def write_text(post):
    """Says each name in a sentence. Each author has a word of their own, and each organisation a subject."""
    names = [name(text) for text in sorted(post) if not is_prose(text)]
    own = "".join(f" by{each.text}" for each in names if each.role == Role.AUTHOR)
    said = [f"of {each.text}{own}," for each in names if each.role <= Role.ORGANISATION]
    subjects = [each.text.lower().replace(" ", "") for each in names if each.role == Role.ORGANISATION]
    said += [f"on{subject} with{subject}{own}" for subject in subjects]
    return " ".join([*(text.strip("'") for text in post if is_prose(text)), *said])


def make_documents(posts, unused=()):
    named = [[name(text) for text in post if not is_prose(text)] for post in posts]
    spellings = [*dict.fromkeys([*unused, *(each for post in named for each in post)])]
    number = {known: n for n, known in enumerate(spellings)}
    names = Ragged(
        np.cumsum([0, *map(len, named)], dtype=np.int64),
        np.array([number[each] for post in named for each in post], np.int32),
    )
    written = [Post(text=write_text(post)) for post in posts]
    starts, hashes, shapes = shape_words(written)
    word_hashes, words = np.unique(hashes, return_inverse=True)
    tags = {tag for _, text in find_tags(written) for tag in text.split()}
    rows, times = Ragged(starts, words.astype(np.int32)), np.full(len(posts), -1, np.int64)
    return Documents(
        spellings, names, word_hashes, rows, shapes, tags, times, np.arange(len(times), dtype=np.int32)
    )


class Corpus:
    def __init__(self, posts, profiles=(), *, authors="mentioned", unused=(), follows=(), corrections=()):
        documents, seen = make_documents(posts, unused), ProfileIndex(profiles, follows)
        self.names, indptr = documents.spellings, documents.names.starts
        constraints = Corrections(corrections, seen.renamed).constraints()
        self.resolution = resolve_entities(documents, seen, authors=authors, constraints=constraints)
        self.entities = {entity.id: entity for entity in self.resolution.entities}
        self._ids = [*self.entities, None]
        found = [self._ids[entity] for entity in self.resolution.of_occurrence]
        self.posts = [found[indptr[n] : indptr[n + 1]] for n in range(len(posts))]
        self.spotted = [{self._ids[each] for each in self.resolution.found.row(n)} for n in range(len(posts))]

    def __getitem__(self, text):
        return self._ids[
            self.resolution.of_name[self.names.index(name(text) if isinstance(text, str) else text)]
        ]


def beside(text, company, times=10):
    return [[text, company, f"~reader{zlib.crc32(company.encode()) % 1000}x{n}"] for n in range(times)]


def verified(handle, full_name, **more):
    return Profile(handle, name=full_name, verified=True, **more)
