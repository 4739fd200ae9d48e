"""Reports which columns gave a file's main fields, and which values were left out."""

from collections import Counter

from storyline.posts.formats.tabular.columns import Columns
from storyline.posts.records import Post
from storyline.tallies import Tallies, sum_tallies

_SHOWN = {
    "post": ("text", "time", "author", "id"),
    "profile": ("handle", "id", "name"),
    "follow": ("follower", "followed"),
    "roster": ("name", "aliases", "handle", "id", "ticker"),
}
_ALSO_GIVEN_BY = {"text": "names", "time": "clock", "author": "author_id", "name": "last_name"}
_HEADINGS_SHOWN = 3


class ReadReport:
    """Collects how a file was read, over all its sheets, members and shapes of record."""

    def __init__(self) -> None:
        self.notes: Counter[str] = Counter()  # as a `RowReader` counts them
        self.formats: dict[
            str, str
        ] = {}  # those read by their own fixed keys, and what their first post lacks
        self._kinds: dict[str, None] = {}
        self._headings: dict[str, dict[str, None]] = {}
        self._candidates: dict[str, str] = {}
        self._layout = ""

    def add_format(self, name: str, first: Post | None = None) -> None:
        """Notes a format that is read by its fixed keys, and what its first post lacks."""
        fields = {"time": first.time_ms, "author": first.author or first.reposted_by} if first else {}
        self.formats[name] = " or ".join(field for field, value in fields.items() if not value)

    def add_columns(self, columns: Columns) -> None:
        """Notes which columns of a table gave each field."""
        self._kinds[columns.kind] = None
        if columns.layout.name:
            self._layout = columns.layout.name
        for field, positions in columns.positions.items():
            if field != "author_id" or "author" not in columns.positions:
                known = self._headings.setdefault(f"{columns.kind} {field}", {})
                known |= dict.fromkeys(map(columns.heading, positions))
        self._candidates |= {field: columns.heading(at) for field, at in columns.candidates.items()}

    def has_column(self, field: str) -> bool:
        """Whether a column or key has been found for this field of a post."""
        return f"post {field}" in self._headings

    def describe(self) -> str:
        """Returns one line, such as `text from Message, time from Date, no author, id from URL`."""
        parts = [
            f"text, time, author and id from the fixed keys of each {name}"
            + (f" (the first has no {lacking})" if lacking else "")
            for name, lacking in self.formats.items()
        ]
        for kind in self._kinds:
            fields = ", ".join(self._describe_field(kind, field) for field in _SHOWN[kind])
            layout = {"post": self._layout, "roster": ""}.get(kind, f"{kind}s")
            parts.append(f"{fields} ({layout})" if layout else fields)
        if lost := {field: count for field, count in self.notes.items() if field.isidentifier()}:
            counts = ", ".join(f"{field} {count:,}" for field, count in lost.items())
            parts.append(f"unreadable values left out: {counts}")
        return "; ".join(parts)

    def add_to(self, tallies: Tallies | None) -> Tallies | None:
        """Returns the tallies, plus the unreadable values that were left out before sending."""
        lost = sum(count for note, count in self.notes.items() if note.isidentifier())
        return sum_tallies([tallies, Tallies(unreadable_values=lost)])

    def lacks_something(self) -> bool:
        """Whether the report has a note that calls for a warning."""
        return any(self.formats.values()) or any(" from " not in note for note in self.notes)

    def _describe_field(self, kind: str, field: str) -> str:
        derived = [note.split()[-1] for note in +self.notes if note.startswith(f"{field} from ")]
        derived += ["permalink"] if derived == ["id"] and self.notes["id from permalink"] else []
        sources = (field, _ALSO_GIVEN_BY.get(field), *derived)
        headings = list({name: None for each in sources for name in self._headings.get(f"{kind} {each}", ())})
        if not headings:
            column = self._candidates.get(field)
            return f"no {field}" + (
                f' (if {column} holds it, use --column "{field}={column}")' if column else ""
            )
        missing = self.notes[f"no {field}"]
        gaps = f" (missing in {missing:,})" if missing else ""
        return f"{field} from {' + '.join(headings[:_HEADINGS_SHOWN])}{gaps}"
