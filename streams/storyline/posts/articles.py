"""The text of a web page, without its menus and scripts."""

import codecs
from contextlib import suppress

from selectolax.lexbor import LexborHTMLParser

from storyline.posts.limits import MAX_LINKED_CHARS

_MAX_TAGS = 20_000  # the parser takes quadratic time over deep nesting
_SUMMARIES = 'meta[property="og:title"], meta[property="og:description"], meta[name="description"]'
_SURROUNDINGS = ["script", "style", "noscript", "template", "nav", "footer", "aside"]


def article_text(markup: bytes, charset: str | None = None) -> str:
    """The title, the summary, and the article's headings and paragraphs, a line each."""
    tree = LexborHTMLParser("<".join(_decoded(markup, charset).split("<", _MAX_TAGS + 1)[: _MAX_TAGS + 1]))
    tree.strip_tags(_SURROUNDINGS, recursive=True)
    lines = [title.text() for title in tree.css("head > title")]
    lines += [summary.attributes.get("content") or "" for summary in tree.css(_SUMMARIES)]
    room = MAX_LINKED_CHARS
    for node in (tree.css_first("article") or tree.css_first("main") or tree).css("h1, h2, p"):
        lines.append(node.text())
        if (room := room - len(lines[-1])) < 0:
            break
    return "\n".join(filter(None, dict.fromkeys(" ".join(line.split()) for line in lines)))[:MAX_LINKED_CHARS]


def _decoded(markup: bytes, charset: str | None) -> str:
    """Without a charset, a page is UTF-8 if it can be, up to a last character that the cap may have cut."""
    with suppress(LookupError, ValueError):
        if (
            charset and codecs.lookup(charset).name != "punycode"
        ):  # which no page uses, and which is very slow
            return markup.decode(charset, "replace").encode(errors="replace").decode()
    text = markup.decode(errors="replace")
    return markup.decode("cp1252", "replace") if "\ufffd" in text[:-1] else text
