"""Features that a pole's words share far more often than chance allows."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from rotcore.components import russian
from rotcore.components.features import Feature, frequency_band, spelling
from rotcore.embedding import Embedding

LABEL_WORDS = 30
SIGNIFICANCE = 0.01
COUNTED_WORDS = 10_000
"""In a larger vocabulary, a feature's share is estimated from this many, evenly spread."""
TELLING_FIRST = [
    "name", "tag", "part of speech", "script", "piece", "shape",
    "case", "tense", "number", "gender", "ending", "frequency",
]  # fmt: skip


@dataclass(frozen=True)
class Label:
    kind: str
    name: str
    count: int
    words: int
    share: float
    """Of the vocabulary."""
    p: float
    """Corrected for the number of features that were tested."""

    @property
    def evidence(self) -> str:
        share = f"{self.share:.0%}" if self.share >= 0.01 else "under 1%"
        return f"{self.count} of {self.words} words, {share} of the vocabulary"

    def __str__(self) -> str:
        return f"{self.name}: {self.evidence}"


def hypergeometric_tail(hits: int, drawn: int, marked: int, population: int) -> float:
    """The chance of at least `hits` marked items among `drawn`."""
    ways = sum(
        math.comb(marked, count) * math.comb(population - marked, drawn - count)
        for count in range(hits, drawn + 1)
    )
    return ways / math.comb(population, drawn)


class Labeller:
    def __init__(self, model: Embedding) -> None:
        self._words, self._by_frequency = model.words, model.by_frequency
        rows = np.linspace(0, len(model) - 1, min(len(model), COUNTED_WORDS)).round().astype(int)
        sample = [model.words[row] for row in rows]
        self._is_russian = russian.is_russian(sample)
        self._marks_starts = 10 * sum(word.startswith("▁") for word in sample) > len(sample)
        self._shares = {feature: count / len(rows) for feature, count in self._count(rows).items()}
        self._features_of_kind = Counter(kind for kind, _ in self._shares)

    def _count(self, rows: Iterable[int]) -> Counter[Feature]:
        counts: Counter[Feature] = Counter()
        for row in rows:
            word = self._words[row]
            features = set(spelling(word, self._marks_starts))
            if self._is_russian:
                features.update(russian.grammar(word))
            if self._by_frequency:
                features.update(frequency_band(row, len(self._words)))
            counts.update(features)
        return counts

    def has(self, row: int, labels: Iterable[Label]) -> bool:
        return {(label.kind, label.name) for label in labels} <= self._count([row]).keys()

    def labels(self, rows: list[int]) -> list[Label]:
        """For a set of words, the most telling first."""
        population, found = len(self._words), []
        for (kind, name), count in self._count(rows).items():
            if 2 * count < len(rows):
                continue
            marked = round(self._shares.get((kind, name), 0) * population)
            marked = min(max(marked, count), population - len(rows) + count)
            # Corrected within the kind and across kinds, so that 1% bounds a pole's chance of any.
            tests = max(self._features_of_kind[kind], 1) * len(self._features_of_kind)
            p = hypergeometric_tail(count, len(rows), marked, population) * tests
            if p < SIGNIFICANCE:
                found.append(Label(kind, name, count, len(rows), marked / population, p))
        found.sort(key=lambda label: (TELLING_FIRST.index(label.kind), label.p, label.name))
        implied = [label for label in found if label.kind == "ending"][1:]  # -ing implies -ng
        return [label for label in found if label not in implied]


_labellers: WeakKeyDictionary[Embedding, Labeller] = WeakKeyDictionary()


def labeller(model: Embedding) -> Labeller:
    """One for each model, since counting its vocabulary's features takes a second."""
    if model not in _labellers:
        _labellers[model] = Labeller(model)
    return _labellers[model]
