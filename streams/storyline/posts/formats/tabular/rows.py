"""Converts a table's row, or a flat JSON object, to our own JSON."""

import re
from collections.abc import Callable, Mapping, Sequence

from storyline.posts.formats.tabular.cells import BLANK, YES, items, whole_id
from storyline.posts.formats.tabular.columns import Columns
from storyline.posts.formats.tabular.post_rows import Notes, PostReader, Row
from storyline.posts.limits import InvalidRecord

# Takes the cells and one empty cell after them, which stands in for every column that the table lacks.
RowReader = Callable[[list[str], Notes], Sequence[Row]]

_MAX_ATTRIBUTES = 50
_BETWEEN_NAMES = re.compile(r"[;|\n]")  # a name may have a comma
_BETWEEN_WORDS = re.compile(r"[\s,;|]+")


def row_reader(columns: Columns, sample: Sequence[Sequence[str]] | None = None) -> RowReader:
    """Returns the converter for a table's rows. Unused columns become a profile's attributes.

    `sample` is a table's first rows, or None for flat JSON.
    """
    if columns.kind == "post":
        return PostReader(columns, sample).read
    positions = {field: at[0] for field, at in columns.positions.items()}
    if columns.kind == "follow":
        return lambda row, _: (_follow(_named(positions, row)),)
    others = {columns.header[at].strip(): at for at in columns.unused()[:_MAX_ATTRIBUTES]}
    others.pop("", None)
    if columns.kind == "roster":
        return lambda row, _: (_roster(_named(positions, row), _named(others, row)),)
    others = others if sample else {}
    return lambda row, _: (_profile(_named(positions, row), _named(others, row)),)


def _named(positions: Mapping[str, int], row: Sequence[str]) -> dict[str, str]:
    """Returns the cells that have a value, by field."""
    return {
        name: cell for name, at in positions.items() if row[at] and (cell := row[at].strip()) not in BLANK
    }


def _follow(cells: Mapping[str, str]) -> dict[str, object]:
    follow: dict[str, object] = {field: whole_id(cell) for field, cell in cells.items()}
    if len(follow) < 2 or None in follow.values():
        raise InvalidRecord("empty", "a follow needs two accounts, with ids that no spreadsheet has rounded")
    return follow


def _profile(cells: Mapping[str, str], attributes: Mapping[str, str]) -> dict[str, object]:
    if "handle" not in cells:
        raise InvalidRecord("empty", "the profile has no handle")
    verified, account_id = cells.get("verified", "").lower() in YES, whole_id(cells.get("id", ""))
    return {"profile": {**cells, "id": account_id, "verified": verified, "attributes": attributes or None}}


def _roster(cells: Mapping[str, str], attributes: Mapping[str, str]) -> dict[str, object]:
    """Returns a roster of this one row."""
    name = cells.get("name") or " ".join(filter(None, map(cells.get, ("first_name", "last_name"))))
    tickers = [f"${each.lstrip('$')}" for each in items(cells.get("ticker", ""), _BETWEEN_WORDS)]
    handles = items(cells.get("handle", ""), _BETWEEN_WORDS)
    aliases = items(cells.get("aliases", ""), _BETWEEN_NAMES)
    name = name or (aliases.pop(0) if aliases else "")
    row = {
        "name": name,
        "aliases": [*aliases, *tickers],
        "handles": [each.partition("?")[0].rstrip("/").rpartition("/")[2] for each in handles],  # of a link
        "ids": list(
            filter(
                None, map(whole_id, _BETWEEN_WORDS.split(cells.get("id", "").strip("[]").replace('"', "")))
            )
        ),
        "attributes": attributes,
    }
    if not (name or handles or row["ids"]):
        raise InvalidRecord("empty", "the row has no name, handle or id")
    return {"roster": {"name": "row", "rows": [row]}}
