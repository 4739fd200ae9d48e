"""The values in a table's cells, as spreadsheets, pandas and R write them."""

import ast
import json
import re

from storyline.posts.limits import MAX_STORED_BYTES, Refused

NO_TEXT = frozenset(("", "#N/A", "#NAME?", "#VALUE!", "#REF!", "#DIV/0!", "#NUM!", "#ERROR!"))
BLANK = NO_TEXT | {"NA", "N/A", "n/a", "NaN", "nan", "NaT", "None", "null", "NULL", "\\N"}

_ROUNDED = re.compile(r"[0-9](?:[.,][0-9]+)?[eE]\+?[0-9]{1,2}")
_WHOLE = re.compile(r"""(?:="|')?([0-9]+)(?:[.,]0+)?["']?""")
_GROUPED = re.compile(r"-?[0-9]{1,3}(?:[.,][0-9]{3}){2,}")  # a spreadsheet has lost the decimal point
_NUMBER_SIGNS = str.maketrans(",．−－", "..--")
_ITEM_KEYS = ("expanded_url", "url", "screen_name", "username", "tag", "text", "name")


def whole_id(cell: str) -> str | None:
    """The id in the cell; None if there is none, or a spreadsheet rounded it to one that others share."""
    if not cell.isdigit():
        cell = cell.strip()
        if cell in BLANK or _ROUNDED.fullmatch(cell):
            return None
        if (whole := _WHOLE.fullmatch(cell)) is None:
            return cell
        cell = whole[1]
    return None if len(cell) > 16 and cell.endswith("00000000") else cell


def coordinate(cell: str) -> float | None:
    if cell in BLANK or _GROUPED.fullmatch(cell):
        return None
    try:
        return float(cell.translate(_NUMBER_SIGNS))
    except ValueError:
        raise Refused("bad_field", f"can't read the coordinate {cell!r}; write it like -1.55") from None


def nested_value(cell: str) -> object:
    """The list or mapping that the cell holds as JSON or as Python prints it; None for anything else."""
    if not cell.startswith(("[", "{")) or len(cell) > MAX_STORED_BYTES:
        return None
    try:
        try:
            return json.loads(cell)
        except ValueError:
            return json.loads(json.dumps(ast.literal_eval(cell)))
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):  # all that literal_eval raises
        return None


def items(cell: str, separator: str) -> list[str]:
    """The items of a list, written as one or with a `separator` (a pattern) between them."""
    value = nested_value(cell)
    if not isinstance(value, list):
        value = [] if cell in BLANK else re.split(separator, cell.strip("[]"))
    found = [next(filter(None, map(v.get, _ITEM_KEYS)), None) if isinstance(v, dict) else v for v in value]
    return [item.strip() for item in found if isinstance(item, str) and item.strip()]
