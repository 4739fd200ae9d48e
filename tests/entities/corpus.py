"""Small corpora for the resolver: each post is a list of names."""

import numpy as np

from storyline.entities.resolver import resolve_entities
from storyline.posts.names import Name, Role
from storyline.posts.records import Profile

SIGILS = {"+": Role.ORGANISATION, "=": Role.GIVEN, "@": Role.MENTION, ">": Role.REPLY, "~": Role.AUTHOR}


def name(text):
    """A person, unless a sigil says otherwise."""
    return Name(text[1:], SIGILS[text[0]]) if text[0] in SIGILS else Name(text, Role.PERSON)


class Corpus:
    def __init__(self, posts, profiles=(), *, authors="mentioned", unused=(), **more):
        self.names = [*dict.fromkeys([*unused, *(name(text) for post in posts for text in post)])]
        indptr = np.cumsum([0, *map(len, posts)], dtype=np.int64)
        number = {known: n for n, known in enumerate(self.names)}
        indices = np.array([number[name(text)] for post in posts for text in post], np.int32)
        self.resolution = resolve_entities(self.names, indptr, indices, profiles, authors=authors, **more)
        self.entities = {entity.id: entity for entity in self.resolution.entities}
        self._ids = [*self.entities, None]
        found = [self._ids[entity] for entity in self.resolution.of_occurrence]
        self.posts = [found[indptr[n] : indptr[n + 1]] for n in range(len(posts))]

    def __getitem__(self, text):
        return self._ids[
            self.resolution.of_name[self.names.index(name(text) if isinstance(text, str) else text)]
        ]


def beside(text, company, times=10):
    return [[text, company, f"~reader{n}"] for n in range(times)]


def verified(handle, full_name, **more):
    return Profile(handle, name=full_name, verified=True, **more)
