"""A reply as a file, made from the reply alone."""

from collections.abc import Sequence

import msgspec

from storyline.exports.markup import render
from storyline.exports.provenance import describe_export
from storyline.exports.rows import STORY_COLUMNS, story_rows, with_provenance
from storyline.exports.svg import render_svg
from storyline.exports.tables import write_table
from storyline.messages.corrections import CorrectionInfo
from storyline.messages.files import StoryFormat
from storyline.messages.stories import Reply, Request

_ONLY_QUOTED = " This file has only the posts that the reply quotes."


def export_story(
    reply: Reply, format: StoryFormat, request: Request, corrections: Sequence[CorrectionInfo] | None = None
) -> bytes:
    """Returns a reply as a file. A table made here has only the quoted posts, and says so."""
    provenance = describe_export(request, reply.snapshot, corrections)
    match format:
        case "json":
            stated = msgspec.structs.asdict(reply) | {"request": request, "provenance": provenance}
            return msgspec.json.format(msgspec.json.encode(stated)) + b"\n"
        case "html":
            return render("page.html", reply=reply, request=request, provenance=provenance).encode()
        case "svg":
            return render_svg(reply, request, provenance).encode()
    provenance = msgspec.structs.replace(provenance, limits=provenance.limits + _ONLY_QUOTED)
    return b"".join(
        write_table(with_provenance(story_rows(reply, request), provenance), STORY_COLUMNS, format)
    )
