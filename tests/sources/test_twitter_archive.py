import pytest

from storyline.posts.records import Follow, Notice, Post, Profile
from tests.posts.examples import TIME_MS
from tests.sources.reading import ARCHIVE, read, read_all, saved, script, zipped

CREATED = "Thu Apr 30 21:30:00 +0000 2015"


@pytest.mark.parametrize("packed", [True, False])
def test_the_zip_and_its_folder(tmp_path, packed):
    for name, content in ({"twitter.zip": zipped(ARCHIVE)} if packed else ARCHIVE).items():
        saved(tmp_path, content, name)
    owner = Profile("ada", "7", "Ada Quill")
    sighting = Profile("ada", "7", "Ada Quill", seen_ms=TIME_MS)
    post = Post(
        "Fog again", "2", TIME_MS, "ada", lat=53.8, lon=-1.55, profiles=(sighting,), platform="twitter"
    )
    assert read_all(tmp_path) == [owner, Follow("id:8", "ada"), *[Notice("empty_page")] * packed, post]


def test_older_archives_list_bare_tweets(tmp_path):
    saved(tmp_path, ARCHIVE["data/account.js"], "account.js")
    [post] = read(saved(tmp_path, script("tweet.part0", [{"id": "2", "full_text": "Fog"}]), "tweet.js"))
    assert (post.id, post.text, post.author) == ("2", "Fog", "ada")


def note(text, at="2015-04-30T21:30:01.000Z", **core):
    return {"noteTweet": {"noteTweetId": "9", "createdAt": at, "core": {"text": text, **core}}}


def read_with_notes(folder, text, *parts):
    for number, notes in enumerate(parts):
        name = f"note-tweet-part{number}.js" if number else "note-tweet.js"
        saved(folder, script(f"note_tweet.part{number}", notes), name)
    entities = {"hashtags": [], "user_mentions": [], "urls": []}
    tweet = {"id_str": "2", "created_at": CREATED, "full_text": text, "entities": entities}
    return read(saved(folder, script("tweets.part0", [{"tweet": tweet}]), "tweets.js"))


def test_a_long_reply_gets_its_whole_text_and_all_its_features(tmp_path):
    whole = "Fog & rain\nuntil #Friday, says @Cy https://t.co/bbbbbbbbbb"
    link = {"shortUrl": "https://t.co/bbbbbbbbbb", "expandedUrl": "https://example.org/a"}
    short = "@Bo Fog &amp; rain\nuntil… https://t.co/aaaaaaaaaa"
    [post] = read_with_notes(tmp_path, short, [note("Sun at once")], [note(whole, urls=[link])])
    assert (post.id, post.text, post.reply_to) == ("2", f"@Bo {whole}", ("bo",))
    assert (post.hashtags, post.mentions, post.links) == (
        ("friday",),
        ("bo", "cy"),
        ("https://example.org/a",),
    )


@pytest.mark.parametrize("notes", [[], [note("Rain and fog")], [note("Fog again", "2015-04-30T21:31:00Z")]])
def test_another_posts_note_is_not_taken(tmp_path, notes):
    assert [post.text for post in read_with_notes(tmp_path, "Fog…", notes)] == ["Fog…"]


def test_a_broken_note_is_reported(tmp_path):
    rejection, post = read_with_notes(tmp_path, "Fog…", [{"noteTweet": {}}, note("Fog again")])
    assert rejection.reason.startswith("note-tweet.js, line 2: a long post stays shortened")
    assert post.text == "Fog again"
