"""The public corpora as the resolver takes them, cached in build/resolver. Delete it when ingest changes."""

import json
import pickle
from itertools import islice
from typing import NamedTuple

import numpy as np

from storyline.arrays.ragged import group_rows
from storyline.corpus.build import find_live_rows, read_documents
from storyline.counts.segment import merge_segments
from storyline.counts.sightings import live_follows, live_profiles
from storyline.entities.documents import Documents
from storyline.entities.resolver import resolve_entities
from storyline.posts.names import Role
from storyline.posts.profiles import ProfileIndex
from storyline.sources.files import ReadOptions, read_file
from tests.benchmarks.corpora import BATCH, BUILD, files_of
from tests.memory import InMemoryPipeline, batch_of

HELD_OUT = BUILD / "resolver" / "held-out.json"  # by corpus, the model that training fitted without it


class ResolverInput(NamedTuple):
    documents: Documents
    profiles: list
    follows: list
    texts: list  # of each post

    def sample(self, step):
        """Keeps every nth post."""
        posts = np.arange(0, len(self.texts), step)
        return self._replace(documents=self.documents.take(posts), texts=self.texts[::step])

    def posts_by_entity(self, resolution):
        """The posts that name or mention each entity."""
        names, found = self.documents.names, resolution.found
        roles = np.array([name.role for name in self.documents.spellings])[names.ids]
        said = (roles != Role.AUTHOR) & (resolution.of_occurrence >= 0)
        posts = np.append(names.owners[said], found.owners)
        entities = np.append(resolution.of_occurrence[said], found.ids)[np.argsort(posts)]
        return group_rows(posts, entities, names.height).transposed(len(resolution.entities))

    def resolve(self, authors="mentioned", **options):
        seen = ProfileIndex(self.profiles, self.follows)
        return resolve_entities(self.documents, seen, authors=authors, **options)


def ingest(records):
    """Runs records through the pipeline, up to the resolver."""
    records, memory, offset = iter(records), InMemoryPipeline(), 0
    while some := list(islice(records, BATCH)):
        memory.add(batch_of(some, first_offset=offset))
        offset += len(some)
    history = merge_segments(memory.segments)
    rows = find_live_rows(history)
    texts = [memory.post(slot).post.text for slot in history.slots[rows].tolist()]
    return ResolverInput(
        read_documents(history, rows), list(live_profiles(history)), list(live_follows(history)), texts
    )


def ingest_authors(profiles, names=(), posts=()):
    """Makes a corpus in which each account writes a post under its id alone, and each name is in one."""
    fields = ("handle", "id", "name", "description", "location", "verified")
    records = [{"profile": {field: getattr(each, field) for field in fields}} for each in profiles]
    texts = [*(f"I spoke with {name} today." for name in names), *[""] * len(profiles)]
    writers = [*profiles[::-1][: len(names)], *profiles]
    tweets = (
        {"id_str": str(n + 1), "text": text or f"post{n}", "user": {"id_str": writer.id}}
        for n, (text, writer) in enumerate(zip(texts, writers, strict=True))
    )
    return ingest([*records, *tweets, *posts])


def read_records(data, corpus):
    return (raw for path in files_of(data, corpus) for _, raw in read_file(path, options=ReadOptions()))


def load_input(data, corpus, step=1):
    """Loads a public corpus, or every nth post of it."""
    path = BUILD / "resolver" / f"{corpus}{step if step > 1 else ''}.pickle"
    if not path.exists():
        made = load_input(data, corpus).sample(step) if step > 1 else ingest(read_records(data, corpus))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(pickle.dumps(made))
    return pickle.loads(path.read_bytes())


def held_out_model(corpus):
    if not HELD_OUT.exists():
        raise SystemExit("First fit the models that leave each corpus out: python -m training.entities")
    return json.loads(HELD_OUT.read_text())[corpus]
