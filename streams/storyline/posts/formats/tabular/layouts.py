"""The tables that collecting and listening tools export, where their columns differ from the usual names."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Layout:
    """One tool's table. Headings are written as the tool writes them, with `|` between alternatives.

    A field takes the first of its `columns` that a row fills, and an empty string switches it off. A field
    that is left out, or whose columns the file lacks, is found by its usual names.
    """

    name: str = ""
    marks: str = ""  # headings, any of which shows that a file is this tool's
    columns: Mapping[str, str] = field(default_factory=dict)
    platform: str | None = None  # that issued the ids, if it is always the same
    added: str = ""  # a pattern for what the tool adds to the text; its group is a quoted post's text
    media: str = ""  # a pattern for links that are only the post's own pictures and videos
    own_links: bool = False  # `permalink` always leads to the post or its thread, on whatever site
    excerpts: bool = False  # a `text` column may hold only a part of the next, which then takes its place


# The first whose mark a file has is used.
LAYOUTS = (
    Layout(
        "Reddit",
        marks="subreddit|selftext|subreddit.name",
        columns={
            "text": "body|selftext",
            "title": "title|subject",
            "time": "created_utc|unix_timestamp",
            "permalink": "permalink|full_link",
            "parent_id": "parent_id|parent",
            "links": "url_overridden_by_dest|url",
            "likes": "ups|score",
            "replies": "num_comments",
        },
        platform="reddit",
        added=r"\n\n\[removed\]$",
        media=r"[/.](reddit\.com|redd\.it)/",
    ),
    Layout(
        "minet, Reddit",
        marks="raw_number_comments|comment_url",
        columns={
            "text": "author_text|comment|text",
            "title": "title",
            "time": "published_date",
            "permalink": "comment_url|url",
            "parent_id": "parent",
            "links": "external_link",
            "likes": "points",
            "replies": "number_comments",
        },
        platform="reddit",
    ),
    Layout(
        "4CAT, Telegram",
        marks="author_forwarded_from_name",
        columns={
            "time": "unix_timestamp|timestamp",
            "author": "author_username",
            "author_id": "author",
            "parent_id": "",  # a number without its chat
            "links": "link_attached",
            "original_author": "author_forwarded_from_username|author_forwarded_from_name",
            "original_author_id": "author_forwarded_from_id",
            "original_time": "unix_timestamp_forwarded_from",
        },
        platform="telegram",
    ),
    Layout(
        "4CAT",
        marks="unix_timestamp|language_guess|replied_to_post",
        columns={
            "time": "unix_timestamp|created_at|timestamp",  # the last may be the server's local time
            "permalink": "link|url|tiktok_url",
            "author_name": "author_fullname|author_full|author_display_name|author_name",
            "lang": "language_guess|languages",
            "place": "place_name",
            "hashtags": "hashtags|tags",
            "parent_id": "replied_to_post|parent_id",
            "reposts": "retweet_count|repost_count|shares",
            "replies": "reply_count|comments|num_comments",
            "views": "impression_count|plays",
        },
    ),
    Layout(
        "Brandwatch",
        marks="Thread Entry Type|Resource Id|Twitter Retweet of|X Repost of",
        columns={
            "text": "Full Text|Snippet|Title",
            "id": "Resource Id",
            "author": "Author",
            "author_id": "X Author ID|Twitter Author ID",
            "author_name": "Full Name",
            "links": "Expanded URLs",
            "mentions": "Mentioned Authors",
            "repost": "Engagement Type",
            "original_id": "X Repost of|Twitter Retweet of",
            "parent_id": "X Reply to|Twitter Reply to",
            "likes": "X Likes|Twitter Likes|Likes",
            "reposts": "X Reposts|Twitter Retweets|Shares",
            "replies": "X Replies|Twitter Reply Count|Comments",
        },
        media=r"/status/\d+/(photo|video)/",
        own_links=True,
    ),
    Layout(
        "Meltwater",
        marks="Hit Sentence|Opening Text",
        columns={
            "text": "Hit Sentence|Opening Text|Title|Headline",
            "id": "Tweet Id|Document ID",
            "author": "Author Handle|Twitter Screen Name|Influencer",
            "repost": "Content Type",
            "reposts": "Reposts|Retweets|Shares",
        },
        own_links=True,
        excerpts=True,
    ),
    Layout(
        "CrowdTangle",
        marks="Total Interactions|Final Link|Post Created Date",
        columns={
            "text": "Message|Description|Link Text|Image Text",
            "id": "URL",
            "time": "Post Created|Created",
            "author": "User Name",
            "author_id": "Facebook Id",
            "author_name": "Page Name|Group Name|Account",
            "author_description": "Page Description",
            "links": "Final Link|Link",
            "reposts": "Shares",
            "replies": "Comments",
            "views": "Post Views|Views",
        },
        platform="facebook",
        added=r"(?<!\S)[^\s:]++(?::[^\s:=][^\s:]*+)*+:=:",  # a short link, before its full form
        media=r"//www\.(facebook|instagram)\.com/(photo|p/|reel/|[^/]+/(photos|videos)/)",
    ),
    Layout(
        "Meta Content Library",
        marks="mcl_url|post_owner.id|post_owner.username",
        columns={
            "text": "text|link_attachment.name|link_attachment.description",
            "author": "post_owner.username",
            "author_id": "post_owner.id",
            "author_name": "post_owner.name",
            "links": "link_attachment.link",
            "quoted_id": "shared_post_id",
            "likes": "statistics.like_count",
            "reposts": "statistics.share_count",
            "replies": "statistics.comment_count",
            "views": "statistics.views",
        },
        platform="facebook",
    ),
    Layout(
        "minet",
        marks="timestamp_utc|collected_via",
        columns={
            "text": "original_text|text",
            "author_name": "user_display_name|user_diplay_name|user_name",  # sic
            "lang": "lang|user_langs",
            "place": "place_name",
            "mentions": "mentioned_user_handles|mentioned_names",
            "parent_id": "to_post_uri|to_tweetid",
            "reposted_by": "repost_by_user_handle",
            "repost_time": "repost_timestamp_utc",
        },
        added=r"(?s)« @?[\w.-]+: (.{0,5000}) — https://\S+ »",
        media=r"//(pbs\.twimg\.com|video\.twimg\.com|cdn\.bsky\.app|video\.bsky\.app)/",
    ),
    Layout(
        "TikTok",
        marks="diggCount|video_description|author_unique_id|author.uniqueId|authorMeta/name",
        columns={
            "text": "text|desc|video_description|description",
            "id": "cid|id",
            "author": "authorMeta/name|author_unique_id|author.uniqueId|uniqueId|user.unique_id",
            "author_id": "authorMeta/id|author_id|uid",
            "author_name": "authorMeta/nickName|author_nickname",
            "hashtags": "hashtag_names",
            "likes": "diggCount|stats.diggCount",
        },
        platform="tiktok",
    ),
    Layout(
        "Instagram",
        marks="taken_at|taken_at_timestamp|ownerFullName",
        columns={
            "text": "caption|caption.text",
            "id": "shortcode|code",
            "time": "taken_at|taken_at_timestamp",
            "author_name": "ownerFullName|full_name|user.full_name",
        },
        platform="instagram",
    ),
    Layout(
        "YouTube",
        marks="author_channel_id",
        columns={"author": "author_name|authorDisplayName", "author_id": "author_channel_id"},
        platform="youtube",
    ),
    Layout(
        "Bluesky",
        marks="record.text",
        columns={
            "text": "record.text",
            "time": "record.created_at",
            "lang": "record.langs",
            "parent_id": "record.reply.parent.uri",
            "quoted_id": "record.embed.record.uri",
        },
    ),
    Layout(
        "twint",
        marks="user_rt_id",
        columns={"original_id": "", "parent_id": ""},  # `retweet_id` is the retweet's own
    ),
)
