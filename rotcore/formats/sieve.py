"""Which rows a model can use."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

from rotcore.base.arrays import Floats
from rotcore.base.wording import counted, quoted


def have_directions(lengths: Floats) -> bool:
    """Return whether every one of these lengths is finite and above zero."""
    return bool(np.all((lengths > 0) & (lengths < np.inf)))


class Sieve:
    """A filter that keeps the rows that can be used, and notes why it dropped the others.

    A repeated word is dropped, but texts may repeat.
    """

    def __init__(self, unit: str, of_texts: bool = False) -> None:
        self.unit, self._of_texts = unit, of_texts
        self.kept: list[str] = []
        self.dropped: Counter[str] = Counter()
        self._known: dict[str, None] = {}  # with a million words, quicker than a set
        self._first: dict[str, str] = {}

    def admit(
        self, words: list[str], lengths: Floats, places: Sequence[int], most: int | None = None
    ) -> list[int]:
        """Return the indices of the rows that are kept. It stops once `most` are kept in all."""
        fresh = {} if self._of_texts else dict.fromkeys(words)
        is_clean = (
            len(fresh) == len(words)
            and "" not in fresh
            and fresh.keys().isdisjoint(self._known.keys())
        )
        has_room = most is None or len(self.kept) + len(words) <= most
        if is_clean and has_room and have_directions(lengths):
            self.kept += words
            self._known |= fresh
            return list(range(len(words)))
        admitted = []
        for row, (word, length) in enumerate(zip(words, lengths.tolist(), strict=True)):
            if len(self.kept) == most:
                break
            if reason := self._fault(word, length):
                self.dropped[reason] += 1
                if reason not in self._first:
                    place = f"{self.unit} {places[row]:,}"
                    self._first[reason] = f"{place}, {quoted(word)}" if word else place
            else:
                self.kept.append(word)
                self._known[word] = None
                admitted.append(row)
        return admitted

    def _fault(self, word: str, length: float) -> str | None:
        """Return why a row cannot be used, as a phrase for a note, or None if it can."""
        if self._of_texts:
            if not word.strip():
                return "with no text"
        elif not word:
            return "with no word"
        elif word in self._known:
            return "with a repeated word, keeping its first vector"
        return None if 0 < length < math.inf else "whose vector is all zero or not finite"

    @property
    def seen(self) -> int:
        return len(self.kept) + self.dropped.total()

    def notes(self) -> list[str]:
        return [
            f"Dropped {counted(count, 'row')} {reason} (first at {self._first[reason]})."
            for reason, count in self.dropped.items()
        ]
