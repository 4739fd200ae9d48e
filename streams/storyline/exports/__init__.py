"""Stories and graphs as files for people and for other programs. Nothing here does I/O."""

from typing import Literal

StoryFormat = Literal["html", "svg", "json", "csv"]

MEDIA_TYPES = {
    "html": "text/html; charset=utf-8",
    "svg": "image/svg+xml",
    "json": "application/json",
    "csv": "text/csv; charset=utf-8",
    "graphml": "application/graphml+xml",
    "gexf": "application/gexf+xml",
}
