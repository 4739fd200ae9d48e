"""A row of a table, or a flat JSON object, to our own JSON. This also covers twint's and twitwi's files."""

import re
from collections.abc import Callable, Mapping, Sequence
from operator import itemgetter

from storyline.posts.cells import BLANK, NO_TEXT, coordinate, items, whole_id
from storyline.posts.columns import plain_name
from storyline.posts.formats.native import OwnEngagement, OwnPost, OwnProfile
from storyline.posts.identity import is_row_number, row_id
from storyline.posts.limits import Refused
from storyline.posts.links import linked_tweet, without_tweets
from storyline.posts.platforms import TWITTER
from storyline.posts.text import find_features, split_retweet
from storyline.posts.times import format_time, time_in_id

# Takes the cells and one empty cell after them, which stands in for every column that the table lacks.
RowReader = Callable[[Sequence[str]], OwnPost | Mapping[str, object]]

_COMMON = ("text", "id", "time", "author", "author_id", "lang", "repost")
_TWEET_WORDS = re.compile("tweet|twitter|screenname|idstr|statusid")
_YES = frozenset(("1", "1.0", "true", "yes", "y", "t", "verdadero", "vrai", "wahr"))
_RETWEET = _YES | {"r", "rt", "retweet", "retweeted", "repost"}
_BETWEEN_WORDS = r"[\s,;|]+"
_BETWEEN_LINKS = r"[\s|]+|[,;]\s*(?=http)"
_DECIMAL = re.compile(r"[0-9]{1,5}(?:\.[0-9]+)?")


def row_reader(
    kind: str, columns: Mapping[str, int], header: Sequence[str], *, in_table: bool = False
) -> RowReader:
    """`kind` and `columns` are what `find_columns` found. Only `in_table` may an id be a row's number."""
    if kind == "post":
        of_tweets = any(_TWEET_WORDS.search(plain_name(header[at])) for at in columns.values())
        return _PostRows(columns, in_table, of_tweets).read
    read = _follow if kind == "follow" else _profile
    return lambda row: read(_named(columns, row))


def _named(columns: Mapping[str, int], row: Sequence[str]) -> dict[str, str]:
    """The cells that have a value, by field."""
    return {field: cell for field, at in columns.items() if (cell := row[at].strip()) not in BLANK}


def _follow(cells: Mapping[str, str]) -> dict[str, object]:
    follow: dict[str, object] = {field: whole_id(cell) for field, cell in cells.items()}
    if len(follow) < 2 or None in follow.values():
        raise Refused("empty", "a follow needs two accounts, with ids that no spreadsheet has rounded")
    return follow


def _profile(cells: Mapping[str, str]) -> dict[str, object]:
    if "handle" not in cells:
        raise Refused("empty", "the profile has no handle")
    verified = cells.get("verified", "").lower() in _YES
    return {"profile": {**cells, "id": whole_id(cells.get("id", "")), "verified": verified}}


class _PostRows:
    """Tables with only the common columns are the largest, so those take a path of their own."""

    def __init__(self, columns: Mapping[str, int], in_table: bool, of_tweets: bool) -> None:
        self._in_table, self._of_tweets = in_table, of_tweets
        self._common = itemgetter(*(columns.get(field, -1) for field in _COMMON))
        self._rare = {field: at for field, at in columns.items() if field not in _COMMON}

    def read(self, row: Sequence[str]) -> OwnPost:
        text, post_id, time, author, author_id, lang, mark = self._common(row)
        text, time, author = text.strip(), time.strip(), author.strip()
        if text.startswith("'@"):  # quoted so that a spreadsheet won't take it for a formula
            text = text[1:].removesuffix("'")
        account_id = whole_id(author_id) if author_id else None
        if author in BLANK:
            author = f"id:{account_id}" if account_id and account_id.isdigit() else account_id
            account_id = None
        post = OwnPost(whole_id(post_id) if post_id else None, None if time in BLANK else time, author, text)
        post.lang = None if lang in BLANK else lang
        if self._of_tweets and not post.time and time_in_id(str(post.id)):
            post.platform = TWITTER  # with a date, the id must agree with that
        marked = mark.strip().lower() in _RETWEET if mark else False
        if self._rare or account_id:
            self._add_rare(post, _named(self._rare, row), account_id, marked)
        elif marked:
            _make_repost(post, None, None)
        if text in NO_TEXT and not post.names:
            raise Refused(
                "empty", f"a spreadsheet has replaced the text by {text}" if text else "the row has no text"
            )
        if self._in_table and post.id and is_row_number(str(post.id)):
            post.numbered = True
            post.id = None if post.repost else post.id  # a repost lacks the rest of that row's key
        if self._in_table and post.repost_id and is_row_number(str(post.repost_id)):
            post.repost_id = row_id(str(post.repost_id))
        return post

    def _add_rare(
        self, post: OwnPost, cells: Mapping[str, str], account_id: str | None, marked: bool
    ) -> None:
        if "clock" in cells:
            post.time = _with_clock(str(post.time or ""), cells["clock"])
        post.edited = (
            cells.get("edited") if cells.get("edited", "").lower() not in ("false", "true") else None
        )
        post.lat, post.lon = coordinate(cells.get("lat", "")), coordinate(cells.get("lon", ""))
        details = [cells.get(f"author_{detail}") for detail in ("name", "description", "location")]
        if (
            isinstance(post.author, str)
            and not post.author.startswith("id:")
            and (account_id or any(details))
        ):
            seen_ms = time_in_id(str(post.id)) if self._of_tweets else None
            profile = OwnProfile(post.author, account_id, details[0], details[1], details[2])
            profile.seen = seen_ms and format_time(seen_ms)
            post.profiles = (profile,)
        quoted = cells.get("quoted_id", "")
        post.quoted_id = linked_tweet(quoted) or whole_id(quoted)
        post.parent_id = whole_id(cells.get("parent_id", ""))
        counts = [cells.get(field) for field in OwnEngagement.__struct_fields__]
        post.engagement = OwnEngagement(*counts) if any(counts) else None
        original_id = whole_id(cells.get("original_id", ""))
        if self._of_tweets and post.id is None and time_in_id(original_id):
            post.platform = TWITTER
        if "reposted_by" in cells:
            post.reposted_by = cells["reposted_by"]
        elif marked or original_id:
            number = whole_id(cells.get("original_author_id", ""))
            _make_repost(post, original_id, cells.get("original_author") or (number and f"id:{number}"))
        if "names" in cells:
            post.names = tuple(items(cells["names"], "[|;]" if re.search("[|;]", cells["names"]) else ","))
        if "links" in self._rare or "hashtags" in cells or "mentions" in cells:
            self._add_features(post, cells)

    def _add_features(self, post: OwnPost, cells: Mapping[str, str]) -> None:
        """Columns add to what the text shows, except that expanded links replace the short ones."""
        hashtags, mentions, links = find_features(post.text or "")
        listed_tags, listed_handles = (
            [word for word in items(cells.get(field, ""), _BETWEEN_WORDS) if not word.isdigit()]
            for field in ("hashtags", "mentions")
        )
        post.hashtags = (*hashtags, *listed_tags)
        post.mentions = (*mentions, *(() if post.repost else listed_handles))  # those include the RT mark's
        if "links" in self._rare and not cells.get("links", "").isdigit():
            listed = items(cells.get("links", ""), _BETWEEN_LINKS)
            links = [*listed, *(link for link in links if "//t.co/" not in link)]
            post.links = tuple(without_tweets(links, str(post.id), str(post.quoted_id)))


def _make_repost(post: OwnPost, original_id: str | None, original_author: str | None) -> None:
    """The row's id, author, time and counts are the retweet's."""
    if post.text and post.text.startswith("RT "):
        marked_author, post.text = split_retweet(post.text)
        original_author = marked_author or original_author
    post.repost_id, post.repost_time, post.time, post.engagement = post.id, post.time, None, None
    post.repost, post.reposted_by = True, str(post.author) if post.author else None
    post.id, post.author, post.lat, post.lon = original_id, original_author, None, None


def _with_clock(day: str, clock: str) -> str:
    """One time from a column of dates and a column of times of day."""
    if _DECIMAL.fullmatch(day) and _DECIMAL.fullmatch(clock):  # a spreadsheet's days
        return str(int(float(day)) + float(clock) % 1)
    if ":" in day or ":" not in clock or day.isdigit():
        return day or clock
    return f"{day} {clock}" if ":" in clock[:3] else clock
