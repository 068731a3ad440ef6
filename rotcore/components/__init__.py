"""One component of a rotation: two poles of clustered words."""

from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import TYPE_CHECKING

import numpy as np

from rotcore.arrays import Floats, Ints, largest
from rotcore.components.labels import LABEL_WORDS, Label
from rotcore.components.poles import greedy_clusters, pole_rows
from rotcore.components.scores import COHERENCE_WORDS, mean_cosine

if TYPE_CHECKING:
    from rotcore.rotations import Rotation

TOP = 15
THRESHOLD = 0.6


def legible(word: str) -> str:
    """In quotes, if it would pass for the separators between words."""
    return f"“{word}”" if word.endswith((",", ";")) or ", " in word or "; " in word else word


@dataclass(frozen=True, eq=False, repr=False)
class Pole:
    component: "Component"
    sign: int

    def __repr__(self) -> str:
        return f"<Pole: {self}>"

    def __str__(self) -> str:
        """As in the paper's appendix, with semicolons between clusters."""
        return "; ".join(", ".join(map(legible, cluster)) for cluster in self.clusters)

    @property
    def name(self) -> str:
        return "positive" if self.sign > 0 else "negative"

    def top_rows(self, count: int) -> Ints:
        return pole_rows(self.component.coordinates, self.sign, count)

    @cached_property
    def rows(self) -> Ints:
        return self.top_rows(self.component.top)

    @property
    def words(self) -> list[str]:
        """Most extreme first."""
        return [self.component.rotation.model.words[row] for row in self.rows]

    @property
    def values(self) -> Floats:
        return self.component.coordinates[self.rows]

    @cached_property
    def clusters(self) -> list[list[str]]:
        """Formed, and listed, in order of frequency."""
        model, rows = self.component.rotation.model, np.sort(self.rows)
        found = greedy_clusters(model.unit(rows), self.component.threshold)
        return [[model.words[rows[member]] for member in cluster] for cluster in found]

    @cached_property
    def labels(self) -> list[Label]:
        return self.component.rotation.labeller.labels(self.top_rows(LABEL_WORDS).tolist())


@dataclass(frozen=True, eq=False, repr=False)
class Component:
    rotation: "Rotation"
    k: int
    top: int
    threshold: float

    def __repr__(self) -> str:
        return f"<Component {self.k}\n  − {self.negative}\n  + {self.positive}>"

    @property
    def coordinates(self) -> Floats:
        return self.rotation.coordinates[:, self.k]

    @property
    def negative(self) -> Pole:
        return self.poles[0]

    @property
    def positive(self) -> Pole:
        return self.poles[1]

    @cached_property
    def poles(self) -> tuple[Pole, Pole]:
        return Pole(self, -1), Pole(self, 1)

    @cached_property
    def title(self) -> str:
        """The labels and the most central words of the more coherent pole."""
        model = self.rotation.model
        tops = {pole: pole.top_rows(COHERENCE_WORDS) for pole in reversed(self.poles)}
        pole = max(tops, key=lambda p: (min(len(tops[p]), 2), mean_cosine(model.unit(tops[p]))))
        best_of_kind = [next(labels) for _, labels in groupby(pole.labels, lambda each: each.kind)]
        surest = sorted(best_of_kind, key=lambda label: label.p)[:2]
        labels = [label for label in best_of_kind if label in surest]
        # The words shown must bear the labels out.
        rows = tops[pole]
        if labels:
            bearing = [
                row for row in pole.top_rows(LABEL_WORDS) if self.rotation.labeller.has(row, labels)
            ]
            rows = np.array(bearing[:COHERENCE_WORDS] or rows)
        vectors = model.unit(rows)
        central = rows[largest(vectors @ vectors.sum(axis=0), 3)]
        parts = [label.name for label in labels], [model.words[row] for row in central]
        return ": ".join(", ".join(part) for part in parts if part)
