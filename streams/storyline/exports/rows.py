"""The rows of an evidence file: one for each post of a selection, or behind each part of a story."""

from collections.abc import Callable, Iterator
from functools import partial

from msgspec.structs import asdict

from storyline.exports.outline import stories_shown, story_steps
from storyline.exports.phrases import distinct_stories, format_entity, format_topic
from storyline.exports.provenance import Provenance
from storyline.exports.tables import Columns, Row
from storyline.messages.common import Quote
from storyline.messages.stories import Evidence, Reply, Request

# Given two entities' ids, a piece of their evidence or None for their direct posts, and the posts quoted.
PostRows = Callable[[tuple[str, str], Evidence | None, list[Quote]], Iterator[Row]]

_QUOTE: Columns = {"time_utc": "time", "author": "text", "text": "text", "url": "text", "post": "text"}
_SPEAKERS: Columns = dict.fromkeys(("author_name", "reposted_by", "reposter_name"), "text")
_DETAILS: Columns = {
    **dict.fromkeys(("id", "platform", "lang", "parent", "quoted", "copy_of"), "text"),
    **dict.fromkeys(("likes", "reposts", "replies", "quotes", "views"), "count"),
    **dict.fromkeys(("entities", "hashtags", "mentions", "links", "reposters"), "texts"),
    **dict.fromkeys(Provenance.__struct_fields__, "text"),
}
POST_COLUMNS: Columns = _QUOTE | _SPEAKERS | _DETAILS
STORY_COLUMNS: Columns = {
    **{"story": "count", "route": "text", "hop": "count", "from": "text", "to": "text", "relation": "text"},
    **{"evidence": "text", "value": "text", "count": "count", "share": "number", **_QUOTE},
    **{"chance": "number", "similarity": "number", "strength": "number", "weakest": "flag", "topic": "text"},
    **_SPEAKERS,
    **_DETAILS,
}


def story_rows(reply: Reply, request: Request, post_rows: PostRows | None = None) -> Iterator[Row]:
    """Yields the direct posts, and then those of each piece of evidence. By default, only those quoted.

    The stories are those of a report. If it would have no post at all, they are all the reply's.
    """
    post_rows = post_rows or (lambda _, __, quotes: map(quote_row, quotes))
    if reply.direct.count:
        start, end = reply.ends
        direct: Row = {"route": "direct", "count": reply.direct.count, "from": start.name, "to": end.name}
        yield from (direct | post for post in post_rows((start.id, end.id), None, reply.direct.posts))
    shown = stories_shown(reply, request)
    for number, (story, _) in enumerate(shown if shown or reply.direct.count else distinct_stories(reply), 1):
        for step in story_steps(story):
            hop: Row = {
                "story": number,
                "route": story.route,
                "hop": step.number,
                "from": step.left.name,
                "to": step.right.name,
                "relation": step.hop.relation,
                "chance": story.chance,
                "similarity": step.hop.similarity,
                "strength": step.hop.strength,
                "weakest": step.weakest,
                "topic": format_topic(step.hop.topic) if step.hop.topic else None,
            }
            posts = partial(post_rows, (step.left.id, step.right.id))
            for evidence in step.hop.evidence:
                piece = hop | _evidence_row(evidence)
                yield from (
                    piece | post for post in (posts(evidence, evidence.posts) if evidence.posts else [{}])
                )


def quote_row(quote: Quote) -> Row:
    """Returns the cells that a quote fills."""
    return {
        "time_utc": quote.time,
        "author": quote.author,
        "author_name": quote.author_name,
        "reposted_by": quote.reposted_by,
        "reposter_name": quote.reposter_name,
        "text": quote.text,
        "url": quote.url,
        "post": f"post:{quote.id}",  # as `avoid` takes it; Excel would round a bare id to 15 digits
        "id": quote.id,
    }


def with_provenance(rows: Iterator[Row], provenance: Provenance) -> Iterator[Row]:
    """Adds the provenance to the first row, so that every row of the file is still a post."""
    for row in rows:
        yield row | asdict(provenance)
        yield from rows


def _evidence_row(evidence: Evidence) -> Row:
    value = evidence.value or ", ".join(map(format_entity, evidence.followers))
    return {"evidence": evidence.kind, "value": value, "count": evidence.count, "share": evidence.share}
