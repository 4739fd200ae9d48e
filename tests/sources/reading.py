"""Shared by the tests of files."""

import io
import json
import tarfile
from contextlib import suppress
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from openpyxl import Workbook

from storyline.posts.parse import parse_record
from storyline.sources.files import NoPosts, ReadOptions, ReadReport, find_files, read_file


def script(name, items):
    """A file of a personal archive."""
    return f"window.YTD.{name} = {json.dumps(items, indent=2)}"


OWNER = {"email": "ada@example.org", "username": "Ada", "accountId": "7", "accountDisplayName": "Ada Quill"}
_TWEET = {"id": "2", "created_at": "Thu Apr 30 21:30:00 +0000 2015", "full_text": "Fog…"}
ARCHIVE = {
    "Your archive.html": "<html>",
    "assets/js/app.js": "let a;",
    "data/account.js": script("account.part0", [{"account": OWNER}]),
    "data/direct-messages.js": script("direct_messages.part0", [{"text": "private"}]),
    "data/follower.js": script("follower.part0", [{"follower": {"accountId": "8"}}]),
    "data/following.js": "window.YTD.following.part0 = [ ]",
    "data/note-tweet.js": script(
        "note_tweet.part0",
        [{"noteTweet": {"createdAt": "2015-04-30T21:30:00.000Z", "core": {"text": "Fog again"}}}],
    ),
    "data/tweets-part3.js": script(
        "tweets.part3", [{"tweet": _TWEET | {"geo": {"coordinates": ["53.8", "-1.55"]}}}]
    ),
}


def read_lines(path, **options):
    """(line, record) for everything in the file."""
    messages = list(read_file(path, options=ReadOptions(**options)))
    assert all(b"\n" not in raw and len(raw) <= 900_000 for _, raw in messages)
    return [(line, record) for line, raw in messages for record in parse_record(raw)]


def read(path, **options):
    return [record for _, record in read_lines(path, **options)]


def report_on(path, **options):
    """The line that says how the file was read."""
    report = ReadReport()
    list(read_file(path, options=ReadOptions(**options), report=report))
    return report.describe()


def read_all(folder):
    records = []
    for path in find_files([folder]):
        with suppress(NoPosts):
            records += read(path)
    return records


def zipped(files):
    with ZipFile(data := io.BytesIO(), "w", ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(ZipInfo(name), content, ZIP_DEFLATED)
    return data.getvalue()


def tarred(name, content):
    with tarfile.open(fileobj=(data := io.BytesIO()), mode="w") as archive:
        member = tarfile.TarInfo(name)
        member.size = len(content)
        archive.addfile(member, io.BytesIO(content))
    return data.getvalue()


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
