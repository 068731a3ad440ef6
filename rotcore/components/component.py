"""One component of a rotation: two poles of clustered words."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rotcore.base.arrays import Floats, Ints
from rotcore.base.displayed import Displayed
from rotcore.base.wording import legible, quoted
from rotcore.components.clusters import greedy_clusters, usual_threshold
from rotcore.components.rotation import Rotation
from rotcore.methods.scores import pole_rows
from rotcore.models.embedding import Embedding
from rotcore.naming.descriptions import Description, PoleDescription, describe_pole
from rotcore.naming.labels import Label
from rotcore.naming.vocabulary import vocabulary_of

TEXT_CHARACTERS = 160


@dataclass(frozen=True, eq=False, repr=False)
class Pole:
    component: "Component"
    sign: int

    def __repr__(self) -> str:
        return f"<Pole: {self}>"

    def __str__(self) -> str:
        """As in the paper's appendix, with semicolons between clusters. Texts are abridged."""
        if self.model.holds_texts:
            return " ".join(
                quoted(" ".join(text[:400].split()), TEXT_CHARACTERS)
                for text in dict.fromkeys(self.words)
            )
        return "; ".join(", ".join(map(legible, cluster)) for cluster in self.clusters)

    @property
    def model(self) -> Embedding:
        return self.component.rotation.model

    @property
    def name(self) -> str:
        return "positive" if self.sign > 0 else "negative"

    @cached_property
    def rows(self) -> Ints:
        return pole_rows(self.component.coordinates, self.sign, self.component.top)

    @property
    def words(self) -> list[str]:
        """Most extreme first."""
        return [self.model.words[row] for row in self.rows]

    @property
    def glosses(self) -> list[str]:
        """The words in English, or "" where that is unknown or needless."""
        return self.glosses_for(self.description)

    def glosses_for(self, description: PoleDescription) -> list[str]:
        if self.model.holds_texts:
            return [""] * len(self.rows)
        vocabulary = vocabulary_of(self.model)
        return [vocabulary.gloss(row, description.name) for row in self.rows.tolist()]

    @property
    def values(self) -> Floats:
        return self.component.coordinates[self.rows]

    @cached_property
    def clusters(self) -> list[list[str]]:
        """Formed, and listed, in order of frequency."""
        model, rows, threshold = self.model, np.sort(self.rows), self.component.threshold
        threshold = usual_threshold(model) if threshold is None else threshold
        found = greedy_clusters(model.unit(rows), threshold)
        return [[model.words[rows[member]] for member in cluster] for cluster in found]

    @property
    def is_noise(self) -> bool:
        return bool(self.component.rotation.noisy_poles[self.component.k, int(self.sign > 0)])

    @cached_property
    def description(self) -> PoleDescription:
        return describe_pole(self.component.rotation, self.component.k, self.sign, self.is_noise)

    @property
    def labels(self) -> list[Label]:
        return self.description.labels

    @property
    def keywords(self) -> list[str]:
        return self.description.keywords

    @property
    def title(self) -> str:
        return self.description.title


@dataclass(frozen=True, eq=False, repr=False)
class Component(Displayed):
    rotation: Rotation
    k: int
    top: int
    threshold: float | None

    def __repr__(self) -> str:
        return f"<Component {self.k}\n  − {self.negative}\n  + {self.positive}>"

    @cached_property
    def coordinates(self) -> Floats:
        return self.rotation.column(self.k)

    @property
    def negative(self) -> Pole:
        return self.poles[0]

    @property
    def positive(self) -> Pole:
        return self.poles[1]

    @cached_property
    def poles(self) -> tuple[Pole, Pole]:
        return Pole(self, -1), Pole(self, 1)

    @property
    def description(self) -> Description:
        return Description(self.negative.description, self.positive.description)

    @property
    def is_noise(self) -> bool:
        return self.description.is_noise

    @property
    def name(self) -> str | None:
        return self.description.leading.name

    @property
    def theme(self) -> str | None:
        return self.description.leading.theme

    @property
    def evidence(self) -> str | None:
        return self.description.leading.evidence

    @property
    def title(self) -> str:
        return self.description.title
