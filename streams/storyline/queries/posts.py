"""Lists the posts of a selection."""

from storyline.messages.queries import PostPage, PostQuery
from storyline.queries.selection import select_posts
from storyline.snapshot.loaded import LoadedSnapshot


def list_posts(snapshot: LoadedSnapshot, query: PostQuery) -> PostPage:
    """Returns one page of the posts that a query selects, newest first, and their number."""
    posts = select_posts(snapshot, query)
    page = posts[::-1][query.offset : query.offset + query.limit].tolist()
    return PostPage(count=len(posts), posts=[snapshot.whole.quote(post) for post in page])
