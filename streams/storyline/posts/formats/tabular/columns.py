"""Maps a table's columns, or the keys of a flat JSON object, to fields by their names."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from unicodedata import normalize

from storyline.posts.formats.tabular.layouts import LAYOUTS, Layout
from storyline.posts.limits import MAX_NAME_CHARS

# For each field, the names that it goes by, best first, without case, accents, spaces or punctuation.
_POST_NAMES = {
    "text": "fulltext tweettext text rawcontent tweet content tweetcontent posttext messagetext commenttext "
    "message body post caption snippet texto texte testo contenido",
    "id": "tweetid statusid postid idstr id commentid uri permalink posturi",
    "permalink": "uri permalink permanentlink posturi posturl tweeturl statusurl postlink tweetlink url link",
    "time": "createdat timestamputc datetime tweettime publishdate tweetcreatedat createdatutc createdutc "
    "creationtime createdtime createtime datecreated created timestamp timestampms publishedat postedat "
    "postedon published posted tweetdate postdate date time fecha datum",
    "clock": "time hora uhrzeit heure",
    "author": "userscreenname screenname authorscreenname authorusername authorhandle userhandle "
    "usertwitterhandle twitterhandle handle username author userusername ownerusername fromuser user account "
    "poster postedby usuario autor auteur",
    "author_id": "useridstr authorid userid fromuserid userdid authordid",
    "author_name": "authorname displayname userdisplayname authordisplayname authorfullname userfullname "
    "ownerfullname fromuserrealname username name",
    "author_description": "userdescription authordescription userprofiledescription userbio",
    "author_location": "userlocation authorlocation userreportedlocation",
    "lang": "lang language tweetlanguage idioma",
    "title": "",
    "platform": "platform",
    "place": "placefullname",
    "visibility": "visibility",
    "names": "names",
    "hashtags": "hashtags entitieshashtagstext",
    "mentions": "mentions mentionednames mentionsscreenname entitiesusermentionsscreenname",
    "links": "links expandedurls urls outlinks urlsexpandedurl entitiesurlsexpandedurl entitiesurls",
    "lat": "lat latitude geocoordinateslatitude",
    "lon": "lon lng long longitude geocoordinateslongitude",
    "repost": "posttype tweettype isretweet isrepost repost retweet type",
    "reposted_by": "repostedby",
    "repost_time": "reposttime repostedat",
    "edited": "edited editedat",
    "parent_id": "parentid inreplytostatusidstr inreplytostatusid inreplytotweetid inreplytoid "
    "replytostatusid replytosid totweetid parentcommentid inreplyto replyto",
    "likes": "likecount likescount favoritecount favouritescount likes nlikes numlikes favorites",
    "reposts": "retweetcount retweetscount repostcount reblogscount sharecount retweets reposts "
    "nretweets shares",
    "replies": "replycount repliescount commentcount commentscount replies nreplies",
    "quotes": "quotecount quotes",
    "views": "viewcount viewscount playcount impressioncount views impressions",
}
# The post that a row passes on or quotes has columns of a prefix and a name, such as `retweet_screen_name`.
_PREFIXES = {
    "original": "retweetedstatus retweetedtweet retweeted retweet retweetorquote",
    "quoted": "quotedstatus quotedtweet quoted quotetweet quote",
}
_PREFIXED_NAMES = {
    "id": "idstr id statusid tweetid uri url",
    "text": "fulltext text body",
    "time": "createdat timestamputc timestamp",
    "author": "screenname userscreenname authorusername userhandle username user author",
    "author_id": "userid authorid",
    "author_name": "authorname name",
    "likes": "favoritecount likecount",
    "reposts": "retweetcount",
}
_POST_NAMES |= {
    f"{role}_{field}": " ".join(prefix + name for name in names.split() for prefix in prefixes.split())
    for role, prefixes in _PREFIXES.items()
    for field, names in _PREFIXED_NAMES.items()
}
_POST_NAMES["original_id"] += " retweetedstatus"
_POST_NAMES["quoted_id"] += " quotedstatus quotedpost"
_PROFILE_NAMES = {
    "handle": "screenname handle username userscreenname",
    "id": "idstr userid id accountid did",
    "name": "name displayname fullname",
    "description": "description bio",
    "location": "location",
    "verified": "verified",
}
_FOLLOW_NAMES = {
    "follower": "follower followerid source following",
    "followed": "followed followedid followee target friend following",
}
FIELDS = {
    kind: {field: names.split() for field, names in fields.items()}
    for kind, fields in {"post": _POST_NAMES, "follow": _FOLLOW_NAMES, "profile": _PROFILE_NAMES}.items()
}
_ROSTER_NAMES = {
    "name": "fullname officialfull nameofficialfull name displayname company companyname organisation "
    "organization person nombre nom nome",
    "first_name": "firstname namefirst givenname forename first",
    "last_name": "lastname namelast familyname surname last",
    "aliases": "aliases alias aka alsoknownas othernames alternativenames nicknames",
    "handle": "screenname screennames handle handles twitterhandle twitter socialtwitter username usernames "
    "account accounts accountsscreenname",
    "id": "userid useridstr accountid twitterid socialtwitterid did",
    "ticker": "ticker tickers symbol tickersymbol cashtag",
}
_ROSTER_FIELDS = {"roster": {field: names.split() for field, names in _ROSTER_NAMES.items()}}
AS_ROSTER = {"roster": ""}  # among the chosen columns, it has a table read as a roster and nothing else
LIST_FIELDS = ("hashtags", "mentions", "links")

_ITEM_NUMBER = re.compile(r"(?<=\w)[/.]\d+(?=[/.]|$)")  # as in `entities/urls/0/expanded_url`


def plain_name(name: str) -> str:
    """Normalises a column's heading for comparison with the usual names."""
    return _plain_name(name[:MAX_NAME_CHARS])


@lru_cache(maxsize=2048)
def _plain_name(name: str) -> str:
    return re.sub(r"[\W_]+", "", normalize("NFKD", name).casefold())


def _split(headings: str) -> list[str]:
    return [plain_name(heading) for heading in headings.split("|") if heading]


_KNOWN_NAMES = {name for fields in FIELDS.values() for names in fields.values() for name in names}
_KNOWN_NAMES.update(name for layout in LAYOUTS for name in _split(layout.marks))


@dataclass
class Columns:
    """What a table's rows are (`post`, `follow`, `profile` or `roster`), and each field's positions."""

    kind: str
    header: Sequence[str]
    positions: dict[str, list[int]]
    layout: Layout
    candidates: dict[str, int] = field(default_factory=dict)  # for a missing field, a column that may hold it

    def unused(self) -> list[int]:
        """Returns the positions of the columns that no field uses."""
        used = {at for positions in self.positions.values() for at in positions}
        return [at for at in range(len(self.header)) if at not in used]

    def heading(self, position: int) -> str:
        """Returns a column's heading for a message, or `column N` if it has none."""
        return _printable(self.header[position]) or f"column {position + 1}"


def fields_by_kind(chosen: Mapping[str, str]) -> dict[str, dict[str, list[str]]]:
    """Returns the kinds of table that a file may be, each with its fields and their usual names."""
    return _ROSTER_FIELDS if AS_ROSTER.items() <= chosen.items() else FIELDS


def find_columns(header: Sequence[str], chosen: Mapping[str, str]) -> Columns | None:
    """Maps a header to fields, or returns None if it gives no post, profile or follow.

    `chosen` maps fields to column names, or to "" to switch one off.
    """
    named: dict[str, list[int]] = {}
    for at, name in enumerate(header):
        named.setdefault(plain_name(_ITEM_NUMBER.sub("", name)) if len(name) < 100 else "", []).append(at)
    if not chosen and _KNOWN_NAMES.isdisjoint(named):
        return None
    given = {field: _find_chosen(header, name) for field, name in chosen.items() if name}
    if not all(given.values()):
        return None
    tool = next((each for each in LAYOUTS if any(name in named for name in _split(each.marks))), Layout())
    for kind, fields in fields_by_kind(chosen).items():
        if not given.keys() <= fields.keys():
            continue
        layout, found = tool if kind == "post" else Layout(), dict(given)
        for name, headings in layout.columns.items():
            if name not in chosen and (present := [named[n][0] for n in _split(headings) if n in named]):
                found[name] = present
        used = {at for positions in found.values() for at in positions}
        for name, usual in fields.items():
            if name not in found and name not in chosen and layout.columns.get(name) != "":
                free = ([at for at in named[n] if at not in used] for n in usual if n in named)
                if positions := next(filter(None, free), None):
                    found[name] = positions if name in LIST_FIELDS else positions[:1]
                    used.update(found[name])
        if _is_enough(kind, found, named) or (kind == "profile" and chosen.get("handle")):
            return Columns(kind, header, found, layout)
    return None


def _find_chosen(header: Sequence[str], name: str) -> list[int]:
    """Finds the column that the user named. An exact match wins: `user_name` beside `username`."""
    alike = [at for at, heading in enumerate(header) if plain_name(heading) == plain_name(name)]
    return sorted(alike, key=lambda at: header[at].strip() != name)[:1]


def _is_enough(kind: str, found: Collection[str], names: Collection[str]) -> bool:
    if kind == "post":
        return "text" in found or "names" in found
    if kind == "follow":
        return len(found) == 2
    if kind == "roster":
        return any(field in found for field in ("name", "last_name", "handle", "id"))
    # Posts whose text goes by an unknown name also have a handle and an id, and must not pass for profiles.
    if "handle" not in found or "description" in found:
        return "handle" in found
    if "name" in found or "verified" in found:
        return not any(name in names for name in FIELDS["post"]["time"])
    about_accounts = sum(name.startswith(("account", "follow", "friends", "status")) for name in names)
    return len(found) > 1 and len(found) + about_accounts >= len(names)


def describe_unusable(what: str, header: Sequence[str], chosen: Mapping[str, str]) -> str:
    """Explains why `find_columns` found nothing, and what to do. `what` is "columns" or "keys"."""
    shown = ", ".join(map(_printable, header[:8])) + (", …" if len(header) > 8 else "")
    found = f"found the {what} {shown}" if header else f"found no {what}"
    if missing := [name for name in chosen.values() if name and not _find_chosen(header, name)]:
        return f"--column names {missing[0]!r}, but {found}"
    if "roster" in fields_by_kind(chosen):
        return f"expected names or handles, but {found}; use --column name=NAME or --column handle=NAME"
    return f"expected posts, profiles or follows, but {found}; if one holds the text, use --column text=NAME"


def _printable(heading: str) -> str:
    return "".join(char if char.isprintable() else "?" for char in heading.strip()[:30])
