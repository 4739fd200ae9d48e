"""Streams the cells of an xlsx workbook.

This reads the XML itself and keeps the table of shared strings, which is all the text, on disk. Libraries
hold that table in memory, and so break two limits of docs/reference/inputs.md:

                           Peak MB, 20,000 rows   200,000 rows   A 450 MB cell, under a 400 MB cap
    this reader                              29             29   refused in 0.2 s
    openpyxl 3.1, read-only                  42            123   MemoryError
    python-calamine 0.12                     32             98   the process aborts
"""

import posixpath
import re
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from itertools import chain, islice
from xml.etree.ElementTree import Element, ParseError, XMLPullParser
from zipfile import ZipFile

from storyline.posts.formats.native import OwnPost
from storyline.posts.limits import MAX_ROW_CHARS, too_large
from storyline.sources.date_order import Rows, encode_rows
from storyline.sources.encode import rejection_message
from storyline.sources.options import Messages, ReadOptions, UnreadableFile
from storyline.sources.probe import read_parts
from storyline.sources.tables import HEADER_SEARCH_ROWS, Cells, find_header, no_header_error, read_rows

WORKBOOK = "xl/workbook.xml"
_STRINGS = "xl/sharedStrings.xml"
_MAX_XML_BYTES = 2 * MAX_ROW_CHARS
_MAX_COLUMNS = 16_384
_DAYS_FROM_1900_TO_1904 = 1462
_ESCAPE = re.compile(r"_x(00[0-9A-Fa-f]{2})_")
_DAYS = re.compile(r"[0-9]{5}(?:\.[0-9]+)?")


def read_workbook(book: ZipFile, name: str, options: ReadOptions) -> Messages:
    """Reads every sheet that has anything in it."""
    with closing(sqlite3.connect("", check_same_thread=False)) as strings:  # "" is a temporary file
        strings.execute("CREATE TABLE strings (text)")
        if _STRINGS in book.namelist():
            texts = ((_text(item),) for item in _elements(book, _STRINGS, "si"))
            strings.executemany("INSERT INTO strings VALUES (?)", texts)

        def shared(index: str) -> str:
            found = strings.execute("SELECT text FROM strings WHERE rowid = ? + 1", (index,)).fetchone()
            return str(found[0]) if found else ""

        mac = any(p.get("date1904") in ("1", "true") for p in _elements(book, WORKBOOK, "workbookPr"))
        yield from read_parts(
            (f"sheet {title}", _read_sheet(_rows(book, path, shared), name, options, days_from_1904=mac))
            for title, path in _sheets(book)
        )


def _sheets(book: ZipFile) -> Iterator[tuple[str, str]]:
    paths = {
        link.get("Id"): posixpath.normpath(posixpath.join("xl", link.get("Target", ""))).lstrip("/")
        for link in _elements(book, "xl/_rels/workbook.xml.rels", "Relationship")
    }
    for sheet in _elements(book, WORKBOOK, "sheet"):
        link_id = next((value for key, value in sheet.items() if key.endswith("}id")), None)
        yield sheet.get("name", ""), paths.get(link_id, "")


def _read_sheet(cells: Cells, name: str, options: ReadOptions, *, days_from_1904: bool) -> Messages:
    head = list(islice(cells, HEADER_SEARCH_ROWS))
    if not head:
        return
    first_rows = [row if isinstance(row, list) else [] for _, row in head]
    header = find_header(first_rows, name, options.columns)
    if header is None:
        raise no_header_error(first_rows, options.columns)
    width = len(header.names)
    body: Cells = (
        (line, (row + [""] * width)[:width] if isinstance(row, list) else row)
        for line, row in chain(head[header.body_start :], cells)
    )
    rows = read_rows(body, header, options)
    yield from encode_rows(_counted_from_1900(rows) if days_from_1904 else rows, options.date_order)


def _counted_from_1900(rows: Rows) -> Rows:
    for line, row in rows:
        for field in ("time", "repost_time"):
            if isinstance(row, OwnPost) and _DAYS.fullmatch(days := str(getattr(row, field))):
                setattr(row, field, float(days) + _DAYS_FROM_1900_TO_1904)
        yield line, row


def _rows(book: ZipFile, path: str, shared: Callable[[str], str]) -> Cells:
    """Yields a sheet's rows that aren't empty. A date is its number of days."""
    line = 0
    for element in _elements(book, path, "row"):
        number = element.get("r", "")
        line = int(number) if number.isdecimal() and len(number) < 10 else line + 1
        row: list[str] = []
        size = 0
        for cell in element:
            row += [""] * (_column(cell.get("r", "")) - len(row))
            row.append(_value(cell, shared))
            if (size := size + len(row[-1])) > MAX_ROW_CHARS:
                yield line, rejection_message(too_large("the row", MAX_ROW_CHARS, "characters"))
                break
        if 0 < size <= MAX_ROW_CHARS:
            yield line, row


def _column(reference: str) -> int:
    """Returns a cell reference's column from 0: 0 for A7, 27 for AB7."""
    number = 0
    for letter in reference.rstrip("0123456789")[:3]:
        number = number * 26 + ord(letter) - ord("A") + 1
    return min(number, _MAX_COLUMNS) - 1


def _value(cell: Element, shared: Callable[[str], str]) -> str:
    kind, space = cell.get("t"), cell.tag.removesuffix("c")
    if kind == "inlineStr":
        return "".join(map(_text, cell))
    value = cell.findtext(f"{space}v") or ""
    return shared(value) if kind == "s" else "" if kind == "e" else value


def _text(item: Element) -> str:
    """Returns a string's plain text, without the pronunciation guides that it may carry."""
    parts = chain.from_iterable(child if child.tag.endswith("}r") else [child] for child in item)
    text = "".join(part.text or "" for part in parts if part.tag.endswith("}t"))
    return _ESCAPE.sub(lambda match: chr(int(match[1], 16)), text) if "_x" in text else text


def _elements(book: ZipFile, path: str, tag: str) -> Iterator[Element]:
    """Yields each XML element with this tag, and then drops it from the tree."""
    parser: XMLPullParser[Element] = XMLPullParser(("start", "end"))
    parents: list[Element] = []
    suffix, unused = f"}}{tag}", 0
    try:
        with book.open(path) as stream:
            for chunk in iter(partial(stream.read, 1 << 16), b""):
                parser.feed(chunk)
                unused += len(chunk)
                for event, element in parser.read_events():  # type: ignore[misc]
                    assert isinstance(element, Element)
                    if event == "start":
                        parents.append(element)
                    elif parents.pop().tag.endswith(suffix) and parents:
                        yield element
                        parents[-1].remove(element)
                        unused = 0
                    elif element.tag.endswith("}sheetData"):
                        return  # what follows, such as a link for each row, can be large
                if unused > _MAX_XML_BYTES:
                    raise UnreadableFile(str(too_large("a row or text", _MAX_XML_BYTES, "bytes of XML")))
            parser.close()
    except (LookupError, ParseError) as error:
        raise UnreadableFile(f"the workbook is damaged ({error}); save it again") from error
