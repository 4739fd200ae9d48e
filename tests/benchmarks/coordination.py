"""Copies and coordination: planted copies, planted rings, shuffled times, and speed beside a peer."""

import pickle
import re
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import ExitStack, contextmanager
from itertools import product
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
from msgspec.structs import replace

from storyline.corpus import build
from storyline.counts import word_shapes
from storyline.counts.copies import group_copies
from storyline.counts.segment import merge_segments
from storyline.counts.word_shapes import shape_words
from storyline.graph.coordination import find_groups, index_rows
from storyline.graph.synchrony import ActionTable, count_pairs
from storyline.messages.coordination import MOST_GROUPS, CoordinationQuery
from storyline.posts.parse import parse_record
from storyline.posts.profiles import ProfileIndex
from storyline.posts.records import Post
from storyline.processors.batch_builder import BatchBuilder
from storyline.queries.coordination import find_coordination, search_selection
from storyline.snapshot import snapshot
from storyline.snapshot.actions import build_actions
from storyline.snapshot.timed_actions import gather_timed_actions
from storyline.sources.files import ReadOptions, read_file
from storyline.sources.sample import sample_posts
from tests.benchmarks.corpora import files_of, parser_for, print_table
from tests.memory import InMemoryPipeline, batch_of, recogniser
from tests.planted_copies import group_texts, plain_words, score_pairs, vary
from tests.planted_rings import acted, count_found, plant_ring

BATCH = 20_000
SIZES, KINDS = (5, 10, 20, 50), ("text", "link", "repost")
RINGS = {  # the choices of rounds, and of seconds that a round lasts
    "5 to 15 rounds of up to 4 minutes": ((5, 8, 15), (10, 60, 240)),
    "3 or 4 rounds of up to 4 minutes": ((3, 4), (10, 60, 240)),
    "5 to 15 rounds of 15 minutes": ((5, 8, 15), (900,)),
}


def read_raws(data, corpus):
    return [raw for path in files_of(data, corpus) for _, raw in read_file(path, options=ReadOptions())]


def parse_posts(raws):
    return [record for raw in raws for record in parse_record(raw) if isinstance(record, Post)]


def lay_out(posts):
    """The table and its actions, without the recogniser: names play no part."""
    memory = InMemoryPipeline()
    for start in range(0, len(posts), BATCH):
        batch = BatchBuilder("tweets/0", None)
        for offset, post in enumerate(posts[start : start + BATCH], start):
            batch.add_record(replace(post, names=(), mentions=()), offset, "benchmark", offset)
        memory.add(batch.finish(recogniser()))
    history = merge_segments(memory.segments)
    table = build.build_corpus([history], authors="none").table
    return table, build_actions(table, history, ProfileIndex((), ()))


def find_rings(table, actions):
    timed = gather_timed_actions(table, actions, np.arange(len(table.slots), dtype=np.int32))
    return [list(map(actions.handle, group.accounts)) for group in find_groups(timed.table, timed.activity)]


def count_false_alarms(table, actions, seed, runs):
    """In how many runs any group is found, when each account's times are shuffled among its actions."""
    random, alarms = np.random.default_rng(seed), 0
    accounts = np.concatenate([actions.authors, actions.reposters.ids])
    times = np.concatenate([table.times, actions.repost_times])
    for _ in range(runs):
        times[np.argsort(accounts)] = times[np.lexsort((random.random(len(times)), accounts))]
        written, reposted = np.split(times, [len(table.times)])
        alarms += bool(find_rings(table._replace(times=written), actions._replace(repost_times=reposted)))
    return alarms


def planted_copies(posts, seed):
    """Plants 1 to 30 copies each of 500 posts that have eight words and no copy yet."""
    texts, random = list(dict.fromkeys(post.text for post in posts)), Random(seed)
    groups = group_texts(texts)
    alone = np.flatnonzero(np.bincount(groups)[groups] == 1).tolist()
    sources = random.sample([at for at in alone if len(plain_words(texts[at])) >= 8], 500)
    words = [word for text in random.sample(texts, 5000) for word in plain_words(text) if word.isalpha()]
    copied = [at for at in sources for _ in range(random.choice([1, 2, 3, 5, 10, 30]))]
    truth = [*map(dict(zip(sources, sources, strict=True)).get, range(len(texts))), *copied]
    for edits in ((0,), (0, 1), (1,), (2,)):
        copies = [vary(random, texts[at], words, random.choice(edits)) for at in copied]
        yield "{:.1%}, {:.1%}".format(*score_pairs(truth, group_texts(texts + copies).tolist()))


def plant_rings(random, posts, rounds, spreads):
    rings, planted = [], []
    for size, kind in product(SIZES, KINDS):
        choices = {"rounds": rounds, "spread_s": spreads, "turnout": (0.8, 1), "own_posts": (0, 5, 30)}
        shape = {name: random.choice(values) for name, values in choices.items()}
        accounts, more = plant_ring(random, posts, f"{kind}{size}", size=size, kind=kind, **shape)
        rings, planted = [*rings, accounts], planted + more
    return rings, posts + planted


def planted_rings(posts, seeds, shuffles):
    """Precision counts every account that is reported, but for those reported without any planting."""
    unplanted = lay_out(posts)
    usual = {account for group in find_rings(*unplanted) for account in group}
    runs = len(seeds) * shuffles
    alarms = count_false_alarms(*unplanted, seeds[0], runs)
    yield f"None: {len(usual)} accounts are reported", *[""] * (2 + len(SIZES)), f"{alarms} of {runs}"
    for name, choices in RINGS.items():
        right, planted, reported, alarms = defaultdict(int), defaultdict(int), 0, 0
        for seed in seeds:
            rings, mixed = plant_rings(Random(seed), posts, *choices)
            laid_out = lay_out(mixed)
            groups = find_rings(*laid_out)
            alarms += count_false_alarms(*laid_out, seed, shuffles)
            reported += len({account for group in groups for account in group} - usual)
            for ring in rings:
                right[len(ring)] += count_found([ring], groups)[0]
                planted[len(ring)] += len(ring)
        total, by_size = sum(right.values()), (f"{right[size] / planted[size]:.0%}" for size in SIZES)
        scores = f"{total / sum(planted.values()):.1%}", f"{total / max(reported, 1):.1%}"
        yield name, *scores, *by_size, f"{alarms} of {runs}"


def ingest_timed(raws):
    """Ingests and builds once, and prints what copies and coordination add to that."""
    times, memory = {}, InMemoryPipeline()
    steps = [(word_shapes, "_shape"), (build, "group_copies"), (snapshot, "find_coordinated_posts")]
    with ExitStack() as stack:
        for module, name in steps:
            stack.enter_context(patch.object(module, name, timed(times, name)(getattr(module, name))))
        with timed(times, "all"):
            for start in range(0, len(raws), BATCH):
                memory.add(batch_of(raws[start : start + BATCH], first_offset=start))
            loaded = memory.loaded(weights="default")
    seconds = {name: round(float(cpu), 2) for name, (_, cpu) in times.items()}
    ratio = seconds["all"] / (2 * seconds["all"] - sum(seconds.values()))
    print(f"CPU seconds of ingest: {seconds}. That is {ratio:.3f}× as long as without them.\n", flush=True)
    return memory, loaded


@contextmanager
def timed(times, name):
    """Adds wall and CPU seconds under a name."""
    wall, cpu = time.perf_counter(), time.process_time()
    yield
    times[name] = times.get(name, 0) + np.array([time.perf_counter() - wall, time.process_time() - cpu])


def exact_pairs(messages):
    """Our count of pairs within 60 s, on texts that are the same by the peer's rule."""
    handles, accounts = np.unique([each[1] for each in messages], return_inverse=True)
    texts = {}
    plain = (" ".join(re.sub(r"@\S*", "", each[5].lower()).split()) for each in messages)
    items = np.array([texts.setdefault(text, len(texts)) for text in plain], np.int32)
    times = np.array([each[6] * 1000 for each in messages], np.int64)
    numbers = np.argsort(np.argsort(times, kind="stable")).astype(np.int32)
    order = np.lexsort((numbers, items))
    table = ActionTable(accounts[order].astype(np.int32), items[order], times[order], numbers[order], times)
    lefts, rights, counts = count_pairs(table, index_rows(table, len(handles)), 60_000)
    return dict(
        zip(zip(handles[lefts].tolist(), handles[rights].tolist(), strict=True), counts.tolist(), strict=True)
    )


def beside_the_peer(raws, python):
    InMemoryPipeline(list(sample_posts())).loaded()  # compiles or loads the kernels
    memory, loaded = ingest_timed(raws)
    messages = [
        (at, who, who, post.repost or None, None, post.text, when // 1000, [])
        for at, post in enumerate(parse_posts(raws))
        for who, when in [acted(post)]
        if who and when
    ]
    history = merge_segments(memory.segments)
    stored, table = [memory.post(slot).post for slot in memory.bodies], loaded.data.table
    shapes, times = history.shapes[history.words.locate(history.live_rows()[table.slots])[1]], {}
    with timed(times, "Storyline: words and their shapes, made once at ingest"):
        for start in range(0, len(stored), BATCH):
            shape_words(stored[start : start + BATCH])
    with timed(times, "Storyline: grouping copies, at each build"):
        group_copies(table.words, shapes, table.word_hashes)
    with timed(times, "Storyline: `coordination`, with three windows and all evidence"):
        found = find_coordination(loaded, CoordinationQuery(limit=MOST_GROUPS))
    actions = search_selection(loaded, CoordinationQuery(), 60)[1].table
    exact_pairs(messages[:10])  # compiles or loads the kernel
    with timed(times, "Storyline: pairs of accounts at 60 s"):
        lefts, rights, _ = count_pairs(
            actions, index_rows(actions, len(loaded.data.actions.handle_hashes)), 60_000
        )
    ours = sum(times.values())
    with TemporaryDirectory() as scratch:
        path = Path(scratch, "messages")
        path.write_bytes(pickle.dumps(messages))
        subprocess.run(
            [python, "-P", Path(__file__).with_name("coordination_peer.py"), path],
            check=True,
            stdout=sys.stderr,
        )
        peer_times, peer_pairs = pickle.loads(path.read_bytes())
    times |= {"Storyline: all of those": ours} | peer_times
    rows = [(name, *(f"{each:.2f}" for each in seconds)) for name, seconds in times.items()]
    ratios = np.sum(list(peer_times.values()), axis=0) / ours
    print_table(
        ["ira", "Wall, s", "CPU, s"],
        [*rows, ("Storyline is faster by", *(f"{each:.1f}×" for each in ratios))],
    )
    handle, same = loaded.data.actions.handle, exact_pairs([each for each in messages if not each[3]])
    linked = set(zip(map(handle, lefts), map(handle, rights), strict=True))
    print(f"The peer has {len(peer_pairs):,} pairs, we {len(same):,}; equal: {same == peer_pairs}.")
    print(f"On our own items we have {len(linked):,}, with {len(linked & set(peer_pairs)):,} of its.")
    print("Groups:", [len(group.accounts) for group in found.groups])


def main():
    parser = parser_for(__doc__, ("uk2015", "politicians2021"))
    parser.add_argument("--parts", nargs="+", default=["copies", "rings", "peer"])
    parser.add_argument("--seed", type=int, default=1000)
    parser.add_argument("--plantings", type=int, default=5)
    parser.add_argument("--shuffles", type=int, default=20)
    parser.add_argument("--peer-python", default=sys.executable)
    given = parser.parse_args()
    wanted = given.corpora if set(given.parts) != {"peer"} else ()
    corpora = {corpus: parse_posts(read_raws(given.data, corpus)) for corpus in wanted}
    if "copies" in given.parts:
        rows = [(corpus, *planted_copies(posts, given.seed)) for corpus, posts in corpora.items()]
        print_table(["Recall, precision", "No edit", "None or one", "One in each", "Two in each"], rows)
    for corpus, posts in corpora.items() if "rings" in given.parts else ():
        header = [
            corpus,
            "Recall",
            "Precision",
            *(f"Rings of {size}" for size in SIZES),
            "Shuffles with a group",
        ]
        print_table(
            header, planted_rings(posts, range(given.seed, given.seed + given.plantings), given.shuffles)
        )
    if "peer" in given.parts:
        beside_the_peer(read_raws(given.data, "ira"), given.peer_python)


if __name__ == "__main__":
    main()
