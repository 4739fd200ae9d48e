import csv
import io
from datetime import date, datetime, time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl.utils.datetime import MAC_EPOCH

from storyline.posts.identity import post_key
from storyline.posts.records import Follow, Post, Profile, Rejection
from storyline.sources.files import UnreadableFile
from tests.posts.examples import ID, TIME_MS
from tests.sources.reading import read, read_lines, saved, workbook, write_excel_workbook

CLEAN = 'id,created_at,username,text\n1,2015-04-30 21:30,Ada,"Fog, ""thick""\nand José"\n2,,Bo,Rain\n'
POSTS = [Post('Fog, "thick"\nand José', "row:1", TIME_MS, "ada"), Post("Rain", "row:2", None, "bo")]
ROWS = list(csv.reader(io.StringIO(CLEAN)))


def written(rows=ROWS, **dialect):
    csv.writer(out := io.StringIO(), **dialect).writerows(rows)
    return out.getvalue()


SAVED_AS = {
    "clean": CLEAN,
    "semicolons": written(delimiter=";"),
    "tabs": written(delimiter="\t"),
    "all quoted": written(quoting=csv.QUOTE_ALL),
    "old Mac": written(lineterminator="\r", quoting=csv.QUOTE_ALL),
    "BOM": "\ufeff" + CLEAN,
    "separator line": "sep=;\n" + written(delimiter=";"),
    "title": "Tweet\n\nSource,Twitter\n" + CLEAN,
    "empty rows": CLEAN.replace("\n2", "\n\n,,,\n  \n2") + ",,,\n\n",
    "other names": written([["Tweet ID", "DATE ", "Screen Name", "Full Text"], *ROWS[1:]]),
    "reversed": written([row[::-1] for row in ROWS]),
    "trailing separator": written([ROWS[0], *([*row, ""] for row in ROWS[1:])]),
    "joined files": written([*ROWS[:2], ROWS[0], ROWS[2]]),
    "pandas": written([["", *ROWS[0]], ["0", "1.0", *ROWS[1][1:]], ["1", "2.0", "NaT", *ROWS[2][2:]]]),
    "xlsx": workbook(
        [["Export"], [], ROWS[0], [1, datetime(2015, 4, 30, 21, 30), *ROWS[1][2:]], [], ROWS[2]]
    ),
    "xlsx of two sheets": workbook(ROWS[:2], [ROWS[0], ROWS[2]]),
    "xlsx from 1904": workbook(
        [ROWS[0], [1, datetime(2015, 4, 30, 21, 30), *ROWS[1][2:]], ROWS[2]], epoch=MAC_EPOCH
    ),
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_reads_as_the_clean_file(tmp_path, way):
    assert read(saved(tmp_path, SAVED_AS[way])) == POSTS


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.text('ab ,;\t|"\n\ré🌫{', max_size=12), min_size=1), st.sampled_from(",;\t|"))
def test_any_text_survives_csv(tmp_path_factory, texts, delimiter):
    rows = [["id", "text", "author"], *([number, f"<{text}>", "a"] for number, text in enumerate(texts))]
    posts = read(saved(tmp_path_factory.getbasetemp(), written(rows, delimiter=delimiter)))
    assert [post.text for post in posts] == [row[1] for row in rows[1:]]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_other_encodings_when_named(tmp_path, encoding):
    assert read(saved(tmp_path, CLEAN.encode(encoding)), encoding=encoding) == POSTS


def test_other_encodings_are_never_misread(tmp_path):
    rejection, post = read(saved(tmp_path, CLEAN.encode("cp1252")))
    assert ("--encoding cp1252" in rejection.reason, post) == (True, POSTS[1])
    with pytest.raises(UnreadableFile, match="--encoding utf-16"):
        read(saved(tmp_path, CLEAN.encode("utf-16")))
    with pytest.raises(UnreadableFile, match="marked as UTF-8"):
        read(saved(tmp_path, CLEAN.encode("utf-8-sig")), encoding="cp1252")


def test_columns_that_cannot_be_guessed(tmp_path):
    path = saved(tmp_path, "id,wer,was\n1,Ada,Fog\n")
    with pytest.raises(UnreadableFile, match=r"found the columns id, wer, was.*--column text=NAME"):
        read(path)
    with pytest.raises(UnreadableFile, match="--column names 'wo'"):
        read(path, columns={"text": "wo"})
    with pytest.raises(UnreadableFile, match="no field 'txt'"):
        read(path, columns={"txt": "was"})
    assert read(path, columns={"text": "WAS", "author": "wer", "id": ""}) == [Post("Fog", author="ada")]


def test_columns_by_number_without_a_header(tmp_path):
    assert read(saved(tmp_path, "Ada,Fog\n"), columns={"author": "1", "text": "2"}) == [
        Post("Fog", author="ada")
    ]


def test_one_column_keeps_its_commas(tmp_path):
    assert read(saved(tmp_path, 'text\nFog, rain\n"Sun, wind"\n')) == [Post("Fog, rain"), Post("Sun, wind")]


def test_broken_rows_are_reported_with_their_lines_and_the_rest_is_read(tmp_path):
    rows = ['1,"two\nlines"', '2,"never closed', "3,fine", '4,"also, fine"', "5,too,many", "6,", '7,"cut of']
    found = read_lines(saved(tmp_path, "id,text\n" + "\n".join(rows)))
    assert [(line, getattr(record, "code", None) or record.text) for line, record in found] == [
        *((2, "two\nlines"), (4, "malformed"), (5, "fine"), (6, "also, fine")),
        *((7, "malformed"), (8, "empty"), (9, "malformed")),
    ]


@pytest.mark.parametrize(
    ("content", "text"),
    [
        ('id\ttext\n1\t"Fog" she said\n', '"Fog" she said'),
        ('id,text\n1,"a \\"fog\\", she said"\n', 'a "fog", she said'),
        ("text,id\nFog\rand rain,1\n", "Fog\nand rain"),
        ("id,text\n1,'@Ada it's fog'\n", "@Ada it's fog"),
    ],
)
def test_writers_that_bend_the_rules(tmp_path, content, text):
    assert [(post.id, post.text) for post in read(saved(tmp_path, content))] == [("row:1", text)]


@pytest.mark.parametrize("rounded", ["5.93E+17", '"5,93E+17"', "593000000000000000"])
def test_posts_with_rounded_ids_stay_distinct(tmp_path, rounded):
    posts = read(saved(tmp_path, f"id,text\n{rounded},Fog\n{rounded},Rain\n"))
    assert posts == [Post("Fog"), Post("Rain")]
    assert post_key(posts[0]) != post_key(posts[1])


def keys(folder, content):
    return [post_key(post) for post in read(saved(folder, content))]


@pytest.mark.parametrize("number", ["0", "1", "9999999", "post-1", "T001"])
def test_rows_that_share_only_a_number_stay_distinct(tmp_path, number):
    rows = ["Ada,2015-04-30,Fog", "Bo,2015-04-30,Fog", "Ada,2015-05-01,Fog", "Ada,2015-04-30,Rain", ",,Fog"]
    assert len({keys(tmp_path, f"id,author,date,text\n{number},{row}\n")[0] for row in rows}) == 5


def test_equal_rows_with_different_numbers_stay_distinct(tmp_path):
    assert len(set(keys(tmp_path, "id,text\n1,Fog\n2,Fog\n"))) == 2


def test_numbered_rows_are_the_same_posts_once_sorted_and_saved_by_a_spreadsheet(tmp_path):
    first = keys(tmp_path, 'id,date,text\n1,2015-04-30T21:30:45Z,"Fog\nagain"\n2,,Rain\n')
    assert keys(tmp_path, 'Text;ID;Date\r\nRain;2;\r\n"Fog\r\nagain";1;30.04.2015 21:30\r\n') == first[::-1]


@pytest.mark.parametrize("post_id", [ID, "1467810369", "at://did:plc:ada/app.bsky.feed.post/k"])
def test_a_platforms_id_in_a_table_is_the_posts_key(tmp_path, post_id):
    assert keys(tmp_path, f"id,text\n{post_id},Fog\n") == [post_id]


def test_a_small_id_in_json_stays_as_given(tmp_path):
    path = saved(tmp_path, '{"id": 1, "text": "Fog"}\n{"id": 2, "content": "Rain"}')
    assert read(path) == read(path, date_order="dmy") == [Post("Fog", "1"), Post("Rain", "2")]


@pytest.mark.parametrize(("column", "yes", "no"), [("post_type", "R", "Q"), ("is_retweet", "TRUE", "FALSE")])
def test_retweets_marked_by_a_column_count_once(tmp_path, column, yes, no):
    rows = (
        f"id,author_id,text,{column}\n1,Ada,Fog,{yes}\n2,Bo,Fog,{yes}\n3,Bo,RT Cy: Sun,{yes}\n4,77,Fog,{no}\n"
    )
    first, second, named, own = read(saved(tmp_path, rows))
    assert (first, second.reposted_by) == (
        Post("Fog", repost=True, reposted_by="ada", repost_id="row:1"),
        "bo",
    )
    assert post_key(first) == post_key(second)
    assert (named, own) == (
        Post("Sun", author="cy", repost=True, reposted_by="bo", repost_id="row:3"),
        Post("Fog", "row:4", None, "id:77"),
    )


def days(posts):
    return [(post.time_ms - TIME_MS) // 86_400_000 for post in posts]


def test_a_later_date_settles_day_and_month(tmp_path):
    assert days(
        read(saved(tmp_path, "date,text\n5/1/2015 21:30,a\n2015-05-02 21:30,b\n4/30/2015 21:30,c\n"))
    ) == [1, 2, 0]
    assert days(read(saved(tmp_path, "date,text\n1.5.2015 21:30,a\n30.4.2015 21:30,b\n"))) == [1, 0]


def test_dates_that_the_file_cannot_settle(tmp_path):
    path = saved(tmp_path, "date,text\n5/5/2015 21:30,a\n1/5/2015 21:30,b\n")
    with pytest.raises(UnreadableFile, match=r"line 3: the date '1/5/2015 21:30'.*--date-order"):
        read(path)
    assert days(read(path, date_order="dmy")) == [5, 1]


def test_a_tweets_id_settles_day_and_month(tmp_path):
    next_day = int(ID) + (86_400_000 << 22)
    assert days(read(saved(tmp_path, f"id,date,text\n{next_day},1/5/2015 21:30,a\n"))) == [1]


def test_a_date_against_the_files_order_is_rejected(tmp_path):
    _, rejection = read(saved(tmp_path, "date,text\n4/30/2015,a\n30/4/2015,b\n"))
    assert "'30/4/2015' is not month first" in rejection.reason


@pytest.mark.parametrize(
    "content",
    [
        "Date,Time,Text\n30/04/2015,21:30,a\n",
        workbook([["Date", "Time", "Text"], [date(2015, 4, 30), time(21, 30), "a"]]),
    ],
    ids=["csv", "xlsx"],
)
def test_date_and_time_in_two_columns(tmp_path, content):
    assert read(saved(tmp_path, content)) == [Post("a", time_ms=TIME_MS)]


def test_columns_of_lists_and_coordinates(tmp_path):
    content = (
        "text;names;hashtags;urls;lat;lon\n"
        "#Fog https://t.co/aaaaaaaaaa;Ada Quill|Bo Reed;['rain'];https://example.org/a;53,8;−1,55\n"
        "a;;;;north;1\n"
    )
    post, unplaced = read(saved(tmp_path, content))
    assert (post.names, post.hashtags) == (("Ada Quill", "Bo Reed"), ("fog", "rain"))
    assert (post.links, post.lat, post.lon) == (("https://example.org/a",), 53.8, -1.55)
    assert unplaced == Post("a")


def test_twarc_csv(tmp_path):
    header = [
        "id",
        "text",
        "author_id",
        "author.username",
        "referenced_tweets.retweeted.id",
        "retweeted_username",
    ]
    rows = [header, ["3", "Fog\\nand rain", "9", "Cy", "2", "Ada"], ["4", '"Sun \\u2600"', "9", "Cy", "", ""]]
    posts = read(saved(tmp_path, written(rows)))
    assert [(p.id, p.text, p.author, p.reposted_by) for p in posts] == [
        ("2", "Fog\nand rain", "ada", "cy"),
        ("4", "Sun ☀", "cy", None),
    ]


def test_snscrape_csv(tmp_path):
    header = ["url", "content", "renderedContent", "id", "user"]
    row = [
        f"https://twitter.com/Ada/status/{ID}",
        "Fog",
        "Fog",
        "5.94E+17",
        str({"username": "Ada", "id": 7}),
    ]
    [post] = read(saved(tmp_path, written([header, row])))
    assert (post.id, post.author, post.profiles[0].id) == (ID, "ada", "7")


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        (
            "a.csv",
            "screen_name,name,party\nAda,Ada Quill,X\n",
            Profile("ada", name="Ada Quill", attributes=(("party", "X"),)),
        ),
        ("a.csv", "following,followed\nAda,Bo\n", Follow("ada", "bo")),
        ("a.csv", "follower,following\nAda,8\n", Follow("ada", "id:8")),
        ("who-follows-whom.dat", "7\t8\n", Follow("id:7", "id:8")),
    ],
)
def test_profiles_and_follows(tmp_path, name, content, expected):
    assert read(saved(tmp_path, content, name)) == [expected]


def test_an_unusable_sheet_is_reported(tmp_path):
    *posts, rejection = read(saved(tmp_path, workbook(ROWS, [["day", "count"], ["Monday", 3]])))
    assert (posts, type(rejection)) == (POSTS, Rejection)
    assert (
        "sheet Sheet2: expected posts, profiles or follows, but found the columns day, count"
        in rejection.reason
    )


def test_shared_strings_with_formatting_and_escapes(tmp_path):
    bold = "<r><t>Fog </t></r><r><rPr><b/></rPr><t>again</t></r><rPh><t>guide</t></rPh>"
    write_excel_workbook(tmp_path / "a.xlsx", ["<t>Text</t>", bold, "<t>a_x000D_\nb</t>"])
    assert read_lines(tmp_path / "a.xlsx") == [(2, Post("Fog again")), (3, Post("a\r\nb"))]


@pytest.mark.parametrize("header", ["id,username,was", "date,username,name,was"])
def test_posts_with_an_unknown_text_column_do_not_pass_for_profiles(tmp_path, header):
    with pytest.raises(UnreadableFile, match="--column text=NAME"):
        read(saved(tmp_path, f"{header}\n{header.upper()}\n"))


def test_text_that_a_spreadsheet_took_for_a_formula(tmp_path):
    rejection, _ = read(saved(tmp_path, "id,text\n1,#NAME?\n2,Fog\n"))
    assert rejection.reason == "a spreadsheet has replaced the text by #NAME?"
