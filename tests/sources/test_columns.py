"""A post never lacks its time or author in silence, and an unreadable value costs only itself."""

import csv
import io
import json
from datetime import UTC, datetime

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from storyline.posts.parse import parse_record
from storyline.posts.records import Engagement, Notice, Post
from storyline.sources.containers import zstd
from storyline.sources.files import ReadOptions, UnreadableFile
from storyline.sources.frames import read_posts
from tests.sources.reading import read, report_on, saved, workbook

ID, TIME_MS = "1789928565765050508", 1_715_587_200_000
MOMENTS = [datetime(2024, 5, 13, 8), datetime(2024, 5, 14, 17, 40)]
CLEAN = [("Fog", TIME_MS, "ada_reed"), ("Rain", 1_715_708_400_000, "bo_ito")]


def essentials(posts):
    return [(post.text, post.time_ms, post.author) for post in posts]


def as_csv(columns):
    csv.writer(out := io.StringIO()).writerows([columns, *zip(*columns.values(), strict=True)])
    return out.getvalue()


def as_objects(columns):
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def as_parquet(columns):
    pq.write_table(pa.table(columns), out := io.BytesIO())
    return out.getvalue()


WRITERS = (
    as_csv,
    lambda columns: "\n".join(json.dumps(each, default=str) for each in as_objects(columns)),
    lambda columns: json.dumps({"data": as_objects(columns)}, default=str),
    lambda columns: workbook([list(columns), *zip(*columns.values(), strict=True)]),
)
HEADINGS = {
    "text": ["text", "Message", "Was"],
    "time": ["time", "Posted on", "Wann", "when", "column 3", None],
    "author": ["author", "Poster", "Wer", "sender_name", "X Handle", None],
}
TIMES = [MOMENTS, ["13/05/2024 08:00", "14/05/2024 17:40"], [1715587200, 1715708400]]
OTHERS = {
    "label": ["not_hate", "hate"],
    "scraped": ["2024-06-01 10:00", "2024-06-01 10:01"],
    "reply_to_user": ["@cy", "@di"],
    "followers": [45000, 1715000000],
}


@st.composite
def tables(draw):
    handles = [draw(st.sampled_from(["", "@"])) + author for _, _, author in CLEAN]
    values = {"text": ["Fog", "Rain"], "time": draw(st.sampled_from(TIMES)), "author": handles}
    names = {field: draw(st.sampled_from(headings)) for field, headings in HEADINGS.items()}
    columns = [(name, values[field]) for field, name in names.items() if name]
    columns += draw(st.lists(st.sampled_from(list(OTHERS.items())), unique_by=lambda each: each[0]))
    return dict(draw(st.permutations(columns)))


@settings(derandomize=True, deadline=None, database=None, max_examples=300)
@given(tables(), st.sampled_from(WRITERS))
def test_renamed_reordered_and_missing_columns(tmp_path_factory, columns, write):
    path = saved(tmp_path_factory.getbasetemp(), write(columns))
    if "Was" in columns:
        with pytest.raises(UnreadableFile, match="--column text="):
            read(path)
        return
    texts, times, authors = zip(*essentials(read(path)), strict=True)
    assert texts == ("Fog", "Rain")
    assert times == tuple(each[1] for each in CLEAN) or (
        times == (None, None) and "no time" in report_on(path)
    )
    for author, (_, _, clean) in zip(authors, CLEAN, strict=True):
        assert author == clean or (
            author is None and any(w in report_on(path) for w in ("no author", "missing"))
        )


@pytest.mark.parametrize("write", [*WRITERS, as_parquet])
def test_columns_that_plainly_hold_dates_and_handles(tmp_path, write):
    columns = {"Wer": ["@ada_reed", "@bo_ito"], "Wann": MOMENTS, "text": ["Fog", "Rain"]}
    assert essentials(read(path := saved(tmp_path, write(columns)))) == CLEAN
    assert report_on(path) == "text from text, time from Wann, author from Wer, no id"


def test_a_less_plain_column_is_asked_about(tmp_path):
    path = saved(tmp_path, "Wer,text\nada,Fog\nbo,Rain\n")
    assert 'no time, no author (if Wer holds it, use --column "author=Wer")' in report_on(path)


def test_two_columns_of_dates(tmp_path):
    path = saved(tmp_path, "a,b,text\n2024-05-13 08:00,2024-06-01,Fog\n")
    with pytest.raises(UnreadableFile, match="could be in 'a' or 'b'; choose with --column time=NAME"):
        read(path)
    assert [read(path, columns={"time": name})[0].time_ms for name in ("a", "")] == [TIME_MS, None]


@pytest.mark.parametrize("header", ["Día,Time", "date,Stunde"])
def test_day_and_time_of_day_under_other_names(tmp_path, header):
    assert read(saved(tmp_path, f"{header},text\n2024-05-13,08:00,Fog\n"))[0].time_ms == TIME_MS


@pytest.mark.parametrize(
    ("header", "name"),
    [("User Name,User Twitter Handle", "Ada"), ("Author,X Handle", "Ada"), ("user,login", "Ada Reed")],
)
def test_a_handle_beats_a_display_name(tmp_path, header, name):
    [post] = read(saved(tmp_path, f"{header},text\n{name},areed,Fog\n"))
    assert (post.author, post.profiles[0].name) == ("areed", name)


def test_gaps_and_unreadable_values_are_counted(tmp_path):
    header = "date,user,text,lat,lon,likes,edited,hashtags\n"
    path = saved(tmp_path, header + "2024-05-13 08:00,ada,Fog,absent,1,many,yes,{}\n,,Rain,,,1.2K,,\n")
    assert read(path) == [Post("Fog", None, TIME_MS, "ada"), Post("Rain", engagement=Engagement(1200))]
    assert report_on(path) == (
        "text from text, time from date (missing in 1), author from user (missing in 1), no id; "
        "unreadable values left out: lat 1, likes 1, edited 1"
    )


def test_a_flat_message_on_the_topic_counts_its_unreadable_value():
    post, notice = parse_record(b'{"content": "Fog", "latitude": "absent", "Wann": "2024-05-13 08:00"}')
    assert (post, notice) == (Post("Fog", time_ms=TIME_MS), Notice("unreadable_value"))


def test_our_own_fields_survive_beside_other_keys(tmp_path):
    [post] = read(saved(tmp_path, '{"text": "Fog", "created_at": "2024-05-13 08:00", "place": "Leeds"}'))
    assert (post.time_ms, post.place.name) == (TIME_MS, "Leeds")


def test_chosen_keys_apply_to_objects_with_pythons_nan(tmp_path):
    assert read(saved(tmp_path, '{"was": "Fog", "lat": NaN}'), columns={"text": "was"}) == [Post("Fog")]


def test_private_rows_are_not_kept(tmp_path):
    assert read(saved(tmp_path, "text,visibility\nPsst,direct\nFog,public\n")) == [
        Notice("private"),
        Post("Fog"),
    ]


@pytest.mark.parametrize(
    ("ids", "kept"),
    [
        (["1503298638443450000", "1503298638443450000"], [False, False]),
        (["593891234567891000", "593891234567892000"], [False, False]),
        ([*(str(int(ID) + n) for n in range(9)), "1503298638443450000"], [True] * 10),  # by chance
        (["9928565765050500"], [True]),
    ],
)
def test_ids_cut_to_fifteen_digits(tmp_path, ids, kept):
    posts = read(saved(tmp_path, as_csv({"id": ids, "text": ids})))
    assert [post.id is not None for post in posts] == kept


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        ({"id": ID, "date": "2024-05-13"}, (ID, TIME_MS, None)),
        ({"id": "7", "url": f"https://x.com/ada/status/{ID}"}, (ID, TIME_MS, "ada")),
        ({"user": "bo", "url": f"https://x.com/ada/status/{ID}"}, (None, None, "bo")),
        ({"id": ID, "url": f"https://example.org/posts/{ID}"}, (ID, None, None)),
        ({"id": "9928565765050508"}, ("9928565765050508", None, None)),
        ({"id": "c123456", "url": "https://www.instagram.com/p/Cabcdef/"}, ("row:c123456", None, None)),
        (
            {"user": "bo", "url": "https://www.instagram.com/p/Cab-cd_ef/"},
            ("Cab-cd_ef", None, "bo@instagram.com"),
        ),
        ({"permalink": "https://example.org/a"}, ("https://example.org/a", None, None)),
        (
            {"url": "https://m.example/@ada/1"},
            ("https://m.example/users/ada/statuses/1", None, "ada@m.example"),
        ),
    ],
)
def test_what_ids_and_permalinks_tell(tmp_path, row, expected):
    [post] = read(saved(tmp_path, as_csv({name: [cell] for name, cell in (row | {"text": "Fog"}).items()})))
    assert (post.id, post.time_ms, post.author) == expected


@pytest.mark.parametrize("nested", [False, True])
def test_parquet_types(tmp_path, nested):
    columns = {
        "id": [int(ID), None],
        "created_at": pa.array(
            [each.replace(tzinfo=UTC) for each in MOMENTS], pa.timestamp("ns", "Asia/Tokyo")
        ),
        "user": [{"username": author} if nested else author for _, _, author in CLEAN],
        "text": pa.array(["Fog", "Rain"]).dictionary_encode(),
        "hashtags": [["sea"], None],
        "likes": [3.0, float("nan")],
        "photo": [b"\xff", None],
    }
    posts = read(saved(tmp_path, content := as_parquet(columns)))
    assert essentials(posts) == CLEAN
    assert [(p.id, p.hashtags, p.engagement) for p in posts] == [
        (ID, ("sea",), Engagement(3)),
        (None, (), None),
    ]
    with pytest.raises(UnreadableFile, match="damaged or cut off"):
        read(saved(tmp_path, content[:-20]))


def test_zstd_with_a_long_window(tmp_path):
    packer = zstd.ZstdCompressor(options={zstd.CompressionParameter.window_log: 28})
    assert read(saved(tmp_path, packer.compress(b'{"text": "Fog"}') + packer.flush())) == [Post("Fog")]


COLUMNS = {"text": ["Fog", "Rain"], "Wann": MOMENTS, "user": ["ada_reed", "bo_ito"], "likes": [None, 1]}
NESTED = [{"text": t, "created_at": ms, "user": {"screen_name": a}} for t, ms, a in CLEAN]


@pytest.mark.parametrize(
    "posts",
    [
        pd.DataFrame(COLUMNS),
        pd.DataFrame(COLUMNS).convert_dtypes().set_index("Wann"),
        pd.DataFrame(COLUMNS).itertuples(),
        pd.DataFrame(NESTED),
        pl.DataFrame(COLUMNS),
        pl.DataFrame(COLUMNS).lazy(),
        as_objects(COLUMNS),
        map(json.dumps, NESTED),
        [Post(text, None, time_ms, author) for text, time_ms, author in CLEAN],
    ],
    ids=lambda posts: type(posts).__name__,
)
def test_posts_from_python(posts):
    assert (
        essentials(post for _, raw in read_posts(posts, ReadOptions()) for post in parse_record(raw)) == CLEAN
    )


@pytest.mark.parametrize("posts", ["posts.csv", {"text": "Fog"}, 7, pd.DataFrame({"a": [1]})])
def test_what_python_cannot_publish(posts):
    with pytest.raises(UnreadableFile, match=r"xpected"):
        list(read_posts(posts, ReadOptions()))
