"""A reply as CSV for a spreadsheet: a row for each post that it quotes."""

import csv
import io
import re
from collections.abc import Iterator

from storyline.exports.outline import story_steps
from storyline.exports.phrases import distinct_stories, format_entity, format_topic
from storyline.messages.common import Quote
from storyline.messages.stories import Evidence, Reply
from storyline.messages.wording import printable

Row = dict[str, str | float | None]

_COLUMNS = (
    *("story", "route", "hop", "from", "to", "relation", "evidence", "value", "count", "share"),
    *("time_utc", "author", "text", "url", "post", "chance", "similarity", "strength", "weakest", "topic"),
    *("author_name", "reposted_by", "reposter_name"),
)
_BYTE_ORDER_MARK = "\ufeff"  # without it, Excel reads UTF-8 as the local code page
_FORMULA = re.compile(r"[=+\-@＝＋－＠]")
_LONGEST_CELL = 32_000  # Excel spills what is past 32,767 into a new row


def render_csv(reply: Reply) -> str:
    """Returns a reply as CSV that Excel opens safely, with a row for each quoted post."""
    sheet = io.StringIO()
    writer = csv.DictWriter(sheet, _COLUMNS)
    writer.writeheader()
    writer.writerows({column: _cell(value) for column, value in row.items()} for row in _rows(reply))
    return _BYTE_ORDER_MARK + sheet.getvalue()


def _rows(reply: Reply) -> Iterator[Row]:
    for quote in reply.direct.posts:
        ends: Row = {"from": reply.ends[0].name, "to": reply.ends[-1].name}
        yield {"route": "direct", "count": reply.direct.count, **ends, **_post(quote)}
    for number, (story, _) in enumerate(distinct_stories(reply), 1):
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
            for evidence in step.hop.evidence:
                for post in map(_post, evidence.posts) if evidence.posts else [{}]:
                    yield hop | _evidence(evidence) | post


def _evidence(evidence: Evidence) -> Row:
    value = evidence.value or ", ".join(map(format_entity, evidence.followers))
    return {"evidence": evidence.kind, "value": value, "count": evidence.count, "share": evidence.share}


def _post(quote: Quote) -> Row:
    return {
        "time_utc": f"{quote.time:%Y-%m-%d %H:%M:%S}" if quote.time else None,
        "author": quote.author,
        "author_name": quote.author_name,
        "reposted_by": quote.reposted_by,
        "reposter_name": quote.reposter_name,
        "text": quote.text,
        "url": quote.url,
        "post": f"post:{quote.id}",  # as `avoid` takes it; Excel would round a bare id to 15 digits
    }


def _cell(value: str | float | None) -> str | float | None:
    """One line, so that no tab or return leads it, and behind an apostrophe if it could be a formula."""
    if not isinstance(value, str):
        return value
    text = printable(value)[:_LONGEST_CELL]
    return f"'{text}" if _FORMULA.match(text) else text
