"""A model: words and their vectors."""

import hashlib
import json
import math
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from rotcore.arrays import Floats, Ints, blocks, row_lengths, spread_evenly
from rotcore.errors import RotcoreError
from rotcore.limits import current_limits
from rotcore.reading import Readings
from rotcore.wording import counted, quoted


def _have_directions(lengths: Floats) -> bool:
    return bool(np.all((lengths > 0) & (lengths < np.inf)))


class Sieve:
    """Lets through the rows that can be used, and says what it held back."""

    def __init__(self, unit: str) -> None:
        self.unit = unit
        self.kept: dict[str, None] = {}
        self.dropped: Counter[str] = Counter()
        self._first: dict[str, str] = {}

    def admit(
        self, words: list[str], lengths: Floats, places: Sequence[int], most: int | None = None
    ) -> list[int]:
        """Which of these rows are kept. It looks no further once `most` are kept in all."""
        fresh = dict.fromkeys(words)
        is_clean = (
            len(fresh) == len(words)
            and "" not in fresh
            and fresh.keys().isdisjoint(self.kept.keys())
        )
        has_room = most is None or len(self.kept) + len(words) <= most
        if is_clean and has_room and _have_directions(lengths):
            self.kept |= fresh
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
                self.kept[word] = None
                admitted.append(row)
        return admitted

    def _fault(self, word: str, length: float) -> str | None:
        if not word:
            return "with no word"
        if word in self.kept:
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


class Embedding:
    """Words, most frequent first, and one float32 vector for each.

    A repeated word, or a vector that is all zero or not finite, is dropped with a note.
    With `copy=False` the caller promises never to change the array.
    """

    def __init__(
        self,
        words: Iterable[str],
        vectors: ArrayLike,
        notes: Iterable[str] = (),
        *,
        left_out: int | None = 0,
        by_frequency: bool = True,
        copy: bool = True,
    ) -> None:
        self.words = list(map(str, words))
        self.vectors = _matrix(vectors, len(self.words), copy)
        self.lengths = row_lengths(self.vectors)
        self.remarks = list(notes)
        self.left_out = left_out
        """How many more words the source has; None if it has more, but does not say how many."""
        self.by_frequency = by_frequency
        self.readings: Readings = {}
        self._drop_unusable_rows()
        self.vectors.flags.writeable = False

    def _drop_unusable_rows(self) -> None:
        if len({"", *self.words}) > len(self) and _have_directions(self.lengths):
            return
        sieve = Sieve("row")
        usable = sieve.admit(self.words, self.lengths, range(1, len(self) + 1))
        if not sieve.kept:
            raise RotcoreError("No row is usable. " + " ".join(sieve.notes()))
        self.words = list(sieve.kept)
        self.vectors, self.lengths = self.vectors[usable], self.lengths[usable]
        self.remarks += sieve.notes()

    def __len__(self) -> int:
        return len(self.words)

    def __repr__(self) -> str:
        return f"<Embedding of {len(self):,} words × {self.dimensions:,} dimensions>"

    @property
    def dimensions(self) -> int:
        return int(self.vectors.shape[1])

    @property
    def total(self) -> int | None:
        return None if self.left_out is None else len(self) + self.left_out

    @property
    def notes(self) -> list[str]:
        """Sentences on what was cut, dropped or assumed."""
        if self.left_out == 0:
            return list(self.remarks)
        extent = f"of {self.total:,} words" if self.total else "words of a longer file"
        return [f"Loaded the first {len(self):,} {extent}.", *self.remarks]

    @cached_property
    def index(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words)}

    @cached_property
    def mean(self) -> Floats:
        """Of the rows of W."""
        runs = blocks(*self.vectors.shape)
        sums = [self.unit(block).sum(axis=0, dtype=np.float64) for block in runs]
        return np.asarray(np.sum(sums, axis=0) / len(self))

    @property
    def mean_cosine(self) -> float:
        """Between any two words: the model's anisotropy."""
        return float(len(self) * (self.mean @ self.mean) - 1) / max(len(self) - 1, 1)

    @cached_property
    def holds_texts(self) -> bool:
        """Whether most rows are named by three words or more."""
        sample = [self.words[row] for row in spread_evenly(len(self), 200)]
        return 2 * sum(len(name.split(maxsplit=2)) > 2 for name in sample) > len(sample)

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the content, for cache keys."""
        digest = hashlib.sha256(json.dumps([self.words, self.by_frequency]).encode())
        digest.update(self.vectors.data)
        return digest.hexdigest()

    def unit(self, rows: slice | Ints | list[int]) -> Floats:
        """Rows of W, the vectors scaled to unit length. W is never held whole."""
        return self.vectors[rows] / self.lengths[rows, None]

    def first(self, words: int | None) -> "Embedding":
        if words is None or words >= len(self):
            return self
        first = Embedding(
            self.words[:words],
            self.vectors[:words],
            self.remarks,
            left_out=self.total and self.total - words,
            by_frequency=self.by_frequency,
            copy=False,
        )
        first.readings = self.readings
        return first

    def select(self, rows: Ints | list[int]) -> "Embedding":
        """These distinct rows, in this order."""
        if np.array_equal(rows, np.arange(len(self))):
            return self
        chosen = Embedding.__new__(Embedding)  # its rows have been checked already
        chosen.words = [self.words[row] for row in np.asarray(rows).tolist()]
        chosen.vectors, chosen.lengths = self.vectors.take(rows, axis=0), self.lengths[rows]
        chosen.remarks, chosen.left_out, chosen.by_frequency = [], 0, self.by_frequency
        chosen.readings = {}
        chosen.vectors.flags.writeable = False
        return chosen


def real_matrix(vectors: ArrayLike, copy: bool = False) -> Floats:
    try:
        if np.iscomplexobj(vectors):
            raise TypeError("these are complex")
        with np.errstate(over="ignore"):
            return np.array(vectors, np.float32, copy=copy or None, order="C").view()
    except (TypeError, ValueError) as error:
        raise RotcoreError(f"The vectors must be a matrix of real numbers: {error}") from error


def _matrix(vectors: ArrayLike, words: int, copy: bool) -> Floats:
    matrix = real_matrix(vectors, copy)
    if matrix.ndim != 2 or matrix.size == 0:
        raise RotcoreError(f"The vectors must be one row per word, not of shape {matrix.shape}.")
    if len(matrix) != words:
        raise RotcoreError(f"There are {words:,} words but {len(matrix):,} vectors.")
    current_limits().check_size(*matrix.shape)
    return matrix
