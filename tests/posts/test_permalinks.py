import pytest

from storyline.posts.permalinks import permalink

TWEET = "593891099434983425"
TOOT = "https://social.example/users/ann/statuses/111337272989523541"


@pytest.mark.parametrize(
    ("post_id", "author", "link"),
    [
        (TWEET, "ann_1", f"https://x.com/ann_1/status/{TWEET}"),
        (TWEET, None, f"https://x.com/i/status/{TWEET}"),
        (TWEET, "id:42", f"https://x.com/i/status/{TWEET}"),
        (TWEET, 'a/b?"', f"https://x.com/i/status/{TWEET}"),
        (f"http://twitter.com/ann/status/{TWEET}?s=1", "ann", f"https://x.com/ann/status/{TWEET}"),
        ("at://did:plc:abc/app.bsky.feed.post/3kx", None, "https://bsky.app/profile/did:plc:abc/post/3kx"),
        (TOOT, "ann@social.example", TOOT),
        (
            "tag:a.example,2017-04-14:objectId=17:objectType=Status",
            "ann@a.example",
            "https://a.example/@ann/17",
        ),
    ],
)
def test_an_id_that_shows_its_platform_has_a_link(post_id, author, link):
    assert permalink(post_id, author, "twitter" if post_id == TWEET else None) == link


@pytest.mark.parametrize(
    "post_id",
    [
        *("demo-7", "7", "20150430", "row:7", "~" + "1" * 32, "", "٥" * 18, f"{TWEET}\n"),
        *("javascript:alert(1)", f"javascript:{TOOT}", f"{TOOT}\n", f'{TOOT}"><b>', "https://a.example/page"),
        TOOT.replace("https", "http"),
        TOOT.replace("social.example", "bank.example@other.example"),
        "at://did:plc:abc/app.bsky.feed.post/..",
        "at://did:plc:abc/app.bsky.feed.like/3kx",
    ],
)
def test_any_other_id_has_none(post_id):
    assert permalink(post_id, "ann", None) is None


def test_a_number_from_another_platform_is_no_tweet():
    assert permalink("111337272989523541", "ann@social.example", "mastodon") is None
    assert permalink(TWEET, "ann", None) is None


@pytest.mark.parametrize(
    ("platform", "post_id", "link"),
    [
        ("reddit", "t3_1cr2x", "https://www.reddit.com/comments/1cr2x"),
        ("reddit", "t1_l3k9", "https://old.reddit.com/api/info?id=t1_l3k9"),
        ("telegram", "5550171/41", "https://t.me/c/5550171/41"),
        ("tiktok", "7368390917436211277", "https://www.tiktok.com/@ann/video/7368390917436211277"),
        ("telegram", "5/../x", None),
        (None, "5550171/41", None),
    ],
)
def test_other_platforms(platform, post_id, link):
    assert permalink(post_id, f"ann@{platform}.com", platform) == link
