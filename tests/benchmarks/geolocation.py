"""Inferred places, beside the thesis's method and simpler ones.

GeoText's dev users geotag every post, its test users none, and all go through the pipeline as one corpus.
`--tuning` never reads test: it hides a fifth of dev at a time.
"""

import time
from collections import defaultdict
from contextlib import closing

import numpy as np

from storyline.arrays.ops import lookup_sorted
from storyline.corpus.build import build_corpus
from storyline.corpus.enrichers.geolocation.account_graph import author_hash, build_account_graph
from storyline.corpus.enrichers.geolocation.enricher import infer_places, with_inferred
from storyline.corpus.place_feature import PlaceOptions, PlaceSource
from storyline.corpus.weights import inferred_weight, parse_weights
from storyline.counts.segment import merge_segments
from storyline.messages.common import SnapshotInfo
from storyline.places.gazetteer import to_cartesian
from storyline.places.inference.ranker import RIGHT_KM
from storyline.places.inference.results import CONFIDENT
from storyline.snapshot.loaded import LoadedSnapshot
from storyline.snapshot.snapshot import build_snapshot
from storyline.store.state import StateReader
from tests.benchmarks import geolocation_peers as peers
from tests.benchmarks.corpora import folder_of, parser_for, print_table, random_pairs
from tests.benchmarks.geotext import answers, inferences_of, km_between, memory_of, points_of_users, users_of
from tests.memory import InMemoryPipeline, ask, geocoder, names
from tests.places.commuters import POINTS, TIMES, WORKING, commuters

NEAR_KM = 161
FOLDS = 5
PAIRS = 300
WEIGHT = inferred_weight("default")
OURS = "Storyline"
BANDS = (0, 0.3, 0.5, 0.7, CONFIDENT, 1)
CAPS = (5, 10, 30, 100, 300)  # of the thesis's communities
MUTUAL_CAP, MENTION_CAP = 30, 30  # the best of those under --tuning


def voices_of(people):
    return [author_hash(each.handle) for each in people]


def accounts_of(account_graph, author_hashes):
    return lookup_sorted(
        np.array(author_hashes, np.uint64), account_graph.author_hashes, account_graph.accounts
    )


def geotext_trial(known, hidden, *, tuning):
    """Our confidences; each method's errors and whether it answered. No answer means the densest point."""
    memory = memory_of(known, hidden)
    account_graph = build_account_graph(
        memory.corpus(weights="default").table, merge_segments(memory.segments)
    )
    owners, accounts = (accounts_of(account_graph, voices_of(users)) for users in (known, hidden))
    points, (mutual, every) = points_of_users(known), peers.graphs_of(account_graph)
    given, densest = (owners, points, accounts), peers.densest(points)
    ours, confidences = answers(inferences_of(memory), voices_of(hidden))
    found = {
        OURS: ours,
        **{
            f"Thesis, on {name}, communities of {cap}": peers.community_medoids(graph, cap, *given)
            for name, graph, best in (
                ("mutual mentions", mutual, MUTUAL_CAP),
                ("all mentions", every, MENTION_CAP),
            )
            for cap in (CAPS if tuning else [best])
        },
        "Label propagation": peers.propagated(every, *given),
        "Neighbours' medoid": peers.neighbour_medoids(every, *given),
        "Densest point": np.tile(densest, (len(hidden), 1)),
    }
    truths = points_of_users(hidden)
    return confidences, {
        name: (km_between(np.where(np.isnan(guesses), densest, guesses), truths), ~np.isnan(guesses[:, 0]))
        for name, guesses in found.items()
    }


def score(errors):
    return f"{np.mean(errors <= NEAR_KM):.1%}, {np.median(errors):.0f} km"


def print_geotext(data, *, tuning):
    dev = users_of(data, "dev")
    if tuning:
        splits = [([u for at, u in enumerate(dev) if at % FOLDS != f], dev[f::FOLDS]) for f in range(FOLDS)]
    else:
        splits = [(dev, users_of(data, "test"))]
    trials = [geotext_trial(*split, tuning=tuning) for split in splits]
    confidences = np.concatenate([each for each, _ in trials])
    methods = {
        name: [np.concatenate([found[name][part] for _, found in trials]) for part in (0, 1)]
        for name in trials[0][1]
    }
    ours = methods[OURS][0]
    ranked = ours[np.argsort(-confidences, kind="stable")]
    print_table(
        [
            f"{len(ours):,} users",
            "All users",
            "Answered",
            "Those it answered",
            "Ours on those",
            "Ours on as many",
        ],
        [
            [
                name,
                score(errors),
                f"{some.mean():.1%}",
                *map(score, (errors[some], ours[some], ranked[: some.sum()])),
            ]
            for name, (errors, some) in methods.items()
        ],
    )
    print_calibration("GeoText", confidences, ours)


def print_calibration(title, confidences, errors):
    confidences, errors = confidences[confidences > 0], errors[confidences > 0]
    bands, rows = np.digitize(confidences, BANDS) - 1, []
    for band in np.unique(bands):
        some = bands == band
        within = [f"{np.mean(errors[some] <= km):.0%}" for km in (RIGHT_KM, NEAR_KM)]
        rows.append(
            [
                f"{BANDS[band]:.0%} to {BANDS[band + 1]:.0%}",
                some.sum(),
                f"{confidences[some].mean():.0%}",
                *within,
            ]
        )
    print_table(
        [f"{title}: confidence", "Users", "Mean", f"Within {RIGHT_KM} km", f"Within {NEAR_KM} km"], rows
    )


def print_commuters(count=2000, seed=1):
    people, records = commuters(count, seed)
    memory, hidden = InMemoryPipeline(records), [person for person in people if not person.geotags]
    inferences, author_hashes = inferences_of(memory), voices_of(hidden)
    account_graph = build_account_graph(
        memory.corpus(weights="default").table, merge_segments(memory.segments)
    )
    graph, accounts = peers.graphs_of(account_graph)[0], accounts_of(account_graph, author_hashes)
    tagged = [record for record in records if "lat" in record]

    def thesis(posts):
        points = to_cartesian([post["lat"] for post in posts], [post["lon"] for post in posts])
        owners = accounts_of(account_graph, [author_hash(post["author"]) for post in posts])
        return [peers.community_medoids(graph, cap, owners, points, accounts) for cap in CAPS[2:]]

    errors, timeless = defaultdict(list), thesis(tagged)
    for slot, moment in enumerate(TIMES):
        truths = to_cartesian(*zip(*(POINTS[person.town(slot)] for person in hidden), strict=True))
        found = {
            f"{OURS}, by slot": [answers(inferences, author_hashes, slot)[0]],
            f"{OURS}, one place": [answers(inferences, author_hashes)[0]],
            "Thesis, by slot": thesis([post for post in tagged if post["time"] == moment]),
            "Thesis, one place": timeless,
        }
        for name, guesses in found.items():
            errors[name].append(km_between(np.array(guesses), truths))
    rows = []
    for name, each in errors.items():
        right = (np.array(each) <= 25).mean(axis=2)
        right = right[:, right.mean(axis=0).argmax()]  # the thesis's method gets its best cap
        rows.append(
            [name, *(f"{np.mean(some):.1%}" for some in (right[WORKING], np.delete(right, WORKING), right))]
        )
    print_table(["Simulated commuters: in the right town", "Weekday, by day", "Other slots", "All six"], rows)


def held_out(corpus, segments):
    """Confidences and errors, with the geotags of a fifth of the accounts hidden at a time."""
    table, where = corpus.table, corpus.table.place_features
    truths, found = infer_places(corpus, segments, geocoder), []
    for fold in range(FOLDS):
        hidden = table.author_hashes[where.tagged] % FOLDS == fold
        masked = where._replace(tagged=where.tagged[~hidden], tagged_cells=where.tagged_cells[~hidden])
        inferences = infer_places(
            corpus._replace(table=table._replace(place_features=masked)), segments, geocoder
        )
        author_hashes = set(table.author_hashes[where.tagged[hidden]].tolist())
        author_hashes = [voice for voice in author_hashes if truths.geotags[truths.author_rows(voice)].any()]
        points, confidences = answers(inferences, author_hashes)
        found.append([confidences, km_between(points, answers(truths, author_hashes)[0])])
    return np.concatenate(found, axis=1)


def cost_row(corpus, segments):
    start = time.process_time()
    inferences = infer_places(corpus, segments, geocoder)
    middle = time.process_time()
    sources = with_inferred(corpus, inferences, weight=WEIGHT).table.place_features.sources
    seconds = f"{middle - start:.2f} s", f"{time.process_time() - middle:.3f} s"
    posts = (
        len(corpus.table.slots),
        (sources == PlaceSource.OWN).sum(),
        (sources == PlaceSource.INFERRED).sum(),
    )
    return [*(f"{each:,}" for each in posts), *seconds]


def story_cells(corpus, segments, state, info):
    """Of `strongest` stories between random entities: those that change, and those with a place-only hop."""
    active = np.flatnonzero(np.bincount(corpus.table.members.ids) > 1)
    pairs = random_pairs(np.random.default_rng(0), active, PAIRS)
    told = []
    for each in (corpus, with_inferred(corpus, infer_places(corpus, segments, geocoder), weight=WEIGHT)):
        loaded = LoadedSnapshot(
            build_snapshot(each, parse_weights("default")), info, state.post, view_bytes=1 << 30
        )
        told.append(
            [
                ask(loaded, *(corpus.entities[end].id for end in pair), route="strongest").stories[:1]
                for pair in pairs
            ]
        )
    changed = sum([*map(names, before)] != [*map(names, after)] for before, after in zip(*told, strict=True))
    bare = [
        sum(any(hop.relation == "shared_place" for story in some for hop in story.hops) for some in stories)
        for stories in told
    ]
    return [changed, f"{bare[0]} → {bare[1]}"]


def corpus_row(data, name):
    """Prints the calibration too, if the corpus has geotags."""
    folder = folder_of(data, name)
    built = folder.newest()
    with closing(StateReader(folder.snapshots / str(built.id) / "posts")) as state:
        segments = [merge_segments(list(state.segments()))]
        corpus = build_corpus(segments, authors="mentioned", locating=PlaceOptions(geocoder.find_cell, 0.0))
        row = [name, *cost_row(corpus, segments)]
        if not len(corpus.table.place_features.tagged):
            return [*row, "", ""]
        print_calibration(name, *held_out(corpus, segments))
        return row + story_cells(corpus, segments, state, SnapshotInfo(built.id, built.built, built.posts))


def main():
    parser = parser_for(__doc__)
    parser.add_argument("--tuning", action="store_true", help="cross-validate within GeoText's dev users")
    arguments = parser.parse_args()
    print_geotext(arguments.data, tuning=arguments.tuning)
    if not arguments.tuning:
        print_commuters()
        rows = [corpus_row(arguments.data, name) for name in arguments.corpora]
        print_table(
            [
                "",
                "Posts",
                "Own place",
                "Inferred place",
                "Inferring",
                "Applying",
                "Stories changed",
                "With a hop on a place alone",
            ],
            rows,
        )


if __name__ == "__main__":
    main()
