"""Telegram Desktop's export of a chat.

Messages are numbered within their chat, so a post's id is `chat/number`. Accounts are known by number.
"""

import msgspec
from msgspec import Raw, Struct, field

from storyline.posts.leniency import lenient_decoder, optional_time
from storyline.posts.limits import MAX_PAGE_ITEMS, PRIVATE_CHATS, InvalidRecord, too_large
from storyline.posts.normalise import account_handle, as_repost, make_engagement, make_post, make_profile
from storyline.posts.platforms import TELEGRAM
from storyline.posts.records import Notice, Profile, Record
from storyline.posts.times import parse_time


class Reaction(Struct, gc=False):
    count: int = 0


class _Part(Struct, gc=False):
    type: str = ""
    text: str = ""
    href: str | None = None
    user_id: int | None = None


class _Message(Struct, gc=False):
    id: int
    type: str = "message"
    date: str | None = None  # in the exporter's zone
    date_unixtime: str | int | None = None
    edited_unixtime: str | int | None = None
    sender: str | None = field(default=None, name="from")
    from_id: str | int | None = None
    forwarded_from: str | msgspec.UnsetType | None = msgspec.UNSET  # null for a deleted account
    forwarded_from_id: str | int | None = None
    reply_to_message_id: int | None = None
    reply_to_peer_id: str | int | None = None
    text: str | list[str | _Part] = ""
    reactions: tuple[Reaction, ...] = ()


class _Chat(Struct, gc=False):
    id: int
    type: str
    messages: list[Raw]
    name: str | None = None


_decode_chat = msgspec.json.Decoder(_Chat).decode
_decode_message = lenient_decoder(_Message)


def read_chat(raw: bytes) -> list[Record]:
    """Parses a chat of a Telegram Desktop export into posts. A private one gives only notices."""
    chat = _decode_chat(raw)
    if len(chat.messages) > MAX_PAGE_ITEMS:
        raise too_large("the chat", MAX_PAGE_ITEMS, "items")
    if chat.type in PRIVATE_CHATS:
        return [Notice("private")] * max(len(chat.messages), 1)
    records: list[Record] = []
    for message in chat.messages:
        try:
            records.append(_to_record(_decode_message(message), chat))
        except InvalidRecord as refused:
            records.append(refused.rejection(bytes(message)))
        except msgspec.ValidationError as error:
            records.append(InvalidRecord("bad_field", str(error)).rejection(bytes(message)))
    return records or [Notice("empty_page")]


def read_message(raw: bytes) -> list[Record]:
    """Reads a message that was taken out of its export. Only a channel's own still tells its chat."""
    message = _decode_message(raw)
    channel = str(message.from_id).removeprefix("channel") if "channel" in str(message.from_id) else ""
    return [_to_record(message, _Chat(int(channel) if channel.isdecimal() else 0, "", []))]


def _to_record(message: _Message, chat: _Chat) -> Record:
    if message.type != "message" or not message.text:
        return Notice("activity")
    text, links, mentions = message.text, [], []
    if not isinstance(text, str):
        for part in text:
            if isinstance(part, _Part):
                if part.type in ("link", "text_link"):
                    links.append(part.href or part.text)
                elif part.type in ("mention", "mention_name"):
                    mentions.append(f"id:{part.user_id}" if part.user_id else part.text)
        text = "".join([part if isinstance(part, str) else part.text for part in text])
    time_ms = parse_time(message.date_unixtime or message.date)
    post_id = f"{chat.id}/{message.id}" if chat.id else None
    sender_id, name = (
        (message.from_id, message.sender) if message.from_id or message.sender else (chat.id, chat.name)
    )
    sender, profiles = name_account(_number(sender_id), name, time_ms)
    if message.forwarded_from is not msgspec.UNSET:  # an export doesn't say which message it forwards
        author, described = name_account(_number(message.forwarded_from_id), message.forwarded_from, time_ms)
        original = make_post(
            text,
            id=None,
            time_ms=time_ms,
            author=author,
            mentions=mentions or None,
            links=links or None,
            profiles=described,
            platform=TELEGRAM,
        )
        return as_repost(original, sender, profiles, id=post_id, time_ms=time_ms)
    parent = message.reply_to_message_id
    return make_post(
        text,
        id=post_id,
        time_ms=time_ms,
        author=sender,
        mentions=mentions or None,
        links=links or None,
        edited_ms=optional_time(message.edited_unixtime) or 0,
        profiles=profiles,
        platform=TELEGRAM,
        parent_id=f"{_number(message.reply_to_peer_id) or chat.id}/{parent}" if parent and chat.id else None,
        engagement=make_engagement(sum([r.count for r in message.reactions])) if message.reactions else None,
    )


def _number(peer: str | int | None) -> str | int | None:
    """Returns the number in a peer's id: 123 for `channel123`, `chat123` or `user123`."""
    return peer.lstrip("acehlnrstu") if isinstance(peer, str) else peer


def name_account(
    number: str | int | None, name: str | None, seen_ms: int | None
) -> tuple[str | None, tuple[Profile, ...]]:
    """Returns an account's handle and profile. Where its number is hidden, its name stands in."""
    handle = account_handle(None, number or name)
    return handle, (make_profile(handle, number, name, seen_ms),) if handle and name else ()
