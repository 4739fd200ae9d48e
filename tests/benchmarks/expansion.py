"""Query expansion from one seed word for each event of tweets/crisislex, with all 26 events mixed.

Recall is over the event's posts that lack the seed; precision is over all posts that expansion adds. Every
other event, from the first, was used for tuning.
"""

import numpy as np

from storyline.counts.marks import hash_key
from storyline.posts.identity import post_key
from storyline.posts.parse import parse_record
from storyline.snapshot.focus import expand_matches, seeded_posts
from storyline.snapshot.post_index import build_post_index
from storyline.sources.files import ReadOptions, read_file
from tests.benchmarks.corpora import files_of, parser_for, print_table, snapshot_of

SEEDS = """wildfire costa guatemala emilia rescueph pablo amuay calgary bushfire bohol boston boate boulder
    glasgow lax megantic maring bronx queensland meteor sardegna bangladesh haze santiago yolanda texas"""


def events_of(data, table):
    """Each post's event, by the number of its file."""
    events = {}
    for event, path in enumerate(files_of(data, "crisislex")):
        records = (each for _, raw in read_file(path, options=ReadOptions()) for each in parse_record(raw))
        events |= {hash_key(post_key(post)): event for post in records}
    return np.array([events[key] for key in table.keys.tolist()])


def scores(table, events):
    """The recall and precision of each event."""
    index = build_post_index(table)
    for event, seed in enumerate(SEEDS.split()):
        matches = seeded_posts(table, index, seed)
        added = np.setdiff1d(expand_matches(table, index, matches).posts, matches)
        right = np.count_nonzero(events[added] == event)
        missed = np.count_nonzero(events == event) - np.count_nonzero(events[matches] == event)
        yield right / missed, right / max(len(added), 1)


def main():
    data = parser_for(__doc__).parse_args().data
    table = snapshot_of(data, "crisislex").table
    events, order = events_of(data, table), np.random.default_rng(0).permutation(len(table.slots))
    undated = table._replace(words=table.words.take(order), features=table.features.take(order))
    rows = []
    for title, found in (
        ("Dated by their ids", scores(table, events)),
        ("In random order", scores(undated, events[order])),
    ):
        found = np.array(list(found))
        parts = found[::2], found[1::2], found
        rows.append([title, *("{:.2f} / {:.2f}".format(*part.mean(axis=0)) for part in parts)])
    print_table(["Recall / precision", "Tuning events", "Other events", "All"], rows)


if __name__ == "__main__":
    main()
