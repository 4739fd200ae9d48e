"""Rebuilds a platform's JSON record from a row that pandas wrote, with nested objects printed in cells."""

from collections.abc import Iterable, Mapping

from storyline.posts.formats.tabular.cells import BLANK, nested_value, whole_id
from storyline.posts.formats.tabular.columns import FIELDS, plain_name

_TEXT_NAMES = frozenset([*FIELDS["post"]["text"], "desc", "title", "selftext"])
_FLAGS = {"True": True, "False": False, "TRUE": True, "FALSE": False}


def has_objects(row: Iterable[str]) -> bool:
    """Whether any cell looks like a printed object, or a list of them."""
    return any(cell.startswith(("{'", '{"', "[{")) for cell in row)


def from_row(cells: Mapping[str, str]) -> dict[str, object]:
    """Returns the record that the row was made from. Numbers stay text, which the formats accept."""
    return {name: _parse_cell(name, cell) for name, cell in cells.items()}


def _parse_cell(name: str, cell: str) -> object:
    if plain_name(name) in _TEXT_NAMES:  # Telegram's text may be a list of styled parts
        return (cell.startswith("[") and "'type':" in cell and nested_value(cell)) or cell
    if cell in BLANK:
        return None
    if cell[0] in "[{":
        return value if (value := nested_value(cell)) is not None else cell
    if name.endswith(("id", "Id", "id_str")):
        return whole_id(cell)
    if cell[0] == "-" and cell[1:].isdecimal() and len(cell) < 16:
        return int(cell)
    return _FLAGS.get(cell, cell)
