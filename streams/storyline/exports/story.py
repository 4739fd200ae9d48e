"""A reply as a file."""

import msgspec

from storyline.exports import StoryFormat
from storyline.exports.csv import sheet_of
from storyline.exports.markup import render
from storyline.exports.svg import picture_of
from storyline.messages.stories import Reply


def export_story(reply: Reply, format: StoryFormat) -> bytes:
    """A reply without a story makes a file too, which says why."""
    if format == "json":
        return msgspec.json.format(msgspec.json.encode(reply)) + b"\n"
    if format == "html":
        return render("page.html", reply=reply).encode()
    return {"svg": picture_of, "csv": sheet_of}[format](reply).encode()
