"""Extracts the text of a web page, without its menus and scripts."""

import codecs
import re
from contextlib import suppress

from selectolax.lexbor import LexborHTMLParser

from storyline.posts.limits import MAX_LINKED_CHARS

_MAX_TAGS = 20_000  # the parser takes quadratic time over deep nesting
_MAX_TAG_CHARS = 4000
_FORMATTING = re.compile(r"(?i)^(/?)(?:a|b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u)(?=[\s/>]|$)")
_SUMMARIES = 'meta[property="og:title"], meta[property="og:description"], meta[name="description"]'
_SURROUNDINGS = ["script", "style", "noscript", "template", "nav", "footer", "aside"]


def article_text(markup: bytes, charset: str | None = None) -> str:
    """Returns the page's title, summary, headings and paragraphs, a line each."""
    pieces = _decode_page(markup, charset).split("<", _MAX_TAGS + 1)[: _MAX_TAGS + 1]
    tree = LexborHTMLParser("<".join([pieces[0], *map(_simplify_tag, pieces[1:])]))
    tree.strip_tags(_SURROUNDINGS, recursive=True)
    lines = [title.text() for title in tree.css("head > title")]
    lines += [summary.attributes.get("content") or "" for summary in tree.css(_SUMMARIES)]
    room = MAX_LINKED_CHARS
    for node in (tree.css_first("article") or tree.css_first("main") or tree).css("h1, h2, p"):
        lines.append(node.text())
        if (room := room - len(lines[-1])) < 0:
            break
    return "\n".join(filter(None, dict.fromkeys(" ".join(line.split()) for line in lines)))[:MAX_LINKED_CHARS]


def _simplify_tag(piece: str) -> str:
    """Strips from a tag and its text what would cost the parser quadratic time or memory.

    It opens every unclosed formatting tag again in each paragraph, and compares all of a tag's attributes.
    """
    piece = _FORMATTING.sub(r"\1span", piece, count=1)
    tag, closing, text = piece.partition(">")
    if len(tag) > _MAX_TAG_CHARS and tag.strip():
        tag = tag.split()[0]
    return tag + closing + " " * tag.lower().startswith("br") + text


def _decode_page(markup: bytes, charset: str | None) -> str:
    """Decodes a page. Without a charset it tries UTF-8, allowing for a cut-off last character."""
    with suppress(LookupError, ValueError):
        if (
            charset and codecs.lookup(charset).name != "punycode"
        ):  # which no page uses, and which is very slow
            return markup.decode(charset, "replace").encode(errors="replace").decode()
    text = markup.decode(errors="replace")
    return markup.decode("cp1252", "replace") if "\ufffd" in text[:-1] else text
