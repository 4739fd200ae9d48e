"""X's compliance events: v1.1's stream notices, v2's streams and the results of batch jobs."""

import msgspec
from msgspec import Struct

from storyline.posts.limits import InvalidRecord
from storyline.posts.normalise import account_handle, exact_id, make_location_deletion
from storyline.posts.records import AccountDeletion, Deletion, Notice, Record

_POST_REMOVALS = ("delete", "drop")
_ACCOUNT_REMOVALS = ("user_delete", "user_protect", "user_suspend")
EVENTS = frozenset(
    (
        *(*_POST_REMOVALS, *_ACCOUNT_REMOVALS),
        *("undrop", "user_undelete", "user_unprotect", "user_unsuspend", "user_profile_modification"),
        *("withheld", "status_withheld", "user_withheld", "scrub_geo", "tweet_edit", "post_edit"),
    )
)


class _Subject(Struct, gc=False):
    id: int | str | float | None = None
    id_str: str | None = None


class _Event(_Subject, gc=False):
    status: _Subject | None = None
    tweet: _Subject | None = None
    post: _Subject | None = None
    user: _Subject | None = None
    favorite: _Subject | None = None


class _GeoScrub(Struct, gc=False):
    user_id: int | str | float | None = None
    user_id_str: str | None = None
    up_to_status_id: int | str | float | None = None
    up_to_status_id_str: str | None = None
    user: _Subject | None = None  # v2 has these instead
    up_to_tweet_id: int | str | None = None


class _BatchResult(Struct, gc=False):
    id: str
    action: str


_decode_fields = msgspec.json.Decoder(dict[str, msgspec.Raw]).decode
_decode_event = msgspec.json.Decoder(_Event).decode
_decode_scrub = msgspec.json.Decoder(_GeoScrub).decode
_decode_result = msgspec.json.Decoder(_BatchResult).decode


def read_event(raw: bytes) -> list[Record]:
    """Reads an event as a deletion if it takes a post, account or location out of view, else as a notice."""
    kind, body = next(field for field in _decode_fields(raw).items() if field[0] in EVENTS)
    if kind == "scrub_geo":
        scrub = _decode_scrub(body)
        account = exact_id(scrub.user.id if scrub.user else scrub.user_id_str or scrub.user_id)
        up_to = scrub.up_to_tweet_id or scrub.up_to_status_id_str or scrub.up_to_status_id
        return [make_location_deletion(account_handle(None, account), up_to)]
    if kind not in _POST_REMOVALS + _ACCOUNT_REMOVALS or (event := _decode_event(body)).favorite:
        return [Notice(kind)]
    subject = event.status or event.tweet or event.post if kind in _POST_REMOVALS else event.user or event
    if subject is None or (subject_id := exact_id(subject.id_str or subject.id)) is None:
        raise InvalidRecord("empty", f"the {kind} notice has no id")
    if kind in _POST_REMOVALS:
        return [Deletion(subject_id)]
    return [AccountDeletion(account_handle(None, subject_id) or "")]


def read_batch_result(raw: bytes) -> list[Record]:
    """Parses a line of a batch compliance job's results into a deletion, or else a notice."""
    result = _decode_result(raw)
    deleted = result.action == "delete" and result.id.isdigit()
    return [Deletion(result.id) if deleted else Notice("compliance")]
