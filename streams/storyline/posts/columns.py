"""Which column of a table, or key of a flat JSON object, holds what."""

import re
from collections.abc import Collection, Mapping, Sequence
from unicodedata import normalize

from storyline.posts.limits import MAX_NAME_CHARS

# For each field, the names that it goes by, best first, without case, accents, spaces or punctuation.
_POST_NAMES = {
    "text": "fulltext tweettext text rawcontent tweet content tweetcontent posttext message body post "
    "texto texte testo contenido",
    "id": "tweetid statusid postid idstr id",
    "time": "createdat timestamputc datetime tweettime publishdate tweetcreatedat createdatutc created "
    "timestamp timestampms publishedat postedat published posted tweetdate postdate date time fecha datum",
    "clock": "time hora uhrzeit heure",
    "author": "userscreenname screenname authorusername authorhandle userhandle handle username author "
    "userusername fromuser user account usuario autor auteur",
    "author_id": "useridstr authorid userid fromuserid",
    "author_name": "authorname displayname userdisplayname username name",
    "author_description": "userdescription authordescription userprofiledescription userbio",
    "author_location": "userlocation authorlocation userreportedlocation",
    "lang": "lang language tweetlanguage idioma",
    "names": "names",
    "hashtags": "hashtags",
    "mentions": "mentions mentionednames",
    "links": "links urls outlinks urlsexpandedurl",
    "lat": "lat latitude geocoordinateslatitude",
    "lon": "lon lng long longitude geocoordinateslongitude",
    "repost": "posttype tweettype isretweet repost retweet type",
    "reposted_by": "repostedby",
    "edited": "edited editedat",
    "original_id": "retweetedid retweetedstatusidstr retweettweetid "
    "retweetstatusid retweetedstatusid retweetedtweetid",
    "original_author": "retweeteduser retweetscreenname retweetedusername retweetedstatususerscreenname",
    "original_author_id": "retweeteduserid retweetuserid",
    "quoted_id": "quotedid quotedstatusid quotedtweetid quotedtweettweetid quoteurl",
    "parent_id": "parentid inreplytostatusidstr inreplytostatusid inreplytotweetid replytostatusid totweetid",
    "likes": "likecount likescount favoritecount likes nlikes favorites",
    "reposts": "retweetcount retweetscount repostcount retweets reposts nretweets",
    "replies": "replycount repliescount replies nreplies",
    "quotes": "quotecount quotes",
    "views": "viewcount impressioncount views impressions",
}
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


def plain_name(name: str) -> str:
    return re.sub(r"[\W_]+", "", normalize("NFKD", name[:MAX_NAME_CHARS]).casefold())


def find_columns(header: Sequence[str], chosen: Mapping[str, str]) -> tuple[str, dict[str, int]] | None:
    """What the rows are (`post`, `follow` or `profile`) and the position of each field; None if unusable.

    `chosen` maps fields to column names and overrides the guesses. An empty name switches a field off.
    """
    positions = {plain_name(name): position for position, name in reversed(list(enumerate(header)))}
    if any(name and plain_name(name) not in positions for name in chosen.values()):
        return None
    for kind, fields in FIELDS.items():
        found = {field: positions[plain_name(name)] for field, name in chosen.items() if name}
        if not found.keys() <= fields.keys():
            continue
        for field, names in fields.items():
            free = (positions[n] for n in names if n in positions and positions[n] not in found.values())
            if field not in chosen and (position := next(free, None)) is not None:
                found[field] = position
        if _is_enough(kind, found, positions) or (kind == "profile" and chosen.get("handle")):
            return kind, found
    return None


def _is_enough(kind: str, found: Mapping[str, int], names: Collection[str]) -> bool:
    if kind == "post":
        return "text" in found or "names" in found
    if kind == "follow":
        return len(found) == 2
    # Posts whose text goes by an unknown name also have a handle and an id, and must not pass for profiles.
    if "handle" not in found or "description" in found:
        return "handle" in found
    if "name" in found or "verified" in found:
        return not any(name in names for name in FIELDS["post"]["time"])
    about_accounts = sum(name.startswith(("account", "follow", "friends", "status")) for name in names)
    return len(found) > 1 and len(found) + about_accounts >= len(names)


def describe_unusable(what: str, header: Sequence[str], chosen: Mapping[str, str]) -> str:
    """Why `find_columns` found nothing, and what to do. `what` is "columns" or "keys"."""
    shown = ", ".join(name.strip()[:30] for name in header[:8]) + (", …" if len(header) > 8 else "")
    shown = "".join(char if char.isprintable() else "?" for char in shown)
    found = f"found the {what} {shown}" if header else f"found no {what}"
    known = set(map(plain_name, header))
    if missing := [name for name in chosen.values() if name and plain_name(name) not in known]:
        return f"--column names {missing[0]!r}, but {found}"
    return f"expected posts, profiles or follows, but {found}; if one holds the text, use --column text=NAME"
