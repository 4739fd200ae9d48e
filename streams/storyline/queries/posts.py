"""Selects posts by their words, entities, topic, hop and period, and lists them."""

from functools import reduce

import numpy as np

from storyline.arrays.ops import intersection
from storyline.arrays.types import Ids
from storyline.messages.errors import QueryError
from storyline.messages.queries import PostPage, PostQuery
from storyline.snapshot.loaded import LoadedSnapshot
from storyline.snapshot.snapshot import lookup_words
from storyline.snapshot.text_search import search_posts
from storyline.snapshot.topic_labels import topic_posts
from storyline.snapshot.view import period_range
from storyline.stories.shared_features import posts_behind


def list_posts(snapshot: LoadedSnapshot, query: PostQuery) -> PostPage:
    """Returns one page of the posts that a query selects, newest first, and their number."""
    posts = select_posts(snapshot, query)
    page = posts[::-1][query.offset : query.offset + query.limit].tolist()
    return PostPage(count=len(posts), posts=[snapshot.whole.quote(post) for post in page])


def select_posts(snapshot: LoadedSnapshot, query: PostQuery) -> Ids:
    """Returns the posts that meet every condition of a query, ascending.

    A hop's posts are those of the whole snapshot's hop that fall in the period.
    """
    table, index = snapshot.whole.view.table, snapshot.whole.view.index
    words = (query.text or "").split()
    accounts = [word for word in words if word.startswith("@")]
    found = [index.by_entity.row(snapshot.find_entity(name)) for name in (*query.entities, *accounts)]
    if len(words) > len(accounts):
        if not len(lookup_words(table, [query.text or ""]).ids):
            raise QueryError(
                "bad_request", "Posts are searched by words and numbers, and not by signs or links."
            )
        found.append(search_posts(table, index, query.text or ""))
    if query.topic is not None:
        found.append(topic_posts(snapshot.data.topics, query.topic))
    if query.hop:
        found.append(posts_behind(snapshot.whole, *map(snapshot.find_entity, query.hop)))
    posts: Ids = reduce(intersection, found) if found else np.arange(len(table.slots), dtype=np.int32)
    if period := period_range(table, query.since, query.until):
        posts = posts[slice(*posts.searchsorted(period))]
    return posts
