"""Normalises a post's text, and finds its hashtags, mentions, links and retweet mark."""

import html
import re
from unicodedata import normalize

import regex

from storyline.posts.limits import MAX_NAME_CHARS
from storyline.posts.platforms import BLUESKY, TIKTOK

# Unlike `re`, `regex` counts combining marks as part of a word, which Hindi and Thai hashtags need.
_LETTER = r"[^\W\ufe0f\u20e3]"  # those two marks belong to emoji
_HANDLE = r"[a-zA-Z0-9-]++\.bsky\.social|[\p{Latin}\u0300-\u036f0-9_]++(?:@[\w-]++(?:\.[\w-]++)++)?"
_NOT_CUT_OFF = r"(?!…[\s…]*+$)"
# The signs of Catalan, Cyrillic, Hebrew, Tibetan and Japanese that twitter-text allows in a hashtag.
_JOINERS = r"\xb7\ua67e\u05be\u05f3\u05f4\u0f0b\u0f0c\u3003\u301c\u309b\u309c\u30a0\u30fb\uff5e"
_TAG = rf"(?![\d_{_JOINERS}]++(?!{_LETTER}))((?:{_LETTER}++|[{_JOINERS}])++)"
_HASHTAG = regex.compile(rf"[#＃](?<!(?:{_LETTER}|&).){_TAG}{_NOT_CUT_OFF}")
_MENTION = regex.compile(rf"[@＠](?<![\p{{Latin}}0-9_@＠].)((?>{_HANDLE}))(?![@＠]){_NOT_CUT_OFF}")
# The same for plain ASCII words, several times faster. A sign that needs the full rules gives "".
_NON_ASCII = r"\x80-\U0010ffff"
_PLAIN_HASHTAG = re.compile(rf"#(?:(?<![\w&{_NON_ASCII}]#)([\d_]*+\w++)(?![{_NON_ASCII}]))?", re.ASCII)
_PLAIN_MENTION = re.compile(rf"@(?:(?<![\w@{_NON_ASCII}]@)(\w++)(?![@{_NON_ASCII}-]|\.bsky))?", re.ASCII)
# A handle on these platforms may hold a dot, and on Bluesky it must.
_DOTTED_MENTIONS: dict[str | None, re.Pattern[str]] = {
    platform: re.compile(rf"[@＠](?<![\w@＠].)((?>{handle}))(?![@＠]){_NOT_CUT_OFF}", re.ASCII)
    for platforms, handle in (
        ((BLUESKY,), r"[a-zA-Z0-9-]++(?:\.[a-zA-Z0-9-]++)++"),
        ((TIKTOK, "instagram", "facebook"), r"\w++(?:\.\w++)*+"),
        (("youtube",), r"\w++(?:[.-]\w++)*+"),
    )
    for platform in platforms
}
# As in twitter-text, a path ends where a script other than Latin or Cyrillic begins. A host may be in any.
_ALPHABETS = r"\xc0-\u024f\u0300-\u036f\u0400-\u052f\u1e00-\u1eff"
_LABEL = rf"[a-zA-Z0-9_:@{_ALPHABETS}-]++"
_HOST = rf"{_LABEL}(?:\.{_LABEL})++|(?:[\w-]++\.)*+(?:[a-zA-Z0-9:-]++|\w*+)"
_PATH = rf"[/?#][!#-;=?-~{_ALPHABETS}\u2010-\u2015]*+"
_LINK = re.compile(rf"(https?://(?:t\.co/[a-zA-Z0-9]*|(?:{_HOST})(?:{_PATH})?)(?:[.-]*+…)?)")
_SIGIL = re.compile(r"^[\s@#]+")
_ADDRESSEES = re.compile(r"(?:[@＠][\w.@-]++[\s,:]*+)++")
_RETWEET = re.compile(r"RT (?:@([\w.@-]++)(?: ?:|(?= ))|([A-Za-z0-9_]{1,15}):(?!//))\s*")
_PILE_OF_ACCENTS = regex.compile(r"\p{M}{200}")
_CHARACTER_REFERENCE = re.compile(r"&(?:[a-zA-Z]{2,8}|#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6});")


def fold_tag(word: str) -> str:
    """Returns one spelling for a hashtag or handle, whatever its case, sigil or Unicode form."""
    if word.isascii():
        word = word.lower()
    elif len(word) <= MAX_NAME_CHARS:  # a longer one is refused later
        word = normalize("NFKC", normalize("NFKC", word).casefold())
    if word.isidentifier():
        return word
    return (word if word[:1].isalnum() else _SIGIL.sub("", word)).rstrip()


def normalise_text(text: str) -> str:
    """Returns the text with accents composed, no-break spaces made plain, and no space around it."""
    # Composing takes time quadratic in the length of a run of accents.
    if text.isascii() or (len(text) > 1000 and _PILE_OF_ACCENTS.search(text)):
        return text.strip()
    return normalize("NFC", text).replace("\xa0", " ").strip()


def unescape(text: str) -> str:
    """Resolve `&amp;` and its kin, but not the bare `&copy` that a link's query may hold."""
    if "&" not in text:
        return text
    return _CHARACTER_REFERENCE.sub(lambda match: html.unescape(match[0]), text)


def split_retweet(text: str) -> tuple[str | None, str]:
    """Splits `RT @name: text` into the name and the text. The name is None without such a mark."""
    author, start = None, 0
    while match := _RETWEET.match(text, start):
        author, start = match[1] or match[2], match.end()
    return author, text[start:]


def find_features(text: str, platform: str | None = None) -> tuple[list[str], list[str], list[str]]:
    """Returns the text's hashtags, mentions and links, without those that `…` cuts off."""
    links: list[str] = []
    if "://" in text:
        pieces = _LINK.split(text)
        links, text = list(map(_trim, pieces[1::2])), " ".join(pieces[::2])
    hashtags = _PLAIN_HASHTAG.findall(text) if "#" in text else []
    if "" in hashtags or "＃" in text:
        hashtags = _HASHTAG.findall(text)
    mentions = _PLAIN_MENTION.findall(text) if "@" in text else []
    if "" in mentions or "＠" in text or (mentions and platform in _DOTTED_MENTIONS):
        mentions = _DOTTED_MENTIONS.get(platform, _MENTION).findall(text)
    return hashtags, mentions, links


def _trim(link: str) -> str:
    """Drop the punctuation of the sentence around a link."""
    if link[-1].isalnum():
        return link
    link = link.rstrip(".,;:!?'’]}»")
    if link.count(")") <= link.count("("):
        return link
    bare = link.rstrip(").,;:!?")
    return bare + ")" * min(bare.count("(") - bare.count(")"), link.count(")", len(bare)))


def addressees(text: str, mentions: tuple[str, ...]) -> tuple[str, ...]:
    """Returns the mentions that occur only in the run of handles that opens the text."""
    opening = _ADDRESSEES.match(text)
    if opening is None:
        return ()
    handles = {fold_tag(handle.rstrip(".,:")) for handle in opening[0].split()}
    body = text[opening.end() :]
    if "@" in body:
        handles.difference_update(map(fold_tag, _MENTION.findall(body)))
    # Mastodon shows `@name` for `name@server`.
    return tuple([m for m in mentions if m in handles or m.partition("@")[0] in handles])
