"""A reply as a file."""

import msgspec

from storyline.exports import StoryFormat
from storyline.exports.picture import picture_of
from storyline.exports.report import report_of
from storyline.exports.sheet import sheet_of
from storyline.stories.messages import Reply


def export_story(reply: Reply, format: StoryFormat) -> bytes:
    """A reply without a story makes a file too, which says why."""
    if format == "json":
        return msgspec.json.format(msgspec.json.encode(reply)) + b"\n"
    return {"html": report_of, "svg": picture_of, "csv": sheet_of}[format](reply).encode()
