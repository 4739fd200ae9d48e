"""One row of each tool's table, and what must be read from it."""

import csv
import io

import pytest

from storyline.posts.formats.tabular.layouts import LAYOUTS
from storyline.posts.records import Engagement, Post
from tests.sources.reading import read, report_on, saved

ID, TIME, TIME_MS = "1789928565765050508", "2024-05-13 08:00:00", 1_715_587_200_000
LATER_ID, LATER, LATER_MS = "1789947440133054607", "2024-05-13 09:15:00", 1_715_591_700_000
TWEET, LATER_TWEET = f"https://x.com/ada/status/{ID}", f"http://twitter.com/bo/statuses/{LATER_ID}"
LINK, URI = "https://example.org/a", "at://did:plc:ada/app.bsky.feed.post/3k"
RETWEET = {"id": ID, "time_ms": TIME_MS, "author": "ada", "text": "Fog", "platform": "twitter"} | {
    "reposted_by": "bo",
    "repost_id": LATER_ID,
    "repost_ms": LATER_MS,
}

# For each tool: a row, and the fields of each post that it gives.
ROWS = {
    "4CAT": (
        {"id": LATER_ID, "timestamp": "2024-05-13 11:15:00", "unix_timestamp": 1715591700, "body": "So"}
        | {"author": "bo", "like_count": 3, "quote_tweet_id": ID, "quote_author": "ada", "quote_body": "Fog"},
        {"time_ms": LATER_MS, "quoted_id": ID, "engagement": Engagement(3)},
        {"id": ID, "time_ms": TIME_MS, "author": "ada", "text": "Fog"},
    ),
    "Brandwatch": (
        {"Date": LATER, "Url": LATER_TWEET, "Author": "bo", "Full Text": "RT @ada Fog", "Resource Id": "c1f0"}
        | {"X Repost of": TWEET, "Engagement Type": "RETWEET"},
        RETWEET,
    ),
    "Meltwater": (
        {"Date": "13-May-2024 08:00AM", "URL": TWEET, "Opening Text": "", "Hit Sentence": "Fog"}
        | {"Influencer": "@ada", "Language": "English"},
        {"id": ID, "time_ms": TIME_MS, "author": "ada", "text": "Fog", "lang": "en"},
    ),
    "CrowdTangle": (
        {
            "Page Name": "Ada Reed",
            "User Name": "ada",
            "Page Created": "2012-01-05 10:00:00",
            "Shares": "1,204",
        }
        | {"Post Created": "2024-05-13 05:00:00 BRT", "URL": "https://www.facebook.com/1/posts/2"}
        | {"Message": f"Fog bit.ly/a:=:{LINK}", "Link": "https://www.facebook.com/photo.php?fbid=3"}
        | {"Final Link": ""},
        {"time_ms": TIME_MS, "author": "ada@facebook.com", "text": f"Fog {LINK}", "links": (LINK,)}
        | {"engagement": Engagement(reposts=1204)},
    ),
    "Meta Content Library": (
        {"id": "992856576505050812", "post_owner.id": 5, "post_owner.username": "", "text": "Fog"}
        | {"link_attachment.link": LINK, "statistics.share_count": 2},
        {"time_ms": None, "platform": "facebook", "links": (LINK,), "engagement": Engagement(reposts=2)},
    ),
    "minet": (
        {"id": LATER_ID, "timestamp_utc": 1715591700, "user_screen_name": "bo", "links": "", "quoted_id": ID}
        | {"quoted_user": "ada", "text": f"So https://pbs.twimg.com/a.jpg « ada: Fog #a — {TWEET} »"},
        {"text": "So https://pbs.twimg.com/a.jpg", "links": (), "hashtags": (), "quoted_id": ID},
        {"id": ID, "author": "ada", "text": "Fog #a"},
    ),
    "Reddit": (
        {"id": "1abcde", "subreddit": "port", "author": "ada", "created_utc": 1715587200, "title": "Fog"}
        | {"selftext": "Thick", "url": LINK, "permalink": "/r/port/comments/1abcde/fog/"},
        {"id": "t3_1abcde", "text": "Fog\n\nThick", "author": "ada@reddit.com", "links": (LINK,)},
    ),
    "minet, Reddit": (
        {"comment_url": "https://www.reddit.com/r/port/comments/1abcde/fog/l3abcde/", "author": "ada"}
        | {
            "id": "l3abcde",
            "parent": "l3abcdd",
            "points": -3,
            "published_date": TIME,
            "comment": "Hi u/bo_i",
        },
        {"id": "t1_l3abcde", "parent_id": "t1_l3abcdd", "time_ms": TIME_MS, "mentions": ("bo_i@reddit.com",)}
        | {"engagement": Engagement(0)},
    ),
    "4CAT, Telegram": (
        {"id": "port-6", "author": 5, "author_username": "port", "body": "Fog", "unix_timestamp": 1715591700}
        | {"author_forwarded_from_name": "Ada", "author_forwarded_from_username": "ada"}
        | {"unix_timestamp_forwarded_from": 1715587200},
        {"author": "ada@t.me", "time_ms": TIME_MS, "reposted_by": "port@t.me", "repost_ms": LATER_MS},
    ),
    "TikTok": (
        {"authorMeta/name": "ada", "authorMeta/nickName": "Reed", "createTime": 1715587200, "diggCount": 3}
        | {"id": "7368391234567890123", "text": "Fog @bo.ito."},
        {"author": "ada@tiktok.com", "mentions": ("bo.ito@tiktok.com",), "engagement": Engagement(3)},
    ),
    "Instagram": (
        {"username": "ada", "id": "3367123456789012345", "shortcode": "C66abcdEFgh", "caption": "Fog"}
        | {"taken_at_timestamp": 1715587200},
        {"id": "C66abcdEFgh", "time_ms": TIME_MS, "author": "ada@instagram.com"},
    ),
    "YouTube": (
        {"comment_id": "UgxAbc", "author_name": "@ada", "author_channel_id": "UC1", "text": "Fog @bo-ito"},
        {"id": "UgxAbc", "author": "ada@youtube.com", "mentions": ("bo-ito@youtube.com",)},
    ),
    "Bluesky": (
        {"uri": URI, "author.handle": "ada.example.org", "author.created_at": "2023-01-01"}
        | {"record.text": "Fog @bo.example.org @cy", "record.created_at": TIME},
        {"id": URI, "time_ms": TIME_MS, "author": "ada.example.org", "mentions": ("bo.example.org",)},
    ),
    "twint": (
        {"id": ID, "username": "ada", "tweet": "Fog", "user_rt_id": "", "retweet_id": LATER_ID}
        | {"reply_to": "[{'screen_name': 'bo'}]", "hashtags": "['sea']"},
        {"id": ID, "repost": False, "parent_id": None, "hashtags": ("sea",)},
    ),
    # These need no entry.
    "Apify": (
        {"id": LATER_ID, "createdAt": LATER, "author/userName": "bo", "text": "RT @ada: F…", "retweet/id": ID}
        | {"retweet/text": "Fog", "retweet/author/userName": "ada", "retweet/likeCount": 7}
        | {"entities/urls/0/expanded_url": LINK, "entities/urls/1/expanded_url": f"{LINK}b"},
        RETWEET | {"links": (LINK, f"{LINK}b"), "engagement": Engagement(7)},
    ),
    "rtweet": (
        {"status_id": f"x{LATER_ID}", "created_at": LATER, "screen_name": "bo", "text": "Fog"}
        | {"retweet_status_id": f"x{ID}", "retweet_screen_name": "ada", "hashtags": 'c("a", "b")'},
        RETWEET | {"hashtags": ("a", "b")},
    ),
    "twarc 1 and Social Feed Manager": (
        {
            "id": LATER_ID,
            "created_at": LATER,
            "user_screen_name": "bo",
            "text": "Fog",
            "tweet_type": "retweet",
        }
        | {"retweet_or_quote_id": ID, "retweet_or_quote_screen_name": "ada"},
        RETWEET,
    ),
    "R on Windows": (
        {"id": LATER_ID, "screenName": "bo", "replyToSID": ID, "text": "Caf<U+00E9> <U+0001F600> <U+D83D>"},
        {"text": "Café 😀 <U+D83D>", "parent_id": ID},
    ),
    "Truth Social's archive, a repost": (
        {"url": "https://truthsocial.com/@ada/112432722739204242"}
        | {
            "content": 'RT <span class="h-card"><a href="https://truthsocial.com/@bo">@bo</a></span>Fog '
            f'<a href="https://links.truthsocial.com/link/1">{LINK}</a>'
        },
        {"text": f"Fog {LINK}", "links": (LINK,), "mentions": (), "author": "bo@truthsocial.com"}
        | {"reposted_by": "ada@truthsocial.com"},
    ),
    "Truth Social's archive": (
        {"id": "112432722739204242", "content": f'<p>A &amp; B<br><a href="{LINK}">more</a></p>'}
        | {"url": "https://truthsocial.com/@ada/112432722739204242"},
        {"text": "A & B\nmore", "links": (LINK,), "author": "ada@truthsocial.com", "time_ms": None},
    ),
    "Bluesky on Hugging Face": (
        {"text": "So", "author": "did:plc:bo", "uri": f"{URI}b", "reply_to": URI},
        {"id": f"{URI}b", "author": "id:did:plc:bo", "parent_id": URI, "platform": "bluesky"},
    ),
}


def table(row):
    csv.writer(out := io.StringIO()).writerows([row, row.values()])
    return out.getvalue()


@pytest.mark.parametrize("tool", ROWS)
def test_a_tools_row(tmp_path, tool):
    row, *expected = ROWS[tool]
    posts = read(path := saved(tmp_path, table(row)))
    assert [type(post) for post in posts] == [Post] * len(expected)
    assert [
        {k: getattr(post, k) for k in fields} for post, fields in zip(posts, expected, strict=True)
    ] == expected
    assert (f"({tool})" in report_on(path)) == any(layout.name == tool for layout in LAYOUTS)


def test_every_layout_has_a_row():
    assert {layout.name for layout in LAYOUTS} <= ROWS.keys()
