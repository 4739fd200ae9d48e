"""Evidence files: every post of a selection or behind a story, read from a snapshot."""

from collections.abc import Iterator

from storyline.arrays.types import Ids
from storyline.corpus.table import Part
from storyline.exports.provenance import describe_export
from storyline.exports.rows import POST_COLUMNS, STORY_COLUMNS, quote_row, story_rows, with_provenance
from storyline.exports.story import export_story
from storyline.exports.tables import Row, write_table
from storyline.messages.common import Quote
from storyline.messages.files import File, PostFileQuery, StoryFileQuery
from storyline.messages.selection import Selection
from storyline.messages.stories import Evidence
from storyline.posts.records import Engagement
from storyline.queries.selection import select_posts
from storyline.snapshot.actions import UNKNOWN
from storyline.snapshot.guesses import noting_guesses
from storyline.snapshot.loaded import LoadedSnapshot
from storyline.stories.answer import answer_request

_BATCH = 1000


def export_posts(snapshot: LoadedSnapshot, query: PostFileQuery) -> File:
    """Returns a file with a row for each post of a selection, oldest first."""
    with noting_guesses() as guesses:
        rows = _post_rows(snapshot, select_posts(snapshot, query))
    provenance = describe_export(query, snapshot.info, snapshot.data.corrections, guesses.values())
    return File(chunks=write_table(with_provenance(rows, provenance), POST_COLUMNS, query.format))


def export_reply(snapshot: LoadedSnapshot, query: StoryFileQuery) -> File:
    """Answers a request, and returns the reply as a file. A table has every post that the reply counts."""
    request, format = query.request, query.format
    reply, corrections = answer_request(snapshot, request), snapshot.data.corrections
    if format == "html" or format == "svg" or format == "json":
        return File(chunks=[export_story(reply, format, request, corrections)])

    def post_rows(hop: tuple[str, str], evidence: Evidence | None, _: list[Quote]) -> Iterator[Row]:
        piece = f"{evidence.kind}:{evidence.value or ''}" if evidence else None
        limits = {
            name: getattr(request, name) for name in ("since", "until", "topic", "focus", "avoid", "kinds")
        }
        return _post_rows(snapshot, select_posts(snapshot, Selection(hop=hop, evidence=piece, **limits)))

    provenance = describe_export(request, snapshot.info, corrections, reply.warnings)
    rows = with_provenance(story_rows(reply, request, post_rows), provenance)
    return File(chunks=write_table(rows, STORY_COLUMNS, format))


def _post_rows(snapshot: LoadedSnapshot, posts: Ids) -> Iterator[Row]:
    for start in range(0, len(posts), _BATCH):
        batch = posts[start : start + _BATCH]
        for post, counts in zip(
            batch.tolist(), snapshot.data.actions.engagement_counts(batch).tolist(), strict=True
        ):
            engagement = zip(Engagement.__struct_fields__, counts, strict=True)
            yield _post_row(snapshot, post) | {name: count for name, count in engagement if count != UNKNOWN}


def _post_row(snapshot: LoadedSnapshot, post: int) -> Row:
    whole, table, actions = snapshot.whole, snapshot.data.table, snapshot.data.actions
    said, original = whole.observation(post).post, int(table.copy_groups[post])
    parts = table.parts[table.members.starts[post] : table.members.starts[post + 1]].tolist()
    members = zip(table.members.row(post).tolist(), parts, strict=True)
    return quote_row(whole.quote(post)) | {
        "platform": said.platform,
        "lang": said.lang,
        "parent": said.parent_id and f"post:{said.parent_id}",
        "quoted": said.quoted_id and f"post:{said.quoted_id}",
        "copy_of": None if original == post else f"post:{whole.observation(original).key}",
        "entities": [whole.entity(entity).name for entity, part in members if part != Part.AUTHOR],
        "hashtags": list(said.hashtags),
        "mentions": list(said.mentions),
        "links": list(said.links),
        "reposters": [
            actions.handle(each) for each in actions.reposters.row(post).tolist() if each != UNKNOWN
        ],
    }
