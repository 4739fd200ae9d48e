"""The items of a personal Twitter archive. Its reader adds the owner's `account` to each of them."""

from msgspec import Struct, field

from storyline.posts.formats.twitter_v1 import EditHistory, Tweet, User, to_posts
from storyline.posts.leniency import lenient_decoder
from storyline.posts.limits import InvalidRecord
from storyline.posts.normalise import account_handle, make_profile
from storyline.posts.records import Follow, Record


class Account(Struct, rename="camel", gc=False):
    """An account as a personal Twitter archive writes it."""

    account_id: str | None = None
    username: str | None = None
    account_display_name: str | None = None


class _Edit(Struct, rename="camel", gc=False):
    initial_tweet_id: str | None = None


class _EditInfo(Struct, gc=False):
    edit: _Edit | None = None


class _Tweet(Tweet, gc=False):
    edit_info: _EditInfo | None = None


class Item(Struct, gc=False):
    """One entry of a personal Twitter archive: a tweet or a follow, with the owner's account."""

    account: Account = field(default_factory=Account)
    tweet: _Tweet | None = None
    follower: Account | None = None
    following: Account | None = None


decode_item = lenient_decoder(Item)


def read_item(raw: bytes) -> list[Record]:
    """Parses an entry of a personal Twitter archive into posts, a follow or a profile."""
    item = decode_item(raw)
    owner = item.account
    if (tweet := item.tweet) is not None:
        tweet.user = tweet.user or User(owner.account_id, None, owner.username, owner.account_display_name)
        if tweet.edit_info and tweet.edit_info.edit:
            tweet.edit_history = EditHistory(tweet.edit_info.edit.initial_tweet_id)
        return to_posts(tweet)
    if not owner.username:
        raise InvalidRecord("empty", "the archive's owner is unknown; keep account.js beside this file")
    profile = make_profile(owner.username, owner.account_id, owner.account_display_name, None)
    if (other := item.follower or item.following) is None:
        return [profile]
    if (handle := account_handle(None, other.account_id)) is None:
        raise InvalidRecord("empty", 'the follow has no "accountId"')
    return [Follow(handle, profile.handle) if item.follower else Follow(profile.handle, handle)]
