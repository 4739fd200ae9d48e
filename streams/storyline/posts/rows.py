"""A row of a table, or a flat JSON object, to our own JSON."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from operator import itemgetter
from typing import TypeVar

from storyline.posts.cells import BLANK, NO_TEXT, coordinate, count, ids_are_cut, items, whole_id
from storyline.posts.columns import LIST_FIELDS, Columns, plain_name
from storyline.posts.formats.mastodon import read_html
from storyline.posts.formats.native import OwnEngagement, OwnPost, OwnProfile
from storyline.posts.identity import is_row_number, row_id
from storyline.posts.limits import MAX_TEXT_CHARS, PRIVATE_AUDIENCES, Refused
from storyline.posts.links import without_tweets
from storyline.posts.permalinks import parse_permalink
from storyline.posts.platforms import MASTODON, REDDIT, TWITTER, guess_time
from storyline.posts.text import find_features, fold, split_retweet
from storyline.posts.times import format_time, parse_time, time_in_id

T = TypeVar("T")

Row = OwnPost | Mapping[str, object]
# Takes the cells and one empty cell after them, which stands in for every column that the table lacks.
# It notes an unreadable value under its field's name, and counts cases such as "no time" and "time from id".
RowReader = Callable[[list[str], Counter[str]], Sequence[Row]]

_COMMON = ("text", "id", "time", "author", "author_id", "lang", "repost")
_COUNTS = OwnEngagement.__struct_fields__
_TWEET_WORDS = re.compile("tweet|twitter|screenname|idstr|statusid")
_YES = frozenset(("1", "1.0", "true", "yes", "y", "t", "verdadero", "vrai", "wahr"))
_RETWEET = _YES | {"r", "rt", "retweet", "retweeted", "repost"}
_NO_ID = frozenset(("0", "-1", "False", "false", "[]", "{}"))
_BETWEEN_WORDS = r"[\s,;|]+"
_BETWEEN_LINKS = r"[\s|]+|[,;]\s*(?=http)"
_DECIMAL = re.compile(r"[0-9]{1,5}(?:\.[0-9]+)?")
_MAX_ATTRIBUTES = 50


def row_reader(columns: Columns, sample: Sequence[Sequence[str]] | None = None) -> RowReader:
    """`sample` is the first rows of a table. Only there may an id be a row's number, or be cut short."""
    if columns.kind == "post":
        return _PostRows(columns, sample).read
    positions = {field: at[0] for field, at in columns.positions.items()}
    if columns.kind == "follow":
        return lambda row, _: (_follow(_named(positions, row)),)
    others = {columns.header[at].strip(): at for at in columns.unused()[:_MAX_ATTRIBUTES] if sample}
    others.pop("", None)
    return lambda row, _: (_profile(_named(positions, row), _named(others, row)),)


def _named(positions: Mapping[str, int], row: Sequence[str]) -> dict[str, str]:
    """The cells that have a value, by field."""
    return {
        name: cell for name, at in positions.items() if row[at] and (cell := row[at].strip()) not in BLANK
    }


def _follow(cells: Mapping[str, str]) -> dict[str, object]:
    follow: dict[str, object] = {field: whole_id(cell) for field, cell in cells.items()}
    if len(follow) < 2 or None in follow.values():
        raise Refused("empty", "a follow needs two accounts, with ids that no spreadsheet has rounded")
    return follow


def _profile(cells: Mapping[str, str], attributes: Mapping[str, str]) -> dict[str, object]:
    if "handle" not in cells:
        raise Refused("empty", "the profile has no handle")
    verified, account_id = cells.get("verified", "").lower() in _YES, whole_id(cells.get("id", ""))
    return {"profile": {**cells, "id": account_id, "verified": verified, "attributes": attributes or None}}


class _PostRows:
    """Tables with only the common columns are the largest, so those take a path of their own."""

    def __init__(self, columns: Columns, sample: Sequence[Sequence[str]] | None) -> None:
        layout, first = columns.layout, {field: at[0] for field, at in columns.positions.items()}
        self._in_table, self._platform = sample is not None, layout.platform
        self._visibility = first.pop("visibility", -1)
        self._common = itemgetter(*(first.get(field, -1) for field in _COMMON))
        self._rare = {field: at for field, at in first.items() if field not in _COMMON}
        self._has_counts = not first.keys().isdisjoint(_COUNTS)
        self._spread = [
            (at[0], itemgetter(*at), field in LIST_FIELDS and field not in layout.columns)
            for field, at in columns.positions.items()
            if len(at) > 1
        ]
        self._added, self._media = (p and re.compile(p) for p in (layout.added, layout.media))
        headings = " ".join(plain_name(columns.header[at]) for at in first.values())
        self._of_tweets = not layout.platform and bool(_TWEET_WORDS.search(headings))
        id_columns = [at for field, at in first.items() if field in ("id", "original_id")]
        cut = ids_are_cut([row[at] for row in sample or () for at in id_columns])
        self._whole_id = partial(whole_id, cut=True) if cut else whole_id
        if (
            "permalink" in first and "id" not in first
        ):  # one link for different texts is a link that they share
            pairs = {(row[first["permalink"]], self._common(row)[0][-20:]) for row in sample or ()}
            if 0 < 2 * len({link for link, _ in pairs}) <= len(pairs):
                del self._rare["permalink"]

    def read(self, row: list[str], notes: Counter[str]) -> Sequence[Row]:
        if row[self._visibility] in PRIVATE_AUDIENCES:
            return ({"notice": "private"},)
        for at, select, is_list in self._spread:
            filled = [cell for cell in select(row) if cell.strip() not in BLANK]
            row[at] = "|".join(filled) if is_list or not filled else filled[0]
        text, id_cell, time, author, author_id, lang, mark = self._common(row)
        text, time, author = text.strip(), time.strip(), author.strip()
        post_id = self._read_id(id_cell, "id", notes) if id_cell else None
        post = OwnPost(post_id, None if time in BLANK else time, None if author in BLANK else author, text)
        post.lang = None if lang in BLANK else lang
        if text.startswith(("'@", "<p")):
            _unwrap_text(post, text)
        account_id = self._whole_id(author_id) if author_id else None
        mark = mark.strip().lower() if mark else mark
        quoted = None
        if self._rare or self._added or (account_id and post.author) or (post_id and "/" in id_cell):
            quoted = self._add_rare(post, id_cell, _named(self._rare, row), account_id, mark, notes)
        else:
            post.author = post.author or (account_id and _numbered_account(account_id))
            post.platform = self._platform or (self._twitter(post_id) if not post.time else None)
            if mark in _RETWEET:
                _make_repost(post, OwnPost())
        if post.text in NO_TEXT and not post.names:
            raise Refused(
                "empty",
                f"a spreadsheet has replaced the text by {text}" if post.text else "the row has no text",
            )
        if not post.time and not post.repost_time:
            notes["time from id" if _is_dated_by_id(post) else "no time"] += 1
        if not post.author and not post.reposted_by:
            notes["no author"] += 1
        if self._in_table and post.id and is_row_number(str(post.id)):
            post.numbered = True
            post.id = None if post.repost else post.id  # a repost lacks the rest of that row's key
        if self._in_table and post.repost_id and is_row_number(str(post.repost_id)):
            post.repost_id = row_id(str(post.repost_id))
        return (post, quoted) if quoted else (post,)

    def _read_id(self, cell: str, field: str, notes: Counter[str]) -> str | None:
        if "/" in cell and (link := parse_permalink(cell)):
            return link.id
        if (found := self._whole_id(cell)) is None and cell.strip() not in BLANK:
            notes[field] += 1
        return found

    def _twitter(self, post_id: object) -> str | None:
        return TWITTER if self._of_tweets and time_in_id(str(post_id)) else None

    def _add_rare(
        self,
        post: OwnPost,
        id_cell: str,
        cells: dict[str, str],
        account_id: str | None,
        mark: str,
        notes: Counter[str],
    ) -> OwnPost | None:
        """Returns the quoted post, if the row has its text."""
        if "title" in cells:
            post.text = f"{cells['title']}\n\n{'' if post.text in BLANK else post.text}".strip()
        if (
            self._added
            and len(post.text or "") <= MAX_TEXT_CHARS
            and (added := self._added.search(post.text or ""))
        ):
            cells |= added.groupdict()
            post.text = self._added.sub("", post.text or "").strip() or post.text
        if "clock" in cells:
            post.time = _with_clock(str(post.time or ""), cells["clock"])
        post.platform = self._platform
        if link := id_cell if "/" in id_cell else cells.get("permalink"):
            before = post.id, post.author
            _apply_permalink(post, link, cells)
            source = "id" if link is id_cell else "permalink"
            notes[f"id from {source}"] += post.id != before[0]
            notes[f"author from {source}"] += post.author != before[1]
        if not post.time:  # with a date, the id must agree with that
            post.platform = post.platform or self._twitter(post.id)
        _add_account(post, account_id, cells, "author_")
        if post.profiles and (self._of_tweets or post.platform == TWITTER):
            post.profiles[0].seen = time_in_id(str(post.id))
        if "edited" in cells and cells["edited"].lower() not in ("false", "true", "0", "1"):
            post.edited = _read(_time, cells, "edited", notes)
        if "lat" in cells or "lon" in cells:
            post.lat, post.lon = (
                _read(coordinate, cells, "lat", notes),
                _read(coordinate, cells, "lon", notes),
            )
        if self._has_counts:
            post.engagement = OwnEngagement(*[_read(count, cells, field, notes) for field in _COUNTS])
        if "parent_id" in cells and cells["parent_id"] not in _NO_ID and cells["parent_id"][0] not in "[@":
            post.parent_id = self._read_id(cells["parent_id"], "parent_id", notes)
        if mark in ("q", "quote") and "original_id" in cells:
            cells.setdefault("quoted_id", cells.pop("original_id"))
        quoted = self._read_other(post, cells, "quoted_", notes) if "quoted_id" in cells else None
        post.quoted_id = quoted.id if quoted else None
        if "reposted_by" in cells:  # the row is the original's
            post.reposted_by, post.repost_time = (
                cells["reposted_by"],
                _read(_time, cells, "repost_time", notes),
            )
        elif mark in _RETWEET or cells.get("original_id", "0") not in _NO_ID:
            _make_repost(post, self._read_other(post, cells, "original_", notes))
        if "names" in cells:
            post.names = tuple(items(cells["names"], "[|;]" if re.search("[|;]", cells["names"]) else ","))
        if "links" in self._rare or "hashtags" in cells or "mentions" in cells:
            self._add_features(post, cells)
        return quoted if quoted and quoted.id and quoted.text else None

    def _read_other(self, post: OwnPost, cells: dict[str, str], role: str, notes: Counter[str]) -> OwnPost:
        """What the row says of the post that it passes on or quotes."""
        cell = cells.get(f"{role}id", "0")
        other = OwnPost(
            id=None if cell in _NO_ID else self._read_id(cell, f"{role}id", notes),
            time=_read(_time, cells, f"{role}time", notes),
            author=cells.get(f"{role}author"),
            text=cells.get(f"{role}text"),
        )
        if "/" in cell:
            _apply_permalink(other, cell, {})
        other.platform = other.platform or post.platform or self._twitter(other.id)
        _add_account(other, self._whole_id(cells.get(f"{role}author_id", "")), cells, f"{role}author_")
        likes, reposts = (_read(count, cells, role + field, notes) for field in ("likes", "reposts"))
        other.engagement = None if likes is reposts is None else OwnEngagement(likes, reposts)
        return other

    def _add_features(self, post: OwnPost, cells: Mapping[str, str]) -> None:
        """Columns add to what the text shows, except that expanded links replace the short ones."""
        hashtags, mentions, links = find_features(post.text or "")
        post.hashtags, post.mentions = tuple(hashtags), tuple(mentions)
        if "hashtags" in cells:
            post.hashtags += _words(cells["hashtags"])
        if "mentions" in cells and not post.repost:  # a repost's include the RT mark's
            post.mentions += _words(cells["mentions"])
        if "links" in self._rare and not cells.get("links", "").isdigit():
            links = [link for link in (links if post.links is None else post.links) if "//t.co/" not in link]
            links[:0] = items(cells["links"], _BETWEEN_LINKS) if "links" in cells else ()
            if self._media:
                links = [link for link in links if not self._media.search(link)]
            post.links = tuple(without_tweets(links, str(post.id), str(post.repost_id), str(post.quoted_id)))
        elif post.links is None:
            post.links = tuple(links)


def _read(parse: Callable[[str], T], cells: Mapping[str, str], field: str, notes: Counter[str]) -> T | None:
    """An optional value. One that can't be read is counted and left out."""
    try:
        return parse(cells[field]) if field in cells else None
    except (ValueError, Refused):
        notes[field] += 1
        return None


def _is_dated_by_id(post: OwnPost) -> bool:
    post_id = str(post.id or post.repost_id)
    return bool(
        time_in_id(post_id) if post.platform == TWITTER else not post.platform and guess_time(post_id)
    )


def _time(cell: str) -> str | None:
    return format_time(time_ms) if (time_ms := parse_time(cell)) else None


def _words(cell: str) -> tuple[str, ...]:
    return tuple([word for word in items(cell, _BETWEEN_WORDS) if not word.isdigit()])


def _unwrap_text(post: OwnPost, text: str) -> None:
    if text[0] == "'":  # quoted so that a spreadsheet won't take it for a formula
        post.text = text[1:].removesuffix("'")
    elif text.startswith(("<p>", "<p ")) and "</p>" in text:
        plain, links = read_html(text)
        post.text, post.links = plain.replace("&", "&amp;"), tuple(links) or None


def _numbered_account(account_id: str) -> str:
    """Some tables keep handles in their column of account ids."""
    return f"id:{account_id}" if account_id.isdigit() or account_id.startswith("did:") else account_id


def _add_account(post: OwnPost, account_id: str | None, cells: Mapping[str, str], prefix: str) -> None:
    handle = str(post.author or "")
    if not handle or handle.startswith("did:"):
        post.author = _numbered_account(known) if (known := handle or account_id) else None
        return
    name, about, place = (
        cells.get(prefix + "name"),
        cells.get(prefix + "description"),
        cells.get(prefix + "location"),
    )
    if name and name.startswith(f"{handle} (") and name.endswith(")"):
        name = name[len(handle) + 2 : -1]
    if (account_id or name or about or place) and not handle.startswith("id:") and fold(handle):
        post.profiles = (OwnProfile(handle, account_id, name, about, place),)


def _apply_permalink(post: OwnPost, address: str, cells: dict[str, str]) -> None:
    """Takes the platform, id and handle from the link, unless it leads to some other post."""
    post_id, author = str(post.id or ""), str(post.author or "")
    shows_id = len(post_id) > 7 and post_id in address
    if (link := parse_permalink(address)) is None:
        if shows_id and post_id.isdigit():  # some other site's number, which holds no time
            post.platform = post.platform or "own"
        return
    same_author = not link.author or fold(author).partition("@")[0] == fold(link.author).partition("@")[0]
    if not shows_id and (time_in_id(post_id) or (author and " " not in author and not same_author)):
        return
    if link.platform == REDDIT and len(post_id) > 4 and post_id[-5:] not in address:
        return  # a comment, with the link of its thread
    post.id, post.platform = link.id, link.platform
    if link.author and (not author or " " in author or (same_author and link.platform == MASTODON)):
        post.author = link.author if "@" not in author[1:] else author
        if " " in author:
            cells.setdefault("author_name", author)


def _make_repost(post: OwnPost, original: OwnPost) -> None:
    """The row's id, author, time and counts are the repost's, and give way to the original's."""
    marked_author, text = split_retweet(post.text or "")
    post.repost_id, post.repost_time = post.id, post.time
    post.repost, post.reposted_by = True, str(post.author) if post.author else None
    post.id, post.time, post.text = original.id, original.time, original.text or text
    named = original.author if original.profiles else marked_author
    post.author, post.platform = named or original.author, post.platform or original.platform
    post.engagement, post.profiles = original.engagement, post.profiles + original.profiles
    post.lat = post.lon = None


def _with_clock(day: str, clock: str) -> str:
    """One time from a column of dates and a column of times of day."""
    if _DECIMAL.fullmatch(day) and _DECIMAL.fullmatch(clock):  # a spreadsheet's days
        return str(int(float(day)) + float(clock) % 1)
    if _DECIMAL.fullmatch(day) and float(day) % 1 == 0 and ":" in clock[:3]:
        day = str(_time(day))[:10]
    if clock[:3].count(":") and day.endswith(" 00:00:00"):
        day = day[:-9]
    if ":" in day or ":" not in clock or day.isdigit():
        return day or clock
    return f"{day} {clock}" if ":" in clock[:3] else clock
