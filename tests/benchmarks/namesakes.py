"""Gives pairs of unrelated entities in tweets/ira one name each, and sees which are told apart again."""

import re
import time
import zlib
from collections import Counter
from datetime import UTC, datetime
from functools import partial

import numpy as np
from msgspec.structs import replace
from scipy.optimize import linear_sum_assignment

from storyline.arrays.ops import intersection
from storyline.arrays.ragged import Ragged
from storyline.corpus.build import build_corpus
from storyline.corpus.enrichers.senses.apply import find_entity_number, with_senses
from storyline.corpus.enrichers.senses.fit import apply_labels, find_senses
from storyline.corpus.table import Part
from storyline.corpus.weights import parse_weights
from storyline.entities.types import whole_id
from storyline.messages.common import SnapshotInfo
from storyline.messages.stories import Request
from storyline.posts.names import Name, Role, fold_name
from storyline.posts.records import Correction, Example
from storyline.snapshot.loaded import LoadedSnapshot
from storyline.snapshot.snapshot import build_snapshot, lookup_words
from storyline.store.state import StateReader
from storyline.stories.answer import answer_request
from tests.benchmarks.corpora import FILES, folder_of, parser_for, print_table

PAIRS, LEAST_POSTS, COMPANIONS, EXAMPLES = 100, 50, 5, 5


def state_of(data, corpus):
    folder = folder_of(data, corpus)
    return StateReader(folder.snapshots / str(folder.newest().id) / "posts")


def naming(corpus):
    """Each entity's posts, without those that have its account."""
    table = corpus.table
    return table.members.keep(table.parts == Part.NAMED).transposed(table.entity_count)


def held_out(entity):
    return zlib.crc32(entity.id.encode()) % 2 == 1


def companions(corpus, posts, entity):
    """Those in most of its posts first."""
    others = Counter(corpus.table.members.take(posts.row(entity)).ids.tolist())
    return [other for other, _ in others.most_common() if other != entity]


def unrelated_pairs(corpus, seed, *, developing=False):
    """Two entities are unrelated if they share no post, and none of their five commonest companions."""
    posts, random = naming(corpus), np.random.default_rng(seed)
    pool = [
        entity
        for entity in random.permutation(np.flatnonzero(posts.lengths >= LEAST_POSTS)).tolist()
        if corpus.entities[entity].kind != "account" and held_out(corpus.entities[entity]) != developing
    ]
    close = {entity: set(companions(corpus, posts, entity)[:COMPANIONS]) for entity in pool}
    pairs = []
    while len(pairs) < PAIRS:
        first = pool.pop()
        for second in random.permutation(pool).tolist():
            if not close[first] & close[second] and not len(
                intersection(posts.row(first), posts.row(second))
            ):
                pool.remove(second)
                pairs.append((first, second))
                break
    return pairs


def planted(segments, corpus, pairs):
    """The corpus, resolved again after every spelling of both became the first one's name.

    That name's words also replace theirs in the posts, hashtags included, so the text gives nothing away.
    """
    posts, renaming, words = naming(corpus), {}, corpus.table.words.ids.copy()
    for pair in pairs:
        name = corpus.entities[pair[0]].name
        for number in pair:
            entity = corpus.entities[number]
            spellings = [entity.name, *(alias for alias in entity.aliases if alias[0] != "@")]
            renaming |= dict.fromkeys(map(fold_name, spellings), name)
            said = lookup_words(
                corpus.table, [*spellings, *(each.replace(" ", "") for each in spellings)]
            ).ids
            at = corpus.table.words.locate(posts.row(number))[1]
            words[at[np.isin(words[at], said)]] = lookup_words(corpus.table, [name]).ids.max()

    def renamed(name):
        return (
            Name(renaming.get(fold_name(name.text), name.text), name.role)
            if name.role < Role.MENTION
            else name
        )

    again = [replace(segment, spellings=list(map(renamed, segment.spellings))) for segment in segments]
    mixed = build_corpus(again, authors="mentioned")
    return mixed._replace(table=mixed.table._replace(words=Ragged(mixed.table.words.starts, words)))


def reader_of(state, corpus, pairs):
    """Reads a post as it would be written after the planting."""
    posts, edits = naming(corpus), {}
    for first, second in pairs:
        for number in (first, second):
            entity = corpus.entities[number]
            spellings = sorted({entity.name, *(a for a in entity.aliases if a[0] != "@")}, key=len)[::-1]
            pattern = re.compile(rf"\b(?:{'|'.join(map(re.escape, spellings))})\b")
            for slot in corpus.table.slots[posts.row(number)].tolist():
                edits.setdefault(slot, []).append((pattern, corpus.entities[first].name))

    def read(slot):
        observation = state.post(slot)
        text = observation.post.text
        for pattern, name in edits.get(slot, ()):
            text = name.join(pattern.split(text))
        return replace(observation, post=replace(observation.post, text=text))

    return read


def bearers(corpus, mixed, pairs):
    """By the id of each shared name, the posts of its two bearers."""
    before, after, found = naming(corpus), naming(mixed), {}
    for pair in pairs:
        both = np.concatenate([before.row(entity) for entity in pair])
        shared = np.bincount(mixed.table.members.take(both).ids).argmax()
        found[mixed.entities[shared].id] = [
            intersection(before.row(each), after.row(shared)) for each in pair
        ]
    return found


def on_right_side(divided, truth):
    """For each shared name that is split, how many of each bearer's posts are in that bearer's sense."""
    posts, senses = divided.table.members.transposed(len(divided.entities)), {}
    for number, entity in enumerate(divided.entities):
        if entity.is_sense:
            senses.setdefault(whole_id(entity.id), []).append(posts.row(number))
    right = {}
    for name in truth.keys() & senses.keys():
        table = np.array([[len(intersection(own, sense)) for sense in senses[name]] for own in truth[name]])
        right[name] = table[linear_sum_assignment(table, maximize=True)]
    return right


def accuracy(right, truth):
    """The mean over names, and over bearers."""
    sizes = np.array([list(map(len, truth[name])) for name in right]).reshape(-1, 2)
    hits = np.array(list(right.values())).reshape(-1, 2)
    return f"{(hits.sum(axis=1) / sizes.sum(axis=1)).mean():.1%}", f"{(hits / sizes.clip(1)).mean():.1%}"


def crossings(corpus, told, pairs, truth, read):
    """Asks for the story from a companion of one bearer to a companion of the other.

    It crosses if it comes to the shared name from one bearer's company and leaves by the other's.
    """
    info = SnapshotInfo(1, datetime.now(UTC), len(told.table.slots))
    loaded = LoadedSnapshot(build_snapshot(told, parse_weights("default")), info, read, view_bytes=1 << 30)
    posts, crossed = naming(corpus), []
    everywhere = told.table.members.transposed(len(told.entities))

    def shared(entity_id, name):
        number = find_entity_number(told.entities, entity_id)
        return (
            [0, 0]
            if number is None
            else [len(intersection(everywhere.row(number), own)) for own in truth[name]]
        )

    for pair, name in zip(pairs, truth, strict=True):
        ends = []
        for side, bearer in enumerate(pair):
            company = (corpus.entities[each].id for each in companions(corpus, posts, bearer))
            own = (each for each in company if each not in truth and shared(each, name)[side])
            ends.append(next((each for each in own if not shared(each, name)[1 - side]), None))
        if all(ends):
            chains = [
                [each.id for each in story.entities]
                for story in answer_request(loaded, Request(*ends)).stories
            ]
            sides = [
                {int(np.argmax(own)) for step in (-1, 1) if any(own := shared(chain[at + step], name))}
                for chain in chains
                for at in range(1, len(chain) - 1)
                if whole_id(chain[at]) == name
            ]
            crossed.append({0, 1} in sides)
    return f"{sum(crossed)} of {len(crossed)}"


def examples_for(mixed, truth, read, seed):
    random = np.random.default_rng(seed)
    for name, sides in truth.items():
        examples = [
            Example(sense, read(slot).key)
            for sense, posts in zip(("first", "second"), sides, strict=True)
            for slot in mixed.table.slots[random.permutation(posts)[:EXAMPLES]].tolist()
        ]
        yield Correction("split", (name,), 0, tuple(examples))


def timed(work, *arguments):
    start = time.process_time()
    return work(*arguments), time.process_time() - start


def trial(state, segments, corpus, seed, developing):
    """Rows for the table of planted names, and for that of untouched ones."""
    pairs = unrelated_pairs(corpus, seed, developing=developing)
    mixed, read = planted(segments, corpus, pairs), reader_of(state, corpus, pairs)
    truth, senses = bearers(corpus, mixed, pairs), find_senses(mixed, [], read, auto_split=True)
    labelled = apply_labels(mixed, senses, list(examples_for(mixed, truth, read, seed)), read)
    rows = [(seed, "Before", 0, "", "", crossings(corpus, mixed, pairs, truth, read))]
    for label, each in (("Unaided", senses), (f"{EXAMPLES} examples a bearer", labelled)):
        divided = with_senses(mixed, each)
        right, crossed = on_right_side(divided, truth), crossings(corpus, divided, pairs, truth, read)
        rows.append((seed, label, len(right), *accuracy(right, truth), crossed))

    busy = [mixed.entities[n] for n in np.flatnonzero(naming(mixed).lengths >= LEAST_POSTS)]
    untouched = [entity for entity in busy if entity.id not in truth and entity.kind != "account"]
    every, unseen = {each.id for each in untouched}, {each.id for each in untouched if held_out(each)}
    split, suggested = {each.entity for each in senses.splits}, {name for name, _ in senses.suggestions}
    shares = (split, every), (split, unseen), (suggested, every), (suggested, set(truth))
    return rows, (seed, *(f"{len(a & b)} of {len(b)} ({len(a & b) / len(b):.1%})" for a, b in shares))


def report_planted(state, seeds, developing):
    segments = list(state.segments())
    corpus = build_corpus(segments, authors="mentioned")
    trials = [trial(state, segments, corpus, seed, developing) for seed in seeds]
    print_table(
        ("Seed", "", f"Split, of {PAIRS}", "Posts on the right side", "By bearer", "Stories that cross"),
        [row for rows, _ in trials for row in rows],
    )
    print_table(
        ("Seed", "Untouched and split", "Held out", "Untouched and suggested", "Planted and only suggested"),
        [row for _, row in trials],
    )


def report_real(data, corpora):
    rows = []
    for name in corpora:
        state = state_of(data, name)
        corpus = build_corpus(list(state.segments()), authors="mentioned")
        senses, slow = timed(partial(find_senses, auto_split=True), corpus, [], state.post)
        divided, fast = timed(with_senses, corpus, senses)
        split = "; ".join(entity.name for entity in divided.entities if entity.is_sense)
        rows.append((name, f"{slow:.2f}", f"{fast:.3f}", len(senses.suggestions), split or "none"))
    print_table(("Corpus", "Finding, CPU-s", "Applying, CPU-s", "Suggested", "Split"), rows)


if __name__ == "__main__":
    parser = parser_for(__doc__, tuple(FILES))
    parser.add_argument("--seeds", type=int, nargs="+", default=(100, 101, 102))
    parser.add_argument("--develop", action="store_true", help="plant among the entities that were tuned on")
    options = parser.parse_args()
    report_planted(state_of(options.data, "ira"), options.seeds, options.develop)
    report_real(options.data, options.corpora)
