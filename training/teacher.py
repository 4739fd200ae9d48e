"""Has a BERT tagger label tweets, so that the small network can learn from more than people labelled."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
import torch

from storyline.ner import tokeniser
from storyline.ner.transformer import plain_word
from storyline.resources.recognisers import ACCURATE
from training.corpora import ORGANISATION, PERSON, PLACE, UNSURE, Example, Span

_KINDS = {"PER": PERSON, "ORG": ORGANISATION, "LOC": PLACE}
_BATCH = 32
# The teacher files these under places or nationalities. In a story they act.
_BODIES = re.compile(r"(?<![\w@#/])(White House|Kremlin|Pentagon|Vatican|Downing Street|Democrats)\b")
_WORD = re.compile(r"(?<![\w@#/])\w+")


def choose(texts: Sequence[str], count: int, seed: int) -> list[str]:
    """Picks texts for the teacher: English, in sentence case, and each with a rare capitalised word."""
    shuffled = [texts[n] for n in np.random.default_rng(seed).permutation(len(texts))[: 10 * count]]
    table = tokeniser.tokenise(shuffled)
    table = table[(table[:, tokeniser.CASING] == tokeniser.SENTENCE_CASE) & (table[:, tokeniser.START] > 0)]
    table = table[np.isin(table[:, tokeniser.SHAPE], (tokeniser.TITLE, tokeniser.UPPER, tokeniser.MIXED))]
    met: dict[int, int] = {}
    chosen: dict[int, None] = {}
    for number, word in table[:, [tokeniser.TEXT, tokeniser.WORD]].tolist():
        met[word] = met.get(word, 0) + 1
        if met[word] <= 12 and not any("\xc0" <= character <= "\u1fff" for character in shuffled[number]):
            chosen[number] = None
    return [shuffled[number] for number in chosen][:count]


@torch.inference_mode()
def label(texts: Sequence[str]) -> Iterator[tuple[str, list[tuple[int, int, int]]]]:
    """Labels texts with the BERT teacher. Where it hesitates, a span's kind is UNSURE."""
    from transformers import AutoModelForTokenClassification, AutoTokenizer

    pieces = AutoTokenizer.from_pretrained(ACCURATE)
    model = AutoModelForTokenClassification.from_pretrained(ACCURATE, dtype=torch.bfloat16).eval()
    for first in range(0, len(texts), 50 * _BATCH):
        part = texts[first : first + 50 * _BATCH]
        read = sorted(((text, *_words(text)) for text in part), key=lambda item: sum(map(len, item[1])))
        for at in range(0, len(read), _BATCH):
            batch = read[at : at + _BATCH]
            inputs = pieces(
                [words for _, words, _ in batch],
                is_split_into_words=True,
                padding=True,
                pad_to_multiple_of=4,
                truncation=True,
                return_tensors="pt",
            )
            chances, tags = model(**inputs).logits.float().softmax(dim=-1).max(dim=-1)
            for n, (text, _, offsets) in enumerate(batch):
                opening = {word: piece for piece, word in reversed(list(enumerate(inputs.word_ids(n))))}
                said = [
                    (*offset, model.config.id2label[int(tags[n, opening[w]])], float(chances[n, opening[w]]))
                    for w, offset in enumerate(offsets)
                    if w in opening
                ]
                yield text, _spans(said)


def harmonise(examples: Sequence[Example], gold: Sequence[Example]) -> list[Example]:
    """Gives each name the kind that the teacher mostly gives it, and lets people overrule it on single words.

    The teacher takes LOL for a name, and Tories for none. Texts that it mostly doubts are dropped.
    """
    votes: dict[str, Counter[int]] = defaultdict(Counter)
    for text, spans in examples:
        for start, end, kind in spans:
            votes[text[start:end]][kind] += 1
    ordinary, organisations = _verdicts(gold)

    def settled(text: str, start: int, end: int, kind: int) -> Iterator[Span]:
        parts = text[start:end].lower().split()
        usual, count = votes[text[start:end]].most_common(1)[0]
        if count >= 3 and count >= 0.6 * votes[text[start:end]].total() and usual != UNSURE:
            kind = usual
        if len(parts) > 1 and parts[0] in ordinary and text[start : start + 2].isupper():
            yield start, end, UNSURE
        elif len(parts) > 1 or parts[0] not in ordinary:
            yield start, end, kind

    harmonised = []
    for text, said in examples:
        kept = [
            span
            for start, end, kind in said
            if text[start:end].strip()
            for span in settled(text, start, end, kind)
        ]
        for body in _BODIES.finditer(text):
            overlapping = [span for span in kept if span[0] < body.end() and body.start() < span[1]]
            if all(span[:2] == body.span() for span in overlapping):
                kept = [*(span for span in kept if span not in overlapping), (*body.span(), ORGANISATION)]
        kept += [
            (word.start(), word.end(), ORGANISATION)
            for word in _WORD.finditer(text)
            if word[0] in organisations and not any(start <= word.start() < end for start, end, _ in kept)
        ]
        if sum(span[2] == UNSURE for span in kept) <= 2:
            harmonised.append(Example(text, tuple(kept)))
    return harmonised


def _verdicts(gold: Sequence[Example]) -> tuple[set[str], set[str]]:
    """The lower-cased words that people never put in a name, and those that they call organisations."""
    met, inside, alone = Counter[str](), Counter[str](), Counter[str]()
    for text, spans in gold:
        for word in _WORD.findall(text):
            met.update({word, word.lower()})
        for start, end, kind in spans:
            inside.update(_WORD.findall(text[start:end].lower()))
            alone[text[start:end]] += kind == ORGANISATION
    ordinary = {word for word, count in met.items() if count >= 20 and inside[word] <= 0.02 * count}
    return ordinary, {
        word for word, count in alone.items() if count >= max(2, 0.4 * met[word]) and word[0].isupper()
    }


def _words(text: str) -> tuple[list[str], list[tuple[int, int]]]:
    """The text without links, symbols and sigils, which the teacher never met."""
    words, offsets = [], []
    for start, end, shape in tokeniser.tokenise([text])[
        :, [tokeniser.START, tokeniser.END, tokeniser.SHAPE]
    ].tolist():
        if shape not in (tokeniser.LINK, tokeniser.SYMBOL):
            words.append(plain_word(text[start:end], shape))
            offsets.append((start, end))
    return words, offsets


def _spans(said: list[tuple[int, int, str, float]]) -> list[tuple[int, int, int]]:
    spans: list[tuple[int, int, int]] = []
    before = "O"
    for start, end, tag, chance in said:
        kind = _KINDS.get(tag[2:]) if chance >= 0.8 else UNSURE
        if tag.startswith("I-") and before != "O" and spans and kind is not None:
            spans[-1] = (spans[-1][0], end, kind if kind == spans[-1][2] else UNSURE)
        elif kind is not None:
            spans.append((start, end, kind))
        before = "O" if kind is None else tag
    return spans
