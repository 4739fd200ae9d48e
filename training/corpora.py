"""Reads the public corpora, splits them, and scores a recogniser on them."""

import csv
import gzip
import html
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

PERSON, ORGANISATION, PLACE = range(3)
UNSURE = -1  # a span that teaches nothing
_KINDS = {
    **dict.fromkeys(("PER", "PERSON", "person"), PERSON),
    **dict.fromkeys(("ORG", "corporation", "group"), ORGANISATION),
    **dict.fromkeys(("LOC", "LOCATION", "location"), PLACE),
}
_CLOSES = re.compile(r"[.,!?:;)…%]+|['’](s|m|d|t|re|ve|ll)|n['’]t", re.IGNORECASE)
_CLITIC = re.compile(r"s|m|d|t|re|ve|ll", re.IGNORECASE)
_WORD = re.compile(r"(?<![\w'’])\w+")
_LINK = re.compile(r"^URL\d+$|.*TURLURL.*")
# The Portuguese treebank splits contractions that writers never do.
_CONTRACTIONS = {
    (preposition, article): stem + article
    for preposition, stem in (("de", "d"), ("em", "n"), ("por", "pel"))
    for article in ("o", "a", "os", "as")
} | {("a", "o"): "ao", ("a", "os"): "aos", ("a", "a"): "à", ("a", "as"): "às"}

Span = tuple[int, int, int]  # start, end, kind
Tagged = list[tuple[str, str]]


class Example(NamedTuple):
    """A text with its labelled name spans."""

    text: str
    spans: tuple[Span, ...]


class Score(NamedTuple):
    """A recogniser's precision, recall and F1, in percent."""

    precision: float
    recall: float
    f1: float


def labelled(data: Path, split: str) -> dict[str, list[Example]]:
    """Reads the labelled corpora of `train`, `dev` or `test`. Spanish is split 7:1:2 in file order."""

    def read(*files: str) -> list[Example]:
        return [_example(tagged) for file in files for tagged in _sentences(data / "ner" / file)]

    spanish = read("xlime_es/spanish_ner.txt.gz")
    tenth = len(spanish) // 10
    portuguese = read(f"bosque_pt/pt_bosque-ud-{split}.iob2.gz")
    if split == "train":
        return {
            "BTC": read("btc/a.conll", "btc/b.conll", "btc/e.conll", "btc/g.conll.gz")
            + read("btc/h.conll")[:1000],
            "WNUT17": read("wnut17/wnut17train.conll.gz"),
            "Spanish": spanish[: 7 * tenth],
            "Portuguese": portuguese,
        }
    if split == "dev":
        return {
            "BTC": read("btc/h.conll")[1000:],
            "WNUT17": read("wnut17/emerging.dev.conll"),
            "Spanish": spanish[7 * tenth : 8 * tenth],
            "Portuguese": portuguese,
        }
    return {
        "BTC": read("btc/f.conll"),
        "WNUT17": read("wnut17/emerging.test.annotated"),
        "Tweebank": read("tweebank/train.bio", "tweebank/dev.bio", "tweebank/test.bio"),
        "Spanish": spanish[8 * tenth :],
        "Portuguese": portuguese,
    }


def unlabelled(data: Path, corpus: str) -> list[str]:
    """Reads the distinct texts of `ira`, `crisislex` or `spanish`, in file order."""
    column = 0 if corpus == "spanish" else 1
    texts: dict[str, None] = {}
    for path in sorted((data / "tweets" / corpus).glob("*.csv*")):
        rows = csv.reader(_lines(path))
        next(rows)
        texts.update((html.unescape(row[column]), None) for row in rows if len(row) > column)
    return list(texts)


def score(examples: Sequence[Example], found: Sequence[Sequence[int]], *, hashtags: bool = True) -> Score:
    """Scores (text number, start, end, kind) rows by exact match. Places and mentions don't count.

    Some corpora label hashtags as names. They count, and so are misses, unless `hashtags` is false.
    """

    def counts(number: int, start: int, end: int, kind: int) -> bool:
        written = examples[number].text[start:end]
        return kind != PLACE and "@" not in written and (hashtags or "#" not in written)

    gold = {(n, *span) for n, example in enumerate(examples) for span in example.spans if counts(n, *span)}
    guessed = {tuple(row) for row in found if counts(*row)}
    right = 100 * len(guessed & gold)
    return Score(right / max(len(guessed), 1), right / len(gold), 2 * right / (len(guessed) + len(gold)))


def title_case(text: str, minor: frozenset[str] = frozenset()) -> str:
    """Capitalises a text as a headline: every word but the `minor` ones begins with a capital."""
    return _WORD.sub(lambda word: word[0] if word[0] in minor else word[0][0].upper() + word[0][1:], text)


def _lines(path: Path) -> Iterator[str]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8", newline="") as lines:
        yield from lines


def _sentences(path: Path) -> Iterator[Tagged]:
    treebank = ".iob2" in path.name
    tagged: Tagged = []
    for line in (*_lines(path), ""):
        fields = line.split()
        if not fields and tagged:
            yield tagged
            tagged = []
        elif len(fields) < 2 or fields[0] == "-DOCSTART-" or (treebank and fields[0] == "#"):
            continue
        elif not treebank:
            tagged.append((fields[0], fields[-1]))
        elif tagged and (joined := _CONTRACTIONS.get((tagged[-1][0], fields[1]))):
            tagged[-1] = (joined, tagged[-1][1])
        else:
            tagged.append((fields[1], fields[2]))


def _example(tagged: Tagged) -> Example:
    """Puts the tokens back together as their author would have typed them."""
    text, spans = "", list[Span]()
    before, kind_before = "", None
    for (word, tag), (after, _) in zip(tagged, [*tagged[1:], ("", "")], strict=True):
        if (before == "&" and word in ("amp", "gt", "lt")) or (before in ("amp", "gt", "lt") and word == ";"):
            before = word
            continue
        glued = (
            before in ("", "(", "#", "¿", "¡")
            or (before == "@" and (word[0].isalnum() or word[0] == "_"))
            or _CLOSES.fullmatch(word)
            or (word in ("'", "’") and _CLITIC.fullmatch(after))
            or (before in ("'", "’") and _CLITIC.fullmatch(word))
        )
        text += "" if glued else " "
        start = len(text)
        text += "http://t.co/link" if _LINK.match(word) else html.unescape(word).replace("'\"'", '"')
        kind = _KINDS.get(tag[2:] if tag[1:2] == "-" else tag)
        in_handle = glued and before in ("@", "#")
        if kind is not None and kind == kind_before and (in_handle or not tag.startswith("B-")):
            spans[-1] = (spans[-1][0], len(text), kind)
        elif kind is not None:
            spans.append((start - bool(in_handle), len(text), kind))
        before, kind_before = word, kind
    return Example(text, tuple(spans))
