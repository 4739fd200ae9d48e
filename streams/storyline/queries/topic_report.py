"""Answers the question of which topics some posts have, each over time and with its main entities."""

import numpy as np

from storyline.arrays.types import Ids, Longs
from storyline.corpus.table import Part, PostTable
from storyline.counts.identities import NO_TIME
from storyline.messages.common import Topic
from storyline.messages.queries import (
    TopicInfo,
    TopicList,
    TopicQuery,
)
from storyline.messages.selection import Selection
from storyline.posts.times import to_datetime
from storyline.queries.activity import bin_edges
from storyline.queries.selection import select_posts
from storyline.snapshot.loaded import LoadedSnapshot
from storyline.snapshot.reader import ViewReader

_READ = 2000  # posts of each topic, spread evenly
_ENTITIES = 5
_LEAST_SHARE = 0.03  # of a topic's posts, for an entity to be one of its main ones


def topic_report(snapshot: LoadedSnapshot, query: TopicQuery) -> TopicList:
    """Lists the largest topics of a period or an entity, each over time and with its main entities.

    Everything but a topic's words comes from the posts asked about.
    """
    whole, names, summaries = snapshot.whole, snapshot.views.topics, snapshot.data.topics
    entities = (query.entity,) if query.entity else ()
    posts = select_posts(
        snapshot,
        Selection(
            entities=entities,
            since=query.since,
            until=query.until,
            topic=query.topic,
            focus=query.focus,
            avoid=query.avoid,
        ),
    )
    table = whole.view.table
    chosen = np.zeros(len(table.slots), np.bool_)
    chosen[posts] = True
    by_topic = summaries.posts.keep(chosen[summaries.posts.ids])
    sizes = by_topic.lengths
    largest = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
    edges = bin_edges(table.times[posts], query.bins, strays=bool(query.since or query.until))
    return TopicList(
        count=len(largest),
        posts=len(posts),
        chatter=len(posts) - len(by_topic.ids),
        edges=[to_datetime(edge) for edge in edges.tolist()],
        topics=[
            _describe(
                whole,
                names[int(summaries.ids[row])],
                by_topic.row(row),
                summaries.example_among(row, by_topic.row(row), table.words),
                edges,
            )
            for row in largest[query.offset : query.offset + query.limit].tolist()
        ],
    )


def _describe(whole: ViewReader, topic: Topic, posts: Ids, example: int, edges: Longs) -> TopicInfo:
    times = whole.view.table.times[posts]
    dated = times[times > NO_TIME]
    return TopicInfo(
        id=topic.id,
        words=topic.words,
        posts=len(posts),
        first=to_datetime(int(dated[0])) if len(dated) else None,
        last=to_datetime(int(dated[-1])) if len(dated) else None,
        counts=np.diff(times.searchsorted(edges)).tolist(),
        entities=[whole.describe(entity) for entity in _main_entities(whole.view.table, posts)],
        example=whole.quote(example),
    )


def _main_entities(table: PostTable, posts: Ids) -> list[int]:
    """Those that the posts name or mention most. Who wrote them doesn't count."""
    read = posts[:: len(posts) // _READ + 1]
    _, positions = table.members.locate(read)
    spoken_of = table.members.ids[positions[table.parts[positions] != Part.AUTHOR]]
    entities, counts = np.unique(spoken_of, return_counts=True)
    order = np.argsort(-counts, kind="stable")[:_ENTITIES]
    return [int(entity) for entity in entities[order[counts[order] >= _LEAST_SHARE * len(read)]]]
