"""Telegram's messages, channels and users as Telethon's `to_dict` and `to_json` write them."""

from msgspec import Struct, field

from storyline.posts.formats.telegram import Reaction, name_account
from storyline.posts.formats.twitter_v1 import Card
from storyline.posts.leniency import lenient_decoder, optional_time
from storyline.posts.limits import MAX_ITEMS, MAX_LINK_CHARS, InvalidRecord, too_large
from storyline.posts.normalise import Count, as_repost, make_card, make_engagement, make_post, make_profile
from storyline.posts.platforms import TELEGRAM, qualify_handle
from storyline.posts.records import Notice, Record
from storyline.posts.times import parse_time


class _Peer(Struct, gc=False):
    channel_id: int | None = None
    chat_id: int | None = None
    user_id: int | None = None


class _Entity(Struct, gc=False):
    kind: str = field(default="", name="_")
    offset: int = 0  # in UTF-16 code units
    length: int = 0
    url: str | None = None
    user_id: int | None = None


class _Forward(Struct, gc=False):
    date: str | float | None = None
    from_id: _Peer | int | None = None
    from_name: str | None = None
    channel_id: int | None = None  # before 2020
    channel_post: int | None = None


class _Reply(Struct, gc=False):
    reply_to_msg_id: int | None = None
    reply_to_peer_id: _Peer | None = None
    reply_to_top_id: int | None = None
    forum_topic: bool | None = None


class _Username(Struct, gc=False):
    username: str
    active: bool | None = None


class _Media(Struct, gc=False):
    webpage: Card | None = None


class _Responses(Struct, gc=False):
    replies: Count = None
    results: tuple[Reaction, ...] = ()


class _Object(Struct, gc=False):
    kind: str = field(name="_")
    id: int | None = None
    peer_id: _Peer | None = None
    to_id: _Peer | None = None  # before 2020
    from_id: _Peer | int | None = None
    date: str | float | None = None
    edit_date: str | float | None = None
    message: str | None = None
    entities: list[_Entity] | None = None
    fwd_from: _Forward | None = None
    reply_to: _Reply | None = None
    media: _Media | None = None
    views: Count = None
    forwards: Count = None
    replies: _Responses | None = None
    reactions: _Responses | None = None
    username: str | None = None
    usernames: list[_Username] | None = None  # in place of `username`, if there are several
    title: str | None = None
    first_name: str | None = None
    last_name: str | None = None
    verified: bool | None = None


_decode = lenient_decoder(_Object)


def read_object(raw: bytes) -> list[Record]:
    """Parses a Telethon message into a post, or a channel or user into a profile."""
    item = _decode(raw)
    if item.kind in ("Channel", "User"):
        username = item.username or next(
            (each.username for each in item.usernames or () if each.active), None
        )
        name = item.title or " ".join(filter(None, (item.first_name, item.last_name)))
        handle, number = (
            qualify_handle(str(each), TELEGRAM) for each in (username or f"id:{item.id}", item.id)
        )
        return [make_profile(handle, number if item.id else None, name, None, verified=item.verified)]
    if item.kind != "Message" or not item.message:
        return [Notice("activity")]
    if (peer := item.peer_id or item.to_id) is None or item.id is None:
        raise InvalidRecord("empty", 'the message has no "id" or no "peer_id"')
    return [Notice("private") if peer.user_id else _to_post(item, item.message, _number(peer))]


def _to_post(item: _Object, text: str, chat: int | None) -> Record:
    time_ms, own_id = parse_time(item.date), f"{chat}/{item.id}"
    sender = name_account(_number(item.from_id) or chat, None, None)[0]
    mentions, links = _read_entities(text, item.entities) if item.entities else ([], [])
    card, reply, forward = (
        item.media.webpage if item.media else None,
        item.reply_to or _Reply(),
        item.fwd_from,
    )
    if forward:
        source = forward.channel_id or _number(forward.from_id)
        author, profiles = name_account(source, forward.from_name, time_ms)
        post_id = f"{source}/{forward.channel_post}" if source and forward.channel_post else None
        original = make_post(
            text,
            id=post_id,
            time_ms=optional_time(forward.date),
            author=author,
            mentions=mentions or None,
            links=links or None,
            profiles=profiles,
            platform=TELEGRAM,
        )
        return as_repost(original, sender, id=own_id, time_ms=time_ms)
    if reply.forum_topic and not reply.reply_to_top_id:  # it names the topic, and answers nothing
        reply = _Reply()
    likes = sum([reaction.count for reaction in item.reactions.results]) if item.reactions else None
    return make_post(
        text,
        id=own_id,
        time_ms=time_ms,
        author=sender,
        mentions=mentions or None,
        links=links or None,
        edited_ms=optional_time(item.edit_date) or 0,
        cards=[make_card(card.url, card.title, card.description)] if card else (),
        platform=TELEGRAM,
        parent_id=f"{_number(reply.reply_to_peer_id) or chat}/{reply.reply_to_msg_id}"
        if reply.reply_to_msg_id
        else None,
        engagement=make_engagement(
            likes, item.forwards, item.replies.replies if item.replies else None, None, item.views
        ),
    )


def _number(peer: _Peer | int | None) -> int | None:
    return peer.channel_id or peer.chat_id or peer.user_id if isinstance(peer, _Peer) else peer


def _read_entities(text: str, entities: list[_Entity]) -> tuple[list[str], list[str]]:
    """Returns the mentions and the links that a message's entities mark."""
    if len(entities) > 3 * MAX_ITEMS:
        raise too_large("the list of entities", 3 * MAX_ITEMS, "items")
    units, mentions, links = text.encode("utf-16-le"), [], []
    for entity in entities:
        if entity.url:
            links.append(entity.url)
        elif entity.user_id:
            mentions.append(f"id:{entity.user_id}")
        elif entity.kind in ("MessageEntityUrl", "MessageEntityMention"):
            span = units[2 * entity.offset : 2 * (entity.offset + min(entity.length, MAX_LINK_CHARS + 1))]
            (links if entity.kind == "MessageEntityUrl" else mentions).append(
                span.decode("utf-16-le", "ignore")
            )
    return mentions, links
