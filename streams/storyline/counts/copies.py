"""Groups near-identical posts, whatever tags, links, handles or opening words differ.

1. Posts with the same words, hashtags aside, are one *text*.
2. Texts that share one of their least trigram hashes are candidates (bottom-k MinHash; Broder, 1997).
3. Candidates are aligned word by word, and joined if they differ by few edits and say the same:

       BREAKING:  Soros    funds  the  new  border study  #a         an opening and tags cost nothing
                  Sorso    funds       new  border study  #b #c      a typo and a lost word are edits
                  Mercer   funds  the  new  border study             another name, number or negation
                                                                     makes another statement

4. Each text must also be close to its group's most typical text, so that no chain of edits drifts.

The words and shapes that it reads are made once for each post, on arrival. The groups are worked out from
the live posts alone, in time linear in their words, so no deleted post holds a group together.
"""

import numpy as np

from storyline.arrays.interner import Interner
from storyline.arrays.jit import kernel, light_kernel
from storyline.arrays.ops import run_starts
from storyline.arrays.ragged import Ragged
from storyline.arrays.types import Hashes, Ids, Longs, Shorts
from storyline.counts.signatures import (
    SHORTEST_COPY,
    Texts,
    hash_texts,
    read_texts,
    score_typical,
    sign_texts,
)
from storyline.counts.word_shapes import BREAK, CAPITAL, HASHTAG, HEAD, NUMBER, STOP, TAIL, TICKER, UPPER

_NEIGHBOURS = 6  # earlier texts with the same trigram that a text is compared with
_LEADERS = 32  # groups that one set of linked texts is tried against
_REACH = 16  # words that one gap of an alignment may skip, in both texts
_TAGS = 32  # of a text, that may stand for words of another. Each costs a pass over both
_OPENING = 6  # words
_NEAR, _FAR = 5, 3  # shared words for each edit: between linked texts, and to a group's leader
_FILLED = 2  # words
_SHARED = 0.6  # of the longer text
_LOWER_CASE = 0.05  # a word that is written in lower case more often than this is no name
_RARE = 3  # texts that may make the same typo


def group_copies(words: Ragged, shapes: Shorts, word_hashes: Hashes) -> Ids:
    """Returns, for each post, the first post that it is a copy of, or itself.

    `shapes` are those of `words.ids`, which point into `word_hashes`. The result depends on the order of
    the posts, but not on how words are numbered.
    """
    hashes = hash_texts(words, shapes, word_hashes)
    posts = np.flatnonzero(hashes)
    text_ids = Interner().number(hashes[posts])
    firsts = posts[np.diff(np.maximum.accumulate(text_ids), prepend=-1) > 0]
    texts = read_texts(words, shapes, word_hashes, firsts)
    scratch = np.empty((2, texts.words.lengths.max(initial=0)), np.int64)
    keys, masks = sign_texts(texts, word_hashes, len(firsts).bit_length())
    roots = _link(texts, np.sort(keys), masks, len(firsts).bit_length(), scratch)
    linked = np.flatnonzero(np.bincount(roots)[roots] > 1)
    linked = linked[np.argsort(roots[linked], kind="stable")]
    starts = np.append(np.flatnonzero(run_starts(roots[linked])), len(linked))
    scores = score_typical(texts, word_hashes, linked, starts, np.bincount(text_ids))
    leaders = _follow_leaders(texts, linked[np.lexsort((-scores, roots[linked]))], roots, scratch)
    earliest = firsts.copy()
    np.minimum.at(earliest, leaders[linked], firsts[linked])
    groups = np.arange(words.height, dtype=np.int32)
    groups[posts] = earliest[leaders[text_ids]]
    return groups


@kernel
def _link(texts: Texts, keys: Hashes, masks: Hashes, bits: int, scratch: Longs) -> Ids:
    """Returns the first text of each text's connected component of near texts."""
    roots = np.arange(len(masks), dtype=np.int32)
    low = (np.uint64(1) << np.uint64(bits)) - np.uint64(1)
    tried = np.full(len(masks), -1, np.int32)
    for at in range(1, len(keys)):
        for other in range(at - 1, max(at - _NEIGHBOURS, 0) - 1, -1):
            if keys[at] ^ keys[other] > low:
                break
            a, b = int(np.int64(keys[other] & low)), int(np.int64(keys[at] & low))
            if a == b or _count_bits(masks[a] & masks[b]) * 2 < _count_bits(masks[a] | masks[b]):
                continue
            left, right = _find_root(roots, a), _find_root(roots, b)
            if left != right and tried[b] != a and _are_copies(texts, a, b, _NEAR, scratch):
                roots[max(left, right)] = min(left, right)
            tried[b] = a
    for text in range(len(roots)):
        roots[text] = roots[roots[text]]
    return roots


@kernel
def _follow_leaders(texts: Texts, order: Longs, roots: Ids, scratch: Longs) -> Ids:
    """Takes each component's texts in order. Each follows the first leader that it is close to, or leads."""
    leaders, known, count = np.arange(len(roots), dtype=np.int32), np.zeros(_LEADERS, np.int64), 0
    for text in order:
        count *= roots[known[0]] == roots[text]
        for leader in known[:count]:
            if _are_copies(texts, leader, text, _FAR, scratch):
                leaders[text] = leader
                break
        if leaders[text] == text:
            count = min(count + 1, _LEADERS)
            known[count - 1] = text
    return leaders


@light_kernel
def _are_copies(texts: Texts, left: int, right: int, words_an_edit: int, scratch: Longs) -> bool:
    """Aligns two texts greedily, and weighs each gap between their runs of shared words."""
    a = scratch[0, : _list_words(texts, left, right, scratch[0])]
    b = scratch[1, : _list_words(texts, right, left, scratch[1])]
    ids, longest = texts.words.ids, max(len(a), len(b))
    i = j = shared = edits = 0
    while i < len(a) or j < len(b):
        if i < len(a) and j < len(b) and ids[a[i]] == ids[b[j]] and (shared or _runs_on(ids, a[i:], b[j:])):
            i, j, shared = i + 1, j + 1, shared + 1
            continue
        skip_a, skip_b = _find_next_run(ids, a[i:], b[j:])
        at_end = i + skip_a == len(a) and j + skip_b == len(b)
        if not shared and not at_end:
            i, j = _count_opening(texts, a, skip_a), _count_opening(texts, b, skip_b)
            if _has_figure(texts, a[:i]) and _has_figure(texts, b[:j]):
                return False
            skip_a, skip_b, longest = skip_a - i, skip_b - j, max(len(a) - i, len(b) - j)
        gap_a, gap_b = a[i : i + skip_a], b[j : j + skip_b]
        i, j = i + skip_a, j + skip_b
        if skip_a + skip_b and not (at_end and _is_cut(texts, gap_a, gap_b)):
            if _changes_meaning(texts, gap_a, gap_b) or (
                not (skip_a and skip_b) and _fills_blank(texts, gap_a if skip_a else gap_b, shared)
            ):
                return False
            moved = _count_common(ids, gap_a, gap_b)
            if skip_a and skip_b:
                edits += max(max(skip_a, skip_b) - moved, 1)
            elif shared:  # words that one text only adds change less than words put for others
                edits += (skip_a + skip_b + 1) // 2
            shared += moved
            if edits * words_an_edit > longest:
                return False
    return shared >= max(SHORTEST_COPY, edits * words_an_edit, _SHARED * longest)


@light_kernel
def _list_words(texts: Texts, text: int, other: int, out: Longs) -> int:
    """Writes out the positions of a text's words, with only those hashtags that the other has as words."""
    count = tags = 0
    for at in range(texts.words.starts[text], texts.words.starts[text + 1]):
        word, is_tag = texts.words.ids[at], texts.shapes[at] & HASHTAG != 0
        tags += is_tag
        if not is_tag or (tags <= _TAGS and _says(texts, other, word) and not _says(texts, text, word)):
            out[count], count = at, count + 1
    return count


@light_kernel
def _says(texts: Texts, text: int, word: int) -> bool:
    found = False
    for at in range(texts.words.starts[text], texts.words.starts[text + 1]):
        found |= texts.words.ids[at] == word and not texts.shapes[at] & HASHTAG
    return found


@light_kernel
def _runs_on(ids: Ids, a: Longs, b: Longs) -> bool:
    """Whether two lists of words start with the same two, or are the same one word."""
    if ids[a[0]] != ids[b[0]]:
        return False
    return bool(ids[a[1]] == ids[b[1]]) if len(a) > 1 and len(b) > 1 else len(a) == len(b)


@light_kernel
def _find_next_run(ids: Ids, a: Longs, b: Longs) -> tuple[int, int]:
    """Returns the fewest words to skip in each list until they agree again, or else all that are left."""
    for skipped in range(1, _REACH):
        for i in range(max(skipped - len(b) + 1, 0), min(skipped + 1, len(a))):
            if _runs_on(ids, a[i:], b[skipped - i :]):
                return i, skipped - i
    return len(a), len(b)


@light_kernel
def _count_opening(texts: Texts, words: Longs, most: int) -> int:
    """Returns after how many words a text starts anew: after punctuation, or at a capital of no name."""
    capitals = 0
    for at in words:
        capitals += texts.shapes[at] & CAPITAL
    for length in range(min(most, _OPENING), 0, -1):
        shape = texts.shapes[words[length]]
        telling = length == most and shape & CAPITAL and capitals * 2 < len(words)
        if shape & (BREAK | STOP) or (telling and _find_name(texts, words[length : length + 1]) < 0):
            return length
    return 0


@light_kernel
def _is_cut(texts: Texts, a: Longs, b: Longs) -> bool:
    """Whether, of the words that end two texts, one list is empty or is the other cut off in mid-word."""
    if not (len(a) and len(b)):
        return True
    left, right = texts.shapes[a[0]], texts.shapes[b[0]]
    return min(len(a), len(b)) == 1 < max(len(a), len(b)) and not (left ^ right) & HEAD


@light_kernel
def _changes_meaning(texts: Texts, a: Longs, b: Longs) -> bool:
    """Whether the words of a gap put one name or number for another, or add a negation."""
    ids = texts.words.ids
    while len(a) and len(b) and ids[a[0]] == ids[b[0]]:
        a, b = a[1:], b[1:]
    if len(a) == len(b) == 2 and ids[a[0]] == ids[b[1]] and ids[a[1]] == ids[b[0]]:
        return False
    if _negates(texts, a) != _negates(texts, b):
        return True
    left, right = _find_name(texts, a), _find_name(texts, b)
    if min(left, right) < 0 or ids[left] == ids[right]:
        return False
    if (texts.shapes[left] | texts.shapes[right]) & (NUMBER | TICKER):
        return True
    differences = texts.shapes[left] ^ texts.shapes[right]
    rare = min(texts.uses[ids[left]], texts.uses[ids[right]]) <= _RARE
    return not rare or min(len(a), len(b)) > 1 or bool(differences & HEAD and differences & TAIL)


@light_kernel
def _fills_blank(texts: Texts, words: Longs, shared: int) -> bool:
    """Whether words that only one text has fill in a template: with its subject, or with a longer name."""
    runs_on = texts.shapes[words[-1]] & CAPITAL and not texts.shapes[words[-1] + 1] & CAPITAL
    if not (len(words) >= _FILLED if shared else runs_on):
        return False
    name = _find_name(texts, words)
    return name >= 0 and not texts.shapes[name] & (UPPER | TICKER)


@light_kernel
def _has_figure(texts: Texts, words: Longs) -> bool:
    shapes = 0
    for at in words:
        shapes |= texts.shapes[at]
    return bool(shapes & (NUMBER | TICKER))


@light_kernel
def _negates(texts: Texts, words: Longs) -> bool:
    found = False
    for at in words:
        found |= texts.negations[texts.words.ids[at]]
    return found


@light_kernel
def _find_name(texts: Texts, words: Longs) -> int:
    """Returns the position of the first of these words that is a name, number or ticker, or -1."""
    for at in words:
        word, shape = texts.words.ids[at], texts.shapes[at]
        if shape & (NUMBER | TICKER) or (
            shape & CAPITAL and texts.lower_case[word] <= _LOWER_CASE * texts.uses[word]
        ):
            return int(at)
    return -1


@light_kernel
def _count_common(ids: Ids, words: Longs, others: Longs) -> int:
    common = 0
    for at in words[:_REACH]:
        found = False
        for other in others[:_REACH]:
            found |= ids[at] == ids[other]
        common += found
    return min(common, len(others))


@light_kernel
def _find_root(roots: Ids, text: int) -> int:
    while roots[text] != text:
        roots[text] = roots[roots[text]]
        text = roots[text]
    return text


@light_kernel
def _count_bits(mask: np.uint64) -> int:
    count = 0
    while mask:  # LLVM makes this one instruction
        mask, count = mask & (mask - np.uint64(1)), count + 1
    return count
