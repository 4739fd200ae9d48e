"""A reply as a file."""

import msgspec

from storyline.exports import StoryFormat
from storyline.exports.csv import render_csv
from storyline.exports.markup import render
from storyline.exports.svg import render_svg
from storyline.messages.stories import Reply


def export_story(reply: Reply, format: StoryFormat) -> bytes:
    """Returns a reply as an HTML, SVG, JSON or CSV file. One without a story makes a file that says why."""
    if format == "json":
        return msgspec.json.format(msgspec.json.encode(reply)) + b"\n"
    if format == "html":
        return render("page.html", reply=reply).encode()
    return {"svg": render_svg, "csv": render_csv}[format](reply).encode()
