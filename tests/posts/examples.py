"""One made-up record of each JSON shape. The tests check their values, and the fuzzer mutates them."""

import json

from storyline.posts.parse import parse_record

ID = "593890064593858617"
TIME = "2015-04-30T21:30:00Z"
TIME_MS = 1_430_429_400_000
V1_TIME = "Thu Apr 30 21:30:00 +0000 2015"


def parse(record):
    return parse_record(json.dumps(record).encode())


def parse_one(record):
    [only] = parse(record)
    return only


def v1(text="Hello", id=ID, handle="Ada", **fields):
    user = {"id": 7, "id_str": "7", "screen_name": handle, "name": "Ada Quill", "location": "Leeds"}
    return {
        "id": int(id),
        "id_str": id,
        "created_at": V1_TIME,
        "text": text,
        "user": user,
        "lang": "en",
        **fields,
    }


V1_RETWEET_OF_QUOTE = v1(
    "RT @Ada: The whole of what…",
    "3",
    "Cy",
    retweeted_status=v1(
        "The whole of what… https://t.co/aaaaaaaaaa",
        "2",
        extended_tweet={
            "full_text": "The whole of what @Bo said #Fog https://t.co/bbbbbbbbbb https://t.co/cccccccccc",
            "entities": {
                "hashtags": [{"text": "Fog"}],
                "user_mentions": [{"id_str": "8", "screen_name": "Bo", "name": "Bo Reed"}],
                "urls": [
                    {"url": "https://t.co/bbbbbbbbbb", "expanded_url": "https://example.org/fog"},
                    {"url": "https://t.co/cccccccccc", "expanded_url": "https://twitter.com/Bo/status/1"},
                ],
            },
        },
        quoted_status=v1("Fog again", "1", "Bo"),
    ),
)

V2_PAGE = {
    "data": [
        {
            "id": "3",
            "author_id": "9",
            "text": "RT @Ada: Cut…",
            "referenced_tweets": [{"type": "retweeted", "id": "2"}],
        },
        {
            "id": "5",
            "author_id": "7",
            "created_at": TIME,
            "text": "@gone short…",
            "edit_history_tweet_ids": ["4", "5"],
            "geo": {"coordinates": {"type": "Point", "coordinates": [-1.55, 53.8]}},
            "note_tweet": {
                "text": "@gone short no longer https://t.co/dddddddddd",
                "entities": {
                    "mentions": [{"username": "gone"}],
                    "urls": [
                        {
                            "expanded_url": "https://twitter.com/x/status/6/photo/1",
                            "display_url": "pic.x.com/d",
                        }
                    ],
                },
            },
        },
        {
            "id": "7",
            "author_id": "10",
            "text": "RT @Lost: gone",
            "referenced_tweets": [{"type": "retweeted", "id": "6"}],
        },
    ],
    "includes": {
        "users": [
            {"id": "7", "username": "Ada", "name": "Ada Quill"},
            {"id": "9", "username": "Cy", "name": "Cy"},
        ],
        "tweets": [{"id": "2", "author_id": "7", "text": "Cut no more", "created_at": TIME}],
    },
    "errors": [{"value": "gone", "title": "Forbidden", "detail": "User has been suspended: [gone]."}],
}

GNIP = {
    "id": "tag:search.twitter.com,2005:3",
    "verb": "share",
    "body": "RT @Ada: Cut…",
    "actor": {"id": "id:twitter.com:9", "preferredUsername": "Cy"},
    "object": {
        "id": "tag:search.twitter.com,2005:2",
        "verb": "post",
        "postedTime": TIME,
        "body": "Cut…",
        "long_object": {"body": "Cut no more #Fog", "twitter_entities": {"hashtags": [{"text": "Fog"}]}},
        "actor": {"id": "id:twitter.com:7", "preferredUsername": "Ada", "location": {"displayName": "Leeds"}},
        "geo": {"coordinates": [53.8, -1.55]},
    },
}

DATASIFT = {
    "interaction": {"type": "twitter"},
    "twitter": {
        "retweet": {
            "id": "3",
            "text": "Cut no more #Fog",
            "user": {"screen_name": "Cy"},
            "mentions": ["Ada"],
        },
        "retweeted": {
            "id": "2",
            "user": {"screen_name": "Ada"},
            "created_at": "Thu, 30 Apr 2015 21:30:00 +0000",
        },
    },
}

SNSCRAPE = {
    "url": "https://twitter.com/Ada/status/2",
    "date": "2015-04-30T21:30:00+00:00",
    "rawContent": "Fog &amp; rain https://t.co/bbbbbbbbbb",
    "renderedContent": "Fog &amp; rain example.org/fog",
    "id": 2,
    "user": {"username": "Ada", "id": 7, "displayname": "Ada Quill"},
    "links": [{"url": "https://example.org/fog", "tcourl": "https://t.co/bbbbbbbbbb"}],
    "coordinates": {"longitude": -1.55, "latitude": 53.8},
}

TWINT = {
    "id": 2,
    "conversation_id": "2",
    "created_at": "2015-04-30 23:30:00 CEST",
    "date": "2015-04-30",
    "time": "23:30:00",
    "user_id": 7,
    "username": "ada",
    "name": "Ada Quill",
    "tweet": "@Bo fog https://t.co/bbbbbbbbbb",
    "mentions": [],
    "urls": ["https://example.org/fog"],
    "retweet": False,
}

TWITWI = {
    "id": "3",
    "timestamp_utc": 1_430_429_400,
    "local_time": "2015-04-30T23:30:00",
    "text": "RT @Ada: Cut no more #Fog",
    "user_screen_name": "Cy",
    "retweeted_id": "2",
    "retweeted_user": "Ada",
    "mentioned_names": ["ada"],
    "links": [],
}

BLUESKY_POST = {
    "text": "🌫️🌫️ @bo.example.org #Fog example.org/f…",
    "createdAt": TIME,
    "langs": ["en-GB"],
    "facets": [
        {"index": {"byteStart": 15, "byteEnd": 30}, "features": [{"did": "did:plc:bo"}]},
        {"index": {"byteStart": 31, "byteEnd": 35}, "features": [{"tag": "Fog"}]},
        {"index": {"byteStart": 36, "byteEnd": 52}, "features": [{"uri": "https://example.org/fog"}]},
    ],
}


def jetstream(
    collection="app.bsky.feed.post", record=BLUESKY_POST, operation="create", time_us=TIME_MS * 1000
):
    commit = {"operation": operation, "collection": collection, "rkey": "k", "record": record}
    return {"did": "did:plc:ada", "time_us": time_us, "kind": "commit", "commit": commit}


BLUESKY_FEED_ITEM = {
    "post": {
        "uri": "at://did:plc:ada/app.bsky.feed.post/k",
        "author": {"did": "did:plc:ada", "handle": "ada.example.org", "displayName": "Ada Quill"},
        "record": BLUESKY_POST,
        "embed": {
            "record": {
                "uri": "at://did:plc:bo/app.bsky.feed.post/q",
                "author": {"did": "did:plc:bo", "handle": "bo.example.org"},
                "value": {"text": "Fog again", "createdAt": TIME},
            }
        },
    },
    "reason": {"by": {"did": "did:plc:cy", "handle": "cy.example.org"}},
}

MASTODON = {
    "id": "2",
    "uri": "https://example.social/users/ada/statuses/2",
    "created_at": TIME,
    "account": {
        "id": "7",
        "acct": "Ada",
        "url": "https://example.social/@Ada",
        "display_name": "Ada Quill :fog:",
    },
    "content": '<p><a href="https://example.town/@bo" class="mention">@<span>bo</span></a> fog &amp; rain<br>'
    '<a href="https://example.social/tags/Fog">#<span>Fog</span></a></p><p><a href="https://example.org/fog">'
    '<span class="invisible">https://</span><span>example.org/fog</span></a></p>',
    "mentions": [{"acct": "bo@example.town", "url": "https://example.town/@bo"}],
    "tags": [{"name": "fog"}],
}

OWN = {
    "id": "2",
    "time": TIME,
    "author": "Ada",
    "text": "@Bo fog",
    "lang": "en",
    "names": ["Bo Reed"],
    "hashtags": ["#Fog"],
    "mentions": ["Bo"],
    "links": ["https://example.org/fog"],
    "lat": 53.8,
    "lon": -1.55,
    "profiles": [{"handle": "Ada", "id": "7", "seen": TIME}],
}


def graphql_tweet(text="Hello", id=ID, handle="Ada", legacy=(), **fields):
    user = {"__typename": "User", "rest_id": "7", "core": {"screen_name": handle, "name": "Ada Quill"}}
    return {
        "__typename": "Tweet",
        "rest_id": id,
        "core": {"user_results": {"result": user | {"location": {"location": "Leeds"}}}},
        "legacy": {"created_at": V1_TIME, "full_text": text, "favorite_count": 3, **dict(legacy)},
        **fields,
    }


def graphql_page(*results):
    entries = [{"content": {"itemContent": {"tweet_results": {"result": result}}}} for result in results]
    return {"data": {"user": {"result": {"timeline": {"instructions": [{"entries": entries}]}}}}}


def telegram_chat(*messages, type="public_channel", id=5):
    common = {"date_unixtime": str(TIME_MS // 1000), "from": "Harbour News", "from_id": f"channel{id}"}
    numbered = [{"id": n, "type": "message", **common, **message} for n, message in enumerate(messages, 1)]
    return {"name": "Harbour News", "type": type, "id": id, "messages": numbered}


APIFY = {
    "id": ID,
    "text": "Fog https://t.co/bbbbbbbbbb",
    "createdAt": V1_TIME,
    "likeCount": 3,
    "inReplyToId": "1",
    "author": {"userName": "Ada", "id": "7", "name": "Ada Quill"},
    "entities": {"urls": [{"url": "https://t.co/bbbbbbbbbb", "expanded_url": "https://example.org/fog"}]},
    "place": {},
    "card": {
        "legacy": {
            "url": "https://t.co/bbbbbbbbbb",
            "binding_values": [{"key": "title", "value": {"string_value": "Fog closes port"}}],
        }
    },
}

TELEGRAM = telegram_chat(
    {
        "text": ["Fog ", {"type": "link", "text": "example.org/fog"}],
        "reactions": [{"count": 2}, {"count": 1}],
    },
    {"text": "Rain", "forwarded_from": "Bo Reed", "forwarded_from_id": "user8"},
    {"text": [{"type": "mention", "text": "@Bo"}, " yes"], "reply_to_message_id": 1},
)

TELETHON = {
    "_": "Message",
    "id": 2,
    "peer_id": {"_": "PeerChannel", "channel_id": 5},
    "date": "2015-04-30T21:31:00+00:00",
    "message": "🌫 example.org/fog",
    "entities": [{"_": "MessageEntityUrl", "offset": 3, "length": 15}],
    "fwd_from": {"date": TIME, "from_id": {"_": "PeerChannel", "channel_id": 6}, "channel_post": 9},
}

REDDIT = {
    "id": "c2",
    "author": "Ada",
    "body": "/u/Bo see [the fog](https://example.org/fog) &amp; snake\\_case\n#Heading",
    "created_utc": str(TIME_MS // 1000),
    "edited": False,
    "parent_id": "t3_s1",
    "score": 3,
    "subreddit": "fog",
}

TIKTOK = {
    "id": "7368390917436211277",
    "desc": "@Bo Reed #Fog",
    "createTime": TIME_MS // 1000,
    "author": {"id": "7", "uniqueId": "ada.q", "nickname": "Ada Quill"},
    "textExtra": [{"userUniqueId": "bo"}, {"hashtagName": "fog"}],
    "stats": {"diggCount": 3, "playCount": 50},
}


def tap(action="create"):
    commit = {"did": "did:plc:ada", "rev": "3jzfcijpj2z2a", "collection": "app.bsky.feed.post", "rkey": "k"}
    return {"id": 1, "type": "record", "record": commit | {"action": action, "record": BLUESKY_POST}}


ALL = [
    *(APIFY, TELEGRAM, TELETHON, REDDIT, TIKTOK, tap(), graphql_page(graphql_tweet())),
    *(
        V1_RETWEET_OF_QUOTE,
        V2_PAGE,
        GNIP,
        DATASIFT,
        SNSCRAPE,
        TWINT,
        TWITWI,
        BLUESKY_FEED_ITEM,
        MASTODON,
        OWN,
    ),
    jetstream(),
    jetstream("app.bsky.feed.repost", {"subject": {"uri": "at://did:plc:bo/app.bsky.feed.post/q"}}),
    {"account": {"accountId": "7", "username": "Ada"}, "tweet": {"id": "2", "full_text": "Fog"}},
    {"account": {"accountId": "7", "username": "Ada"}, "follower": {"accountId": "8"}},
    {"delete": {"status": {"id": 2}}},
    {"delete": "2", "author": "ada"},
    {"delete_account": "ada"},
    {"delete_locations": "ada", "up_to": "2"},
    {"scrub_geo": {"user_id": 7, "up_to_status_id": 2}},
    {"data": {"user_delete": {"user": {"id": "7"}}}},
    {"profile": {"handle": "ada", "attributes": {"party": "Green", "seats": 3}}},
    {"text": "a", "id": ID, "time": TIME, "repost": True, "repost_id": "3", "engagement": {"likes": 1}},
    {"profile": {"handle": "ada", "seen": TIME}},
    {"screen_name": "Ada", "id": 7, "name": "Ada Quill"},
    {"follower": "ada", "followed": 8},
    {"rejected": {"code": "empty", "reason": "nothing"}},
    {"statuses": [v1()]},
]
