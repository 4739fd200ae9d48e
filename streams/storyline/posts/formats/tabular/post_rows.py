"""Converts a table's rows to posts in our own JSON, running only the steps that its columns need."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from operator import itemgetter
from typing import TypeVar

from storyline.posts.formats import reddit
from storyline.posts.formats.mastodon import read_html
from storyline.posts.formats.native import OWN_IDS, OwnEngagement, OwnPost, OwnProfile
from storyline.posts.formats.tabular import cells
from storyline.posts.formats.tabular.cells import BLANK, NO_TEXT, YES
from storyline.posts.formats.tabular.columns import FIELDS, LIST_FIELDS, Columns, plain_name
from storyline.posts.formats.tabular.row_platforms import (
    apply_permalink,
    apply_reddit_rules,
    qualify_mastodon_mentions,
)
from storyline.posts.identity import is_row_number, row_id
from storyline.posts.limits import MAX_TEXT_CHARS, PRIVATE_AUDIENCES, InvalidRecord
from storyline.posts.links import without_tweets
from storyline.posts.permalinks import parse_permalink
from storyline.posts.platforms import MASTODON, PLATFORMS, REDDIT, TWITTER, guess_time, parse_platform
from storyline.posts.text import find_features, split_retweet
from storyline.posts.times import time_in_id

T = TypeVar("T")
Row = OwnPost | Mapping[str, object]
Notes = Counter[str]  # unreadable values by their field, and cases such as "no time" and "time from id"

_COMMON = ("text", "id", "time", "author", "author_id", "lang", "repost", "visibility")
_COUNTS = OwnEngagement.__struct_fields__
_PROFILE = ("author_name", "author_description", "author_location")
_OTHER_POST = ("id", "text", "time", "author", "author_id", "author_name", "likes", "reposts")
_TWEET_WORDS = re.compile("tweet|twitter|screenname|idstr|statusid")
_HTML = re.compile(r'^<p[ >]|<span class="h-card|<a href="http')
_RETWEET = YES | {"r", "rt", "retweet", "retweeted", "repost"}
_NO_ID = BLANK | {"0", "-1", "False", "false", "[]", "{}"}
_NOT_EDITED = BLANK | {"0", "1", "false", "False", "FALSE", "true", "True", "TRUE"}


class PostReader:
    """Converts the rows of one table to posts.

    `sample` is a table's first rows, or None for flat JSON, whose ids are never row numbers or cut short.
    """

    def __init__(self, columns: Columns, sample: Sequence[Sequence[str]] | None) -> None:
        layout, given = columns.layout, {field: at[0] for field, at in columns.positions.items()}
        at = self._at = dict.fromkeys(FIELDS["post"], -1) | given
        self._added, self._media = (re.compile(p) if p else None for p in (layout.added, layout.media))
        if self._added and self._added.groups:
            at["quoted_text"] = len(columns.header)
        self._in_table, self._platform, self._own_links = (
            sample is not None,
            layout.platform,
            layout.own_links,
        )
        self._fuller_texts = columns.positions.get("text", [])[1:] if layout.excerpts else []
        self._has_nested_author = any(row[at["author"]].startswith("{") for row in sample or ())
        # Such a layout has no column that marks a repost.
        self._marks_by_author = "original_author" in layout.columns
        self._common, self._counts, self._profile = (
            itemgetter(*map(at.get, fields)) for fields in (_COMMON, _COUNTS, _PROFILE)
        )
        self._others = {
            role: itemgetter(*(at[f"{role}_{field}"] for field in _OTHER_POST))
            for role in ("original", "quoted")
        }
        self._spread = [
            (positions[0], itemgetter(*positions), field in LIST_FIELDS and field not in layout.columns)
            for field, positions in columns.positions.items()
            if len(positions) > 1
        ]
        headings = " ".join(plain_name(columns.header[position]) for position in given.values())
        self._has_tweet_headings = not layout.platform and bool(_TWEET_WORDS.search(headings))
        cut = cells.ids_are_cut(row[at[field]] for row in sample or () for field in ("id", "original_id"))
        self._whole_id = partial(cells.whole_id, cut=True) if cut else cells.whole_id
        linked = {(row[at["permalink"]], row[at["text"]][-20:]) for row in sample or ()}
        if "id" not in given and 0 < 2 * len({link for link, _ in linked}) <= len(linked):
            at["permalink"] = -1  # one link beside different texts is a link that they share
        steps = {
            self._join_text: ("text",) if self._added or self._fuller_texts else ("title",),
            self._add_origin: ("platform", "place"),
            self._add_clock: ("clock",),
            self._add_point: ("lat", "lon"),
            self._add_counts: _COUNTS,
            self._add_references: ("parent_id", "edited", "names"),
        }
        self._steps = [step for step, fields in steps.items() if not given.keys().isdisjoint(fields)]
        self._has_profile = not given.keys().isdisjoint(_PROFILE)
        self._has_lists = not given.keys().isdisjoint(LIST_FIELDS)
        self._has_others = not given.keys().isdisjoint(("original_id", "quoted_id", "reposted_by"))
        self._has_others |= self._marks_by_author

    def read(self, row: list[str], notes: Notes) -> Sequence[Row]:
        """Returns the row's post, followed by the one that it quotes if the row has its text."""
        for at, select, is_list in self._spread:
            if is_list or row[at] in BLANK:
                filled = [cell for cell in select(row) if cell not in BLANK]
                row[at] = "|".join(filled) if is_list or not filled else filled[0]
        text, id_cell, time, author, account_id, lang, mark, audience = self._common(row)
        if audience and audience in PRIVATE_AUDIENCES:
            return ({"notice": "private"},)
        text, time = text.strip(), time.strip()
        author = cells.nested_handle(author) if self._has_nested_author else author.strip()
        is_plain = id_cell and id_cell.isdigit() and id_cell[-1] != "0"
        post_id = id_cell if is_plain else self._read_id(id_cell, "id", notes) if id_cell else None
        post = OwnPost(post_id, None if time in BLANK else time, None if author in BLANK else author, text)
        post.lang, post.platform = None if lang in BLANK else lang, self._platform
        if "<" in text or text.startswith("'@"):
            _unwrap_text(post, text)
        for step in self._steps:
            step(post, row, notes)
        if post.platform == REDDIT and post.text and post.text in reddit.GONE:
            return ({"notice": "removed"},)
        if post.text in NO_TEXT and not post.names:
            reason = f"a spreadsheet has replaced the text by {text}" if post.text else "the row has no text"
            raise InvalidRecord("empty", reason)
        if link := id_cell if "/" in id_cell else row[self._at["permalink"]]:
            written = post.author
            apply_permalink(post, link, is_own=self._own_links)
            if post.id != post_id or post.author != written:
                source = "id" if link is id_cell else "permalink"
                notes[f"id from {source}"] += post.id != post_id
                notes[f"author from {source}"] += post.author != written
        if post.platform == REDDIT:
            apply_reddit_rules(post, has_title=row[self._at["title"]] not in BLANK)
        elif post.platform == MASTODON:
            qualify_mastodon_mentions(post)
        if account_id or self._has_profile or " " in author or author.startswith("did:"):
            name, about, place = self._profile(row)
            name = author if " " in author and post.author != author else name
            self._add_account(post, account_id, name, about, place)
        if not post.time:  # with a date, the id must agree with that
            self._note_undated(post, notes)
        if not post.author:
            notes["no author"] += 1
        quoted = (
            self._add_others(post, row, mark.strip().lower(), notes)
            if mark not in _NO_ID or self._has_others
            else None
        )
        if self._has_lists:
            self._add_features(post, row)
        if self._in_table and (0 < len(post_id or "") < 17 or (post.repost and (post.id or post.repost_id))):
            _mark_row_numbers(post)
        return (post, quoted) if quoted else (post,)

    def _read_id(self, cell: str, field: str, notes: Notes) -> str | None:
        if "/" in cell and (link := parse_permalink(cell)):
            return link.id
        if cell.startswith("{"):  # a whole object
            notes[field] += 1
            return None
        if (found := self._whole_id(cell)) is None and cell.strip() not in BLANK:
            notes[field] += 1
        return found

    def _note_undated(self, post: OwnPost, notes: Notes) -> None:
        post_id = str(post.id)
        if self._has_tweet_headings and post.platform in (None, TWITTER) and time_in_id(post_id):
            post.platform, dated = TWITTER, True
        else:
            dated = post.platform == TWITTER or bool(not post.platform and guess_time(post_id))
        notes["time from id" if dated else "no time"] += 1

    def _join_text(self, post: OwnPost, row: list[str], _: Notes) -> None:
        text = post.text or ""
        for fuller in (row[at].strip() for at in self._fuller_texts):
            if len(fuller) > len(text) and text.strip(".… ") in fuller:
                text = post.text = fuller
        if (title := row[self._at["title"]].strip()) not in BLANK:
            text = post.text = title if text in BLANK else f"{title}\n\n{text}"
        if self._added and len(text) <= MAX_TEXT_CHARS and (added := self._added.search(text)):
            row[-1:] = [*added.groups(""), ""]
            post.text = self._added.sub("", text).strip() or text

    def _add_origin(self, post: OwnPost, row: list[str], _: Notes) -> None:
        if (platform := parse_platform(row[self._at["platform"]])) in PLATFORMS or platform == OWN_IDS:
            post.platform = platform
        if (place := row[self._at["place"]].strip()) not in BLANK:
            post.place = place

    def _add_clock(self, post: OwnPost, row: list[str], _: Notes) -> None:
        if (clock := row[self._at["clock"]].strip()) not in BLANK:
            post.time = cells.join_day_and_clock(str(post.time or ""), clock)

    def _add_point(self, post: OwnPost, row: list[str], notes: Notes) -> None:
        if (lat := row[self._at["lat"]]) or row[self._at["lon"]]:
            post.lat = _optional(cells.coordinate, lat, "lat", notes)
            post.lon = _optional(cells.coordinate, row[self._at["lon"]], "lon", notes)

    def _add_counts(self, post: OwnPost, row: list[str], notes: Notes) -> None:
        counts = self._counts(row)
        if post.platform == REDDIT and counts[0].startswith("-"):  # a score may be negative
            counts = ("0", *counts[1:])
        if (digits := "".join(counts)).isdecimal() and len(digits) < 16:
            post.engagement = OwnEngagement(*[int(count) if count else None for count in counts])
        elif digits:
            named = zip(counts, _COUNTS, strict=True)
            post.engagement = OwnEngagement(*[_optional(cells.count, *each, notes) for each in named])

    def _add_references(self, post: OwnPost, row: list[str], notes: Notes) -> None:
        at = self._at
        if (parent := row[at["parent_id"]]) not in _NO_ID and parent[0] not in "[@":  # not a list of accounts
            parent_id = self._read_id(parent, "parent_id", notes)
            post.parent_id = None if parent_id == post.id else parent_id
        if (edited := row[at["edited"]]) not in _NOT_EDITED:
            post.edited = _optional(cells.instant, edited, "edited", notes)
        if (names := row[at["names"]].strip()) not in BLANK:
            post.names = tuple(cells.names(names))

    def _add_account(self, post: OwnPost, number: str, name: str, about: str = "", place: str = "") -> None:
        handle, account_id = str(post.author or ""), self._whole_id(number) if number else None
        if not handle or handle.startswith("did:"):  # some tables keep handles in their column of ids
            known = handle or account_id
            post.author = f"id:{known}" if known and (known.isdigit() or known.startswith("did:")) else known
            if known and name not in BLANK and post.author != known and post.platform not in (None, TWITTER):
                post.profiles = (OwnProfile(f"id:{known}", known, name),)
            return
        details = [None if detail in BLANK else detail for detail in (name, about, place)]
        if name.endswith(")") and name.startswith(f"{handle} ("):
            details[0] = name[len(handle) + 2 : -1]
        if (account_id or any(details)) and not handle.startswith("id:") and handle.strip("@# "):
            seen_ms = (
                time_in_id(str(post.id)) if self._has_tweet_headings or post.platform == TWITTER else None
            )
            post.profiles = (
                OwnProfile(handle, account_id, details[0], details[1], details[2], False, seen_ms),
            )

    def _add_others(self, post: OwnPost, row: list[str], mark: str, notes: Notes) -> OwnPost | None:
        """Takes in the posts that the row quotes and passes on. Returns the quoted one, if it has a text."""
        at, quoted = self._at, None
        passes_on = row[at["original_author" if self._marks_by_author else "original_id"]] not in _NO_ID
        if row[at["quoted_id"]] not in _NO_ID or (passes_on and mark in ("q", "quote")):
            role = "quoted" if row[at["quoted_id"]] not in _NO_ID else "original"
            quoted = self._read_other(post, row, role, notes)
            post.quoted_id = quoted.id
        if (account := row[at["reposted_by"]].strip()) not in BLANK:  # the row is the original's
            post.reposted_by = account
            post.repost_time = _optional(cells.instant, row[at["repost_time"]], "repost_time", notes)
        elif mark in _RETWEET or (passes_on and mark not in ("q", "quote")):
            described = passes_on or row[at["original_author"]] or row[at["original_author_id"]]
            _make_repost(post, self._read_other(post, row, "original", notes) if described else OwnPost())
        return quoted if quoted and quoted.id and quoted.text else None

    def _read_other(self, post: OwnPost, row: list[str], role: str, notes: Notes) -> OwnPost:
        id_cell, text, time, author, number, name, likes, reposts = self._others[role](row)
        other = OwnPost(
            None if id_cell in _NO_ID else self._read_id(id_cell, f"{role}_id", notes),
            _optional(cells.instant, time, f"{role}_time", notes),
            None if author.strip() in BLANK else author.strip(),
            None if text.strip() in BLANK else text,
        )
        if "/" in id_cell:
            apply_permalink(other, id_cell)
        tweet = self._has_tweet_headings and not other.time and time_in_id(str(other.id))
        other.platform = other.platform or post.platform or (TWITTER if tweet else None)
        if number or name:
            self._add_account(other, number, name)
        if likes or reposts:
            other.engagement = OwnEngagement(
                _optional(cells.count, likes, "likes", notes),
                _optional(cells.count, reposts, "reposts", notes),
            )
        return other

    def _add_features(self, post: OwnPost, row: list[str]) -> None:
        """Adds the hashtags, mentions and links of list columns. Expanded links replace short ones."""
        at, text = self._at, post.text or ""
        tags, handles, listed = (
            row[at["hashtags"]],
            "" if post.repost else row[at["mentions"]],
            row[at["links"]],
        )
        if not (tags or handles or listed or "://" in text):  # a repost's mentions include the RT mark's
            return
        hashtags, mentions, links = find_features(text, post.platform)
        hashtags = hashtags if post.hashtags is None else list(post.hashtags)
        mentions = mentions if post.mentions is None or post.repost else list(post.mentions)
        post.hashtags = (*hashtags, *cells.words(tags)) if tags else tuple(hashtags)
        post.mentions = (*mentions, *cells.words(handles)) if handles else tuple(mentions)
        links = links if post.links is None else list(post.links)
        if at["links"] >= 0 and (links or listed) and not listed.isdigit():
            links = cells.items(listed, cells.BETWEEN_LINKS) + [
                each for each in links if "//t.co/" not in each
            ]
            if self._media:
                links = [link for link in links if not self._media.search(link)]
            links = without_tweets(links, str(post.id), str(post.repost_id), str(post.quoted_id))
        post.links = tuple(links)


def _optional(parse: Callable[[str], T], cell: str, field: str, notes: Notes) -> T | None:
    """Parses an optional cell. An unreadable value is counted and left out."""
    try:
        return None if (cell := cell.strip()) in BLANK else parse(cell)
    except (ValueError, InvalidRecord):
        notes[field] += 1
        return None


def _unwrap_text(post: OwnPost, text: str) -> None:
    """Undoes a spreadsheet's guard against formulas, R's escapes, and HTML."""
    if text.startswith("'@"):
        text = text[1:].removesuffix("'")
    post.text = cells.unescape_r(text) if "<U+" in text else text
    if "</" in text and _HTML.search(text):
        plain, links, mentions = read_html(post.text)
        post.text = plain.replace("&", "&amp;")
        post.links, post.mentions = tuple(links) or None, tuple(mentions) or None


def _make_repost(post: OwnPost, original: OwnPost) -> None:
    """Turns the row's post into a repost, with the original's id, author, time and counts."""
    marked_author, text = split_retweet(post.text or "")
    post.repost_id, post.repost_time = post.id, post.time
    post.repost, post.reposted_by = True, str(post.author) if post.author else None
    post.id, post.time, post.text = original.id, original.time, original.text or text
    post.author = original.author if original.profiles else marked_author or original.author
    post.platform, post.engagement = post.platform or original.platform, original.engagement
    post.profiles += original.profiles
    post.lat = post.lon = post.place = None
    if marked_author and post.mentions:  # HTML lists the handle of the `RT` mark first
        post.mentions = post.mentions[1:]


def _mark_row_numbers(post: OwnPost) -> None:
    if post.id and is_row_number(str(post.id)):
        post.numbered = True
        post.id = None if post.repost else post.id  # a repost lacks the rest of that row's key
    if post.repost_id and is_row_number(str(post.repost_id)):
        post.repost_id = row_id(str(post.repost_id))
