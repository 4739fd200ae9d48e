import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from storyline.posts.identity import copy_rank, post_key
from storyline.posts.records import Post
from storyline.posts.text import _HASHTAG, _MENTION, find_features
from tests.posts.examples import ID, TIME, TIME_MS, parse_one


def read(text, **fields):
    return parse_one({"text": text, **fields})


@pytest.mark.parametrize(
    ("text", "hashtags", "mentions"),
    [
        ("🌫️#Fog 👩‍🔧@Ada's", ["fog"], ["ada"]),
        ("a@b.com is #1, C# and &#35;", [], []),
        ("#Catalá #CATALÁ #Catala\u0301 @José @JOSE\u0301", ["catalá"], ["josé"]),
        ("#हिन्दी ＃東京 #2015GE @adaさん", ["हिन्दी", "東京", "2015ge"], ["ada"]),
        ("https://example.org/@ada#top", [], []),
        ("@bo@example.town and @cy.bsky.social.", [], ["bo@example.town", "cy.bsky.social"]),
        ("#whole… and #cu…", ["whole"], []),
        ("thanks @cu… https://t.co/aaaaaaaaaa", [], []),
    ],
)
def test_hashtags_and_mentions(text, hashtags, mentions):
    post = read(text)
    assert (list(post.hashtags), list(post.mentions)) == (hashtags, mentions)


@pytest.mark.parametrize(
    ("text", "links"),
    [
        ("see https://Example.org/A?utm_source=x&id=3&fbclid=y.", ["https://example.org/A?id=3"]),
        (
            "(https://example.org/a) https://example.org/b_(c)",
            ["https://example.org/a", "https://example.org/b_(c)"],
        ),
        ("https://example.org/?a=1&copy=2&amp;b=3", ["https://example.org/?a=1&copy=2&b=3"]),
        ("https://t.co/abcdefghijです", ["https://t.co/abcdefghij"]),
        ("https://t.co/abcdefg…", []),
        ("https://example.org/lo… http://t.c http://t.co/ab... https://", []),
    ],
)
def test_links(text, links):
    assert list(read(text).links) == links


def test_text_is_plain_and_composed():
    post = read(" Catala\u0301\xa0&amp; co &gt; &amp;lt; ", names=["Catala\u0301"])
    assert (post.text, post.names) == ("Catalá & co > &lt;", ("Catalá",))


@pytest.mark.parametrize(
    ("text", "reply_to"),
    [("@Ada @Bo, ask @Cy", ("ada", "bo")), (".@Ada speaks", ()), ("@Ada @Bo ask @bo", ("ada",))],
)
def test_handles_that_only_address_the_post(text, reply_to):
    assert read(text).reply_to == reply_to


@pytest.mark.parametrize("mark", ["RT @Ada: ", "RT Ada: ", "RT @Ada ", "RT @Bo: RT @Ada: "])
def test_retweet_marked_in_the_text(mark):
    post = read(f"{mark}@Di fog", id="3", author="Cy", time=TIME)
    expected = Post(
        "@Di fog", None, TIME_MS, "ada", mentions=("di",), reply_to=("di",), repost=True, reposted_by="cy"
    )
    assert post == replace(expected, repost_id="3", repost_ms=TIME_MS)


@pytest.mark.parametrize("text", ["RT if you agree", "RT https://example.org", "Yes RT @Ada: fog"])
def test_not_a_retweet(text):
    assert (read(text).text, read(text).repost) == (text, False)


@pytest.mark.parametrize(
    "time",
    [
        *(
            TIME,
            "2015-04-30 21:30",
            "2015-05-01T03:00:00+0530",
            "2015-04-30 23:30:00 CEST",
            "2015/04/30 21:30",
        ),
        *(
            "Thu Apr 30 22:30:00 +0100 2015",
            "Thu, 30 Apr 2015 21:30:00 +0000",
            "Thu Apr 30 17:30:00 EDT 2015",
        ),
        *("Thu Apr 30 2015 22:30:00 GMT+0100 (British Summer Time)", "Apr 30, 2015 · 9:30 PM UTC"),
        *("4/30/2015 21:30", "30.04.15 21:30", "4/30/2015 9:30 PM", "20150430213000", "42124,8958333"),
        *(
            1_430_429_400,
            "1430429400",
            1_430_429_400.0,
            TIME_MS,
            str(TIME_MS),
            TIME_MS * 1000,
            TIME_MS * 10**6,
        ),
    ],
)
def test_times(time):
    assert read("a", time=time).time_ms == TIME_MS


@pytest.mark.parametrize(
    ("time", "words"),
    [
        ("4/5/2015", "day first or month first"),
        ("2015-04-30 21:30 IST", "IST is unknown or ambiguous"),
        *((time, "can't read the time") for time in ("21:30", "April 2015", "31/31/2015", 12, "1.43043E+12")),
    ],
)
def test_times_that_are_not_guessed(time, words):
    assert words in read("a", time=time).reason


def test_a_tweets_id_settles_an_unknown_zone():
    assert read("a", id=ID, time="2015-05-01 03:00:00 IST").time_ms == TIME_MS


@pytest.mark.parametrize(
    ("lang", "code"),
    [("pt-BR", "pt"), ("Farsi (Persian)", "fa"), ("in", "id"), ("und", None), ("LANGUAGE UNDEFINED", None)],
)
def test_languages(lang, code):
    assert read("a", lang=lang).lang == code


def test_retweets_cut_off_differently_share_a_key_and_the_longest_ranks_first():
    text = "The harbour board and @Bo met again today to talk about the fog, "
    text += "and once more could not agree on a horn"
    copies = [
        read(f"RT @Ada: {text}", author="cy", time=TIME),
        read(f"RT @ada: {text[:99]}…", author="di", time="2015-05-01"),
        read(f"RT Ada: {text[:95].replace('@', '')}…", author="ed"),
    ]
    assert len(set(map(post_key, copies))) == 1
    assert max(copies, key=copy_rank).text == text


def test_different_posts_have_different_keys():
    posts = [
        *(Post("a"), Post("b"), Post("a", author="ada"), Post("a", time_ms=1), Post("a", repost=True)),
        *(Post(names=("A", "B")), Post(names=("A", "C")), Post(names=("AB",)), Post("a", id="2")),
        read("RT @Ada: Look https://t.co/aaaaaaaaaa"),
        read("RT @Ada: Look https://t.co/bbbbbbbbbb"),
        read("RT @Bo: Look https://t.co/bbbbbbbbbb"),
    ]
    assert len(set(map(post_key, posts))) == len(posts)
    assert post_key(Post("a", id="2")) == "2"


def test_copies_rank_by_edit_then_length_then_earliness():
    ascending = [
        Post(""),
        Post("a"),
        Post("a", time_ms=TIME_MS + 3_600_000),
        Post("a", time_ms=TIME_MS),
        Post("a" * 50_000, time_ms=-(2**62)),
        Post("", edited_ms=TIME_MS),
        Post("", edited_ms=TIME_MS + 1000),
        Post("a" * 50_000, time_ms=0, edited_ms=2**62),
    ]
    ranks = list(map(copy_rank, ascending))
    assert ranks == sorted(set(ranks))
    assert (ranks[0], ranks[-1]) == (0, 2**63 - 1)


@pytest.mark.parametrize(
    ("text", "link"),
    [
        ("見てhttps://example.jpをご覧。次.は", "https://example.jp"),
        ("https://example.jp/a?b=1（新）", "https://example.jp/a?b=1"),
        ("https://例え.jp/aです", "https://例え.jp/a"),
        ("https://ru.example.org/wiki/Туман, да", "https://ru.example.org/wiki/Туман"),
        ("https://example.org:8080/café_(fog)🌫", "https://example.org:8080/café_(fog)"),
    ],
)
def test_a_link_ends_where_another_script_begins(text, link):
    assert read(text).links == (link,)


def test_signs_inside_hashtags():
    assert read("#col·legi #עו״ד #ラ・メール #· #1・2").hashtags == ("col·legi", "עו״ד", "ラ・メール")


@settings(max_examples=500)
@given(st.lists(st.sampled_from([*"##@@ _-.&1aZé…＃＠·日\u0301\ufe0f", ".bsky.social", "bo"]), max_size=9))
def test_the_plain_patterns_agree_with_the_full_rules(parts):
    text = "".join(parts)
    assert find_features(text)[:2] == (_HASHTAG.findall(text), _MENTION.findall(text))
