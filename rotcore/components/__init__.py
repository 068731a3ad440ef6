"""One component of a rotation: two poles of clustered words."""

from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

import numpy as np

from rotcore.arrays import Floats, Ints, largest
from rotcore.components.clusters import greedy_clusters
from rotcore.components.labels import LABEL_WORDS, Label, labeller
from rotcore.embedding import Embedding
from rotcore.rotations import Rotation
from rotcore.rotations.scores import COHERENCE_WORDS, mean_cosine, pole_rows
from rotcore.wording import legible, shortened, visible

TITLE_WORD_CHARACTERS = 40


@dataclass(frozen=True, eq=False, repr=False)
class Pole:
    model: Embedding
    coordinates: Floats
    sign: int
    top: int
    threshold: float

    def __repr__(self) -> str:
        return f"<Pole: {self}>"

    def __str__(self) -> str:
        """As in the paper's appendix, with semicolons between clusters."""
        return "; ".join(", ".join(map(legible, cluster)) for cluster in self.clusters)

    @property
    def name(self) -> str:
        return "positive" if self.sign > 0 else "negative"

    def top_rows(self, count: int) -> Ints:
        return pole_rows(self.coordinates, self.sign, count)

    @cached_property
    def rows(self) -> Ints:
        return self.top_rows(self.top)

    @property
    def words(self) -> list[str]:
        """Most extreme first."""
        return [self.model.words[row] for row in self.rows]

    @property
    def values(self) -> Floats:
        return self.coordinates[self.rows]

    @cached_property
    def clusters(self) -> list[list[str]]:
        """Formed, and listed, in order of frequency."""
        model, rows = self.model, np.sort(self.rows)
        found = greedy_clusters(model.unit(rows), self.threshold)
        return [[model.words[rows[member]] for member in cluster] for cluster in found]

    @cached_property
    def labels(self) -> list[Label]:
        return labeller(self.model).labels(self.top_rows(LABEL_WORDS).tolist())

    @cached_property
    def title(self) -> str:
        """Its surest labels, and its most central words."""
        best_of_kind = [next(labels) for _, labels in groupby(self.labels, lambda each: each.kind)]
        surest = sorted(best_of_kind, key=lambda label: label.p)[:2]
        labels = [label for label in best_of_kind if label in surest]
        # The words shown must bear the labels out.
        rows = self.top_rows(COHERENCE_WORDS)
        if labels:
            has = labeller(self.model).has
            bearing = [row for row in self.top_rows(LABEL_WORDS) if has(row, labels)]
            rows = np.array(bearing[:COHERENCE_WORDS] or rows)
        vectors = self.model.unit(rows)
        central = [self.model.words[row] for row in rows[largest(vectors @ vectors.sum(axis=0), 3)]]
        words = [visible(shortened(word, TITLE_WORD_CHARACTERS)) for word in central]
        parts = [label.name for label in labels], words
        return ": ".join(", ".join(part) for part in parts if part)


@dataclass(frozen=True, eq=False, repr=False)
class Component:
    rotation: Rotation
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
        negative, positive = (
            Pole(self.rotation.model, self.coordinates, sign, self.top, self.threshold)
            for sign in (-1, 1)
        )
        return negative, positive

    @cached_property
    def title(self) -> str:
        """That of the more coherent pole."""

        def coherence(pole: Pole) -> tuple[int, float]:
            rows = pole.top_rows(COHERENCE_WORDS)
            return min(len(rows), 2), mean_cosine(pole.model.unit(rows))

        return max(reversed(self.poles), key=coherence).title
