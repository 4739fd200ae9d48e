"""A row of a table, or a flat JSON object, to our own JSON."""

from collections.abc import Callable, Mapping, Sequence

from storyline.posts.formats.tabular.cells import BLANK, YES, whole_id
from storyline.posts.formats.tabular.columns import Columns
from storyline.posts.formats.tabular.post_rows import Notes, PostReader, Row
from storyline.posts.limits import InvalidRecord

# Takes the cells and one empty cell after them, which stands in for every column that the table lacks.
RowReader = Callable[[list[str], Notes], Sequence[Row]]

_MAX_ATTRIBUTES = 50


def row_reader(columns: Columns, sample: Sequence[Sequence[str]] | None = None) -> RowReader:
    """`sample` is the first rows of a table. Its other columns become a profile's attributes."""
    if columns.kind == "post":
        return PostReader(columns, sample).read
    positions = {field: at[0] for field, at in columns.positions.items()}
    if columns.kind == "follow":
        return lambda row, _: (_follow(_named(positions, row)),)
    others = {columns.header[at].strip(): at for at in columns.unused()[:_MAX_ATTRIBUTES] if sample}
    others.pop("", None)
    return lambda row, _: (_profile(_named(positions, row), _named(others, row)),)


def _named(positions: Mapping[str, int], row: Sequence[str]) -> dict[str, str]:
    """The cells that have a value, by field."""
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
