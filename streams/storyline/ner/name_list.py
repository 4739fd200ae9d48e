"""Finds the names on a user's own list, whatever a model makes of them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from storyline.ner import tokeniser
from storyline.ner.base import Recogniser
from storyline.posts.names import Role, fold_name

Span = tuple[int, int, int, int]


class NameListRecogniser(Recogniser):
    """A recogniser that adds the names on a user's list to those that a model finds.

    A listed name replaces any that it overlaps, except a longer one.

    A name is found as whole words, in any case and with or without accents. But one word that the list
    capitalises is not found in lower case: `Apple` is no apple.
    """

    def __init__(self, names: Iterable[str], model: Recogniser) -> None:
        self._model = model
        names = sorted(set(names))
        table = tokeniser.tokenise(names)
        listed, first, sizes = np.unique(table[:, tokeniser.TEXT], return_index=True, return_counts=True)
        self._sizes: dict[int, set[int]] = defaultdict(set)  # in tokens, by the first word's hash
        for word, size in zip(table[first, tokeniser.WORD].tolist(), sizes.tolist(), strict=True):
            self._sizes[word].add(size)
        self._openings = np.array(list(self._sizes), np.int32)
        self._folded = {fold_name(names[number]) for number in listed.tolist()}
        self._any_case = {fold_name(name) for name in names if name.islower() or " " in fold_name(name)}

    def spans(self, texts: Sequence[str]) -> NDArray[np.int32]:
        """Returns the spans of listed names, and those of the model that they don't replace."""
        listed: dict[int, list[Span]] = defaultdict(list)
        for span in self._listed(texts):
            listed[span[0]].append(span)
        found = [
            (number, start, end, role)
            for number, start, end, role in self._model.spans(texts).tolist()
            if all(
                stop <= start or end <= at or (start <= at and stop <= end and stop - at < end - start)
                for _, at, stop, _ in listed.get(number, ())
            )
        ]
        found += [span for spans in listed.values() for span in spans]
        return np.array(sorted(found), np.int32).reshape(-1, 4)

    def _listed(self, texts: Sequence[str]) -> Iterator[Span]:
        """The longest listed name at each place, from left to right."""
        table, free = tokeniser.tokenise(texts), 0
        opens = np.isin(table[:, tokeniser.WORD], self._openings) & (
            table[:, tokeniser.SHAPE] < tokeniser.MENTION
        )
        for first in np.flatnonzero(opens).tolist():
            number, start, word = table[first, [tokeniser.TEXT, tokeniser.START, tokeniser.WORD]].tolist()
            for size in sorted(self._sizes[word], reverse=True) if first >= free else ():
                last = first + size - 1
                if last >= len(table) or table[last, tokeniser.TEXT] != number:
                    continue
                end = int(table[last, tokeniser.END])
                written = texts[number][start:end]
                if fold_name(written) in (self._any_case if written.islower() else self._folded):
                    yield number, start, end, Role.GIVEN
                    free = last + 1
                    break
