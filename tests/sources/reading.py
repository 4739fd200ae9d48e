"""Shared by the tests of files."""

import io
from zipfile import ZIP_DEFLATED, ZipFile

from openpyxl import Workbook

from storyline.posts.parse import parse_record
from storyline.sources.files import ReadOptions, read_file


def read_lines(path, **options):
    """(line, record) for everything in the file."""
    messages = list(read_file(path, options=ReadOptions(**options)))
    assert all(b"\n" not in raw and len(raw) <= 900_000 for _, raw in messages)
    return [(line, record) for line, raw in messages for record in parse_record(raw)]


def read(path, **options):
    return [record for _, record in read_lines(path, **options)]


def saved(folder, content, name="posts"):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def workbook(*sheets, epoch=None):
    book = Workbook()
    book.epoch = epoch or book.epoch
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(data := io.BytesIO())
    return data.getvalue()


def write_excel_workbook(path, strings):
    """One column that points into a table of shared strings, as Excel writes it. `strings` are XML."""
    main = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
    with ZipFile(path, "w", ZIP_DEFLATED) as book:
        sheets = '<sheets xmlns:r="r"><sheet name="Posts" r:id="a"/></sheets>'
        book.writestr("xl/workbook.xml", f"<workbook {main}>{sheets}</workbook>")
        link = '<Relationship Id="a" Target="worksheets/sheet1.xml"/>'
        book.writestr("xl/_rels/workbook.xml.rels", f'<Relationships xmlns="r">{link}</Relationships>')
        book.writestr(
            "xl/sharedStrings.xml", f"<sst {main}>{''.join(f'<si>{s}</si>' for s in strings)}</sst>"
        )
        rows = "".join(f'<row><c r="B{n + 1}" t="s"><v>{n}</v></c></row>' for n in range(len(strings)))
        book.writestr(
            "xl/worksheets/sheet1.xml", f"<worksheet {main}><sheetData>{rows}</sheetData></worksheet>"
        )
