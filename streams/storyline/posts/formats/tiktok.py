"""TikTok's videos and comments as its web client gets them, and videos from its Research API or Apify."""

from msgspec import Struct, field

from storyline.posts.leniency import lenient_decoder
from storyline.posts.normalise import Count, exact_id, make_engagement, make_post, make_profile
from storyline.posts.platforms import TIKTOK
from storyline.posts.records import Record
from storyline.posts.times import parse_time


class _Author(Struct, gc=False):
    id: str | int | None = None
    handle: str | None = field(default=None, name="uniqueId")
    unique_id: str | None = None  # in comments
    name: str | None = None  # Apify's word for the handle
    nickname: str | None = None
    nick_name: str | None = field(default=None, name="nickName")
    signature: str | None = None
    verified: bool | None = None


class _Counts(Struct, rename="camel", gc=False):
    digg_count: Count = None
    share_count: Count = None
    comment_count: Count = None
    play_count: Count = None


class _Span(Struct, rename="camel", gc=False):
    hashtag_name: str | None = None
    user_unique_id: str | None = None


class _Video(_Counts, rename="camel", gc=False):
    id: str | int | None = None
    desc: str | None = None
    text: str | None = None
    create_time: str | float | None = None
    text_language: str | None = None
    text_extra: tuple[_Span, ...] = ()
    author: _Author | str | None = None
    author_meta: _Author | None = None
    nickname: str | None = None  # beside an `author` that is only the handle
    stats: _Counts | None = None


class _Item(Struct, gc=False):
    """A comment, or a video of the Research API."""

    id: str | int | None = None
    cid: str | None = None
    aweme_id: str | None = None  # the video commented on
    reply_id: str | None = None
    create_time: str | float | None = None
    text: str | None = None
    video_description: str | None = None
    user: _Author | None = None
    username: str | None = None
    digg_count: Count = None
    like_count: Count = None
    share_count: Count = None
    comment_count: Count = None
    view_count: Count = None


_decode_video = lenient_decoder(_Video)
_decode_item = lenient_decoder(_Item)


def read_video(raw: bytes) -> list[Record]:
    """Parses a video from TikTok's web client or Apify into a post."""
    return [_to_post(_decode_video(raw), None)]


def read_item(raw: bytes) -> list[Record]:
    """Parses a TikTok comment, or a video from the Research API, into a post."""
    item = _decode_item(raw)
    likes = item.like_count if item.digg_count is None else item.digg_count
    video = _Video(
        likes, item.share_count, item.comment_count, item.view_count, item.id, item.video_description
    )
    video.text, video.create_time, video.author = item.text, item.create_time, item.user or item.username
    if not item.cid:
        return [_to_post(video, None)]
    video.id = f"{item.aweme_id}/{item.cid}"
    return [
        _to_post(
            video, item.aweme_id if item.reply_id in (None, "", "0") else f"{item.aweme_id}/{item.reply_id}"
        )
    ]


def _to_post(video: _Video, parent_id: str | None) -> Record:
    author = video.author_meta or video.author
    if not isinstance(author, _Author):
        author = _Author(handle=author, nickname=video.nickname)
    handle, name = author.handle or author.unique_id or author.name, author.nickname or author.nick_name
    time_ms, counts = parse_time(video.create_time), video.stats or video
    return make_post(
        video.desc or video.text or "",
        id=exact_id(video.id),
        time_ms=time_ms,
        author=handle,
        lang=None if video.text_language == "un" else video.text_language,
        hashtags=[span.hashtag_name for span in video.text_extra if span.hashtag_name] or None,
        mentions=[span.user_unique_id for span in video.text_extra if span.user_unique_id] or None,
        profiles=(make_profile(handle, author.id, name, time_ms, author.signature, None, author.verified),)
        if handle and name
        else (),
        platform=TIKTOK,
        parent_id=parent_id,
        engagement=make_engagement(
            counts.digg_count, counts.share_count, counts.comment_count, None, counts.play_count
        ),
    )
