"""Answers a story request from one snapshot. Kafka, HTTP and the command line all come here."""

from storyline.messages.common import EntityInfo
from storyline.messages.errors import ViewNotCached
from storyline.messages.stories import NOTABLE, Direct, Reply, Request
from storyline.messages.wording import format_namesake_warning, join_names
from storyline.snapshot.guesses import noting_guesses
from storyline.snapshot.loaded import LoadedSnapshot
from storyline.snapshot.text_search import parse_phrase
from storyline.snapshot.view import Scope
from storyline.stories.direct_summary import summarise_direct
from storyline.stories.doubts import find_doubtful, strip_hints
from storyline.stories.related import describe_end, warn_of_related
from storyline.stories.request import missing_post_ids, resolve_request
from storyline.stories.routes import find_stories

FEW_POSTS = 5


def answer_request(snapshot: LoadedSnapshot, request: Request, *, block: bool = True) -> Reply:
    """Returns the direct posts and stories that a request asks for, or raises `QueryError`.

    Unless `block`, it raises `ViewNotCached` in place of waiting for a view to be built.
    """
    with noting_guesses() as guesses:
        scope, resolved = resolve_request(snapshot, request)
    if not block and not snapshot.views.ready(scope):
        raise ViewNotCached
    reader = snapshot.views.get(scope)
    ends = resolved.stops[:1] if request.to is None else [resolved.stops[0], resolved.stops[-1]]
    described = [
        describe_end(
            snapshot, reader, end, resolved.stops, guessed=bool(guesses.keys() & snapshot.split_joined(text))
        )
        for end, text in zip(ends, filter(None, (request.start, request.to)), strict=True)
    ]
    direct, summary = reader.memoised(summarise_direct, *ends) if request.to else (Direct(), None)
    stories, chance, indirect_summary, prospect = find_stories(reader, resolved)
    names = " and ".join(end.name for end in described)
    nothing = f"No chain joins {names}" if request.to else f"No story leads out of {names}"
    limited = (
        scope._replace(joined=()) != Scope()
        or request.max_hops
        or request.avoid
        or request.via
        or request.indirect
    )
    doubtful, missing = find_doubtful(stories), missing_post_ids(snapshot, request)
    notable = direct.count > 0 or any(story.chance <= NOTABLE for story in stories)
    joined = (join_names([reader.part(each).name for each in group]) for group in scope.joined)
    warnings = [*guesses.values(), *(f"{each} are counted as one." for each in joined)]
    for end, other in zip(described, ends[::-1] if request.to else [None], strict=True):
        warnings += warn_of_related(snapshot, reader, end, other, notable=notable)
    return Reply(
        id=request.id,
        status="ok" if stories else "no_story",
        message=None if stories else f"{nothing}{' within these limits' if limited else ''}.",
        snapshot=snapshot.info,
        notable=notable,
        chance=chance,
        prospect=prospect,
        summary=summary or indirect_summary,
        ends=described,
        warnings=warnings
        + [_few_posts(end, scope) for end in described if end.posts < FEW_POSTS]
        + [
            f"{format_namesake_warning(each)} Check that both its hops mean the same one."
            for each in doubtful
        ]
        + [f"No post has the id {post!r}, so there is none to avoid." for post in missing],
        direct=direct,
        stories=list(map(strip_hints, stories)),
        doubtful=doubtful,
    )


def is_quick(snapshot: LoadedSnapshot, request: Request) -> bool:
    """Tells whether a request can be answered without a view, a search of the full graph or suggestions."""
    plain = request == Request(request.start, request.to, request.id, request.route)
    ends = (request.start, request.to)
    known = all(text and not parse_phrase(text) and len(snapshot.entities_named(text)) == 1 for text in ends)
    return plain and known and request.route != "epsilon"


def _few_posts(end: EntityInfo, scope: Scope) -> str:
    posts = {0: "no posts", 1: "only 1 post"}.get(end.posts, f"only {end.posts} posts")
    some = scope.posts or scope.rejected or scope.focus or scope.topic is not None
    return f"{end.name} is in {posts}{' of those asked about' if some else ''}."
