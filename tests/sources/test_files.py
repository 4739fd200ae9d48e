import bz2
import gzip
import io
import json
import lzma
import os
import sys
import zipfile
from collections import Counter
from pathlib import Path
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from storyline.posts.records import Deletion, Follow, LocationDeletion, Notice, Post, Profile, Rejection
from storyline.sources.containers import zstd
from storyline.sources.files import ReadOptions, UnreadableFile, find_files, other_files, read_file
from storyline.sources.json_stream import _segments
from tests.posts import examples
from tests.posts.fuzzing import SCALE, check_parses_soundly, mutate_bytes
from tests.sources.reading import ARCHIVE, read, read_all, read_lines, saved, tarred, workbook, zipped

OBJECTS = [{"id": "1", "text": 'Fog } "é" \\'}, {"id": "2", "text": "[Rain {"}]
POSTS = [Post(each["text"], each["id"]) for each in OBJECTS]
LINES = "".join(json.dumps(each) + "\n" for each in OBJECTS).encode()


SAVED_AS = {
    "lines": LINES,
    "Windows": b"\xef\xbb\xbf" + LINES.replace(b"\n", b"\r\n"),
    "old Mac": LINES.replace(b"\n", b"\r"),
    "array": json.dumps(OBJECTS).encode(),
    "pretty array": json.dumps(OBJECTS, indent=2).replace("\n", "\r\n").encode(),
    "array with a last comma": b"[\n" + LINES.replace(b"\n", b",\n") + b"]",
    "pretty objects": "".join(json.dumps(each, indent=1) for each in OBJECTS).encode(),
    "envelope": json.dumps({"count": 2, "tweets": OBJECTS, "meta": {"next": "a"}, "n": 1}, indent=2).encode(),
    "strings": "\n".join(json.dumps(json.dumps(each)) for each in OBJECTS).encode(),
    "gz": gzip.compress(LINES[:20], mtime=0) + gzip.compress(LINES[20:], mtime=0),
    "bz2": bz2.compress(LINES),
    "xz": lzma.compress(LINES),
    "zst": zstd.compress(LINES),
    "zip": zipped({"README.txt": "About", "__MACOSX/._a": "\0", "a/posts.jsonl": LINES}),
    "tar": gzip.compress(tarred("00/01.json.bz2", bz2.compress(LINES)), mtime=0),
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_reads_as_json_lines_whatever_its_name(tmp_path, way):
    assert read(saved(tmp_path, SAVED_AS[way], "posts.csv")) == POSTS


def test_standard_input(monkeypatch):
    reading, writing = os.pipe()
    os.write(writing, SAVED_AS["gz"])
    os.close(writing)
    with os.fdopen(reading) as pipe:
        monkeypatch.setattr(sys, "stdin", pipe)
        assert [read(path) for path in find_files([Path("-")])] == [POSTS]


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.dictionaries(st.text('{}"\\a'), st.text('{}[]"\\\n é'))), st.integers(1, 9))
def test_objects_are_found_wherever_chunks_end(objects, size):
    text, found = json.dumps(objects, indent=1), [""]
    for segment, inside, ends in _segments(text[at : at + size] for at in range(0, len(text), size)):
        found[-1] += segment * inside
        found += [""] * ends
    assert list(map(json.loads, found[:-1])) == objects


def outline(path):
    return [
        (line, record.code if isinstance(record, Rejection) else record) for line, record in read_lines(path)
    ]


def test_broken_lines_are_reported_and_the_rest_is_read(tmp_path):
    path = saved(tmp_path, b'of a cut line"}\n' + LINES + b'\n{"text": "a\n' + LINES[:-9])
    assert outline(path) == [
        *((1, "malformed"), (2, POSTS[0]), (3, POSTS[1]), (4, Notice("blank"))),
        *((5, "malformed"), (6, POSTS[0]), (7, "malformed")),
    ]


def test_broken_and_cut_off_array(tmp_path):
    path = saved(tmp_path, '[\n{"text": oops},\n7,\n{\n"text": "a"\n},\n{"text": "cut')
    assert outline(path) == [(2, "malformed"), (3, "unknown_format"), (4, Post("a")), (7, "malformed")]


@pytest.mark.parametrize("compress", [gzip.compress, lzma.compress])
def test_cut_off_compressed_file_gives_what_it_has(tmp_path, compress):
    random = Random(0)
    data = compress("".join(f'{{"text": "{random.random()}"}}\n' for _ in range(5000)).encode())
    *posts, rejection = read(saved(tmp_path, data[:-200]))
    assert 4900 < len(posts) < 5000
    assert rejection.reason == "the compressed file is cut off here"


def test_options_apply_to_flat_json(tmp_path):
    path = saved(tmp_path, '{"m": {"was": "Fog"}, "date": "1/5/2015 21:30"}\n' + json.dumps(examples.v1()))
    flat, tweet = read(path, columns={"text": "m.was"}, date_order="dmy")
    assert (flat, tweet.text) == (Post("Fog", time_ms=examples.TIME_MS + 86_400_000), "Hello")


def test_record_too_large_for_a_message_is_split(tmp_path):
    page = {"data": [{"id": str(n), "text": "a" * 2000} for n in range(1, 501)], "includes": {}}
    assert [post.id for post in read(saved(tmp_path, json.dumps(page)))] == [str(n) for n in range(1, 501)]


def test_long_envelopes_are_cut_into_their_posts(tmp_path):
    page = json.dumps({"statuses": OBJECTS * 1500, "search_metadata": {"count": 3000}})
    path = saved(tmp_path, f"{page}\n{page}\n")
    assert len(list(read_file(path, options=ReadOptions()))) == 6000
    assert read(path) == POSTS * 3000


def test_folders(tmp_path):
    for name in ("b/2.csv", "a.jsonl", "README.md", "LICENSE-MIT", ".git/config", "~$a.xlsx", "b/chart.png"):
        saved(tmp_path, "", name)
    named = tmp_path / "README.md"
    assert find_files([tmp_path, named]) == [tmp_path / "a.jsonl", tmp_path / "b/2.csv", named]
    assert list(map(str, other_files(tmp_path))) == ["LICENSE-MIT", "README.md", "b/chart.png"]


def test_progress_counts_bytes_on_disk(tmp_path):
    path, seen = saved(tmp_path, gzip.compress(LINES * 5000, 0)), []
    assert len(list(read_file(path, options=ReadOptions(), on_progress=seen.append))) == 10_000
    assert seen == sorted(seen)
    assert seen[0] < seen[-1] == path.stat().st_size


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "it is empty"),
        (b"id,text\n", "it holds no records"),
        (b"day,count\nMonday,3\n", "expected posts, profiles or follows, but found the columns day, count"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "save it as xlsx or CSV"),
        (b"\xff\xd8\xff\xe0\0\x10JFIF", "it is binary"),
        (b"\x1f\x8b\x08\0\0\0\0\0\0\0" + b"\xff" * 20, "it is damaged"),
        (SAVED_AS["zip"][:-30], "it is damaged"),
        (gzip.compress(SAVED_AS["zip"]), "name the file itself"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unusable_files(tmp_path, content, message):
    with pytest.raises(UnreadableFile, match=f"posts: .*{message}"):
        read(saved(tmp_path, content))


def test_missing_file(tmp_path):
    with pytest.raises(UnreadableFile, match="absent: No such file"):
        read(tmp_path / "absent")


def unpacked_workbook():
    with zipfile.ZipFile(io.BytesIO(workbook([["id", "date", "text"], [1, 42124.5, "Fog"]]))) as book:
        return {
            name: book.read(name)
            for name in book.namelist()
            if name.startswith("xl/") and "theme" not in name
        }


FUZZED = {
    **SAVED_AS,
    "csv": b"id,date,time,user,text,urls,lat,lon,retweet\n"
    b'1,1/5/2015,9:30,a,"b\nc",[],1,2,1\n2,30/5/2015,,a,b,,,,\n',
    "twarc-csv": b'id,text,author_id,author.username,entities.urls\n1,"""a""",2,b,"[{""url"": ""a.b""}]"\n',
    "snscrape": b"url,content,renderedContent,user\nhttps://x.com/a/status/1,a,a,{'username': 'a'}\n",
    "follows": b"follower;followed\na;1\n",
    "archive": zipped(ARCHIVE),
    "files of an archive": {name: content.encode() for name, content in ARCHIVE.items()},
    "xlsx": unpacked_workbook(),
}


@pytest.mark.parametrize("way", FUZZED)
def test_mutated_files(tmp_path, way):
    random, original = Random(way), FUZZED[way]
    for _ in range(100 * SCALE):
        if isinstance(original, dict):
            name = random.choice(sorted(original))
            content = zipped(original | {name: mutate_bytes(original[name], random)})
        else:
            content = mutate_bytes(original, random)
        options = ReadOptions(date_order=random.choice([None, "dmy"]))
        try:
            for _, raw in read_file(saved(tmp_path, content), options=options):
                assert b"\n" not in raw
                check_parses_soundly(raw)
        except UnreadableFile as error:
            assert "posts: " in str(error)


@pytest.mark.parametrize(
    ("folder", "expected"),
    [
        ("formats/bluesky", {Post: 34, Follow: 7, Deletion: 4, Notice: 117}),
        ("formats/csv", {Post: 204}),
        ("formats/datasift", {Post: 1000}),
        ("formats/mastodon", {Post: 47}),
        ("formats/snscrape", {Post: 9409}),
        ("formats/twitwi", {Post: 192, Notice: 2}),  # two times in the year 0
        ("formats/v1_and_gnip", {Post: 66}),
        ("formats/v1_notices", {Post: 5, Deletion: 2, LocationDeletion: 2, Notice: 3}),
        ("formats/v1_old", {Post: 695}),
        ("formats/v2", {Post: 357, Profile: 96, Deletion: 2, Notice: 1, Rejection: 1}),  # a cut line
        ("tweets/spanish", {Post: 8192}),
        ("accounts/senate_follows", {Profile: 91, Follow: 3859}),
    ],
)
def test_public_samples(shared_data, folder, expected):
    records = read_all(shared_data / folder)
    assert Counter(map(type, records)) == expected


def test_gnip_and_v1_copies_of_the_same_tweets_agree(shared_data):
    gnip, v1 = (read(path) for path in find_files([shared_data / "formats/v1_and_gnip"]))
    # Gnip doesn't say which link of a quoted tweet is a further quote.
    for ours, theirs in zip(gnip, v1, strict=True):
        ours, theirs = (replace(post, engagement=None, quoted_id=None) for post in (ours, theirs))
        assert ours == theirs or (not theirs.links and replace(ours, links=(), cards=()) == theirs)
