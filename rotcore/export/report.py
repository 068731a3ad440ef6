"""Everything that an export says about one rotation."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from rotcore.arrays import Floats
from rotcore.components import Component
from rotcore.components.annotations import Annotation
from rotcore.components.descriptions import Description
from rotcore.rotations import Rotation
from rotcore.rotations.methods import METHODS
from rotcore.sources.source import About

UNANNOTATED = Annotation("", 0, [])


@dataclass(frozen=True)
class Report:
    about: About
    rotation: Rotation
    descriptions: Sequence[Description]
    top: int
    threshold: float
    annotations: Mapping[int, Annotation] = field(default_factory=dict)
    stability: Floats | None = None
    shown: Sequence[int] | None = None
    """The components to include, in order; None for all."""

    @property
    def title(self) -> str:
        return f"{self.about.title}: {METHODS[self.rotation.method].title} components"

    @property
    def caption(self) -> str:
        model, shown = self.rotation.model, len(self.rotation if self.shown is None else self.shown)
        words = f"{len(model):,} words." if model.left_out == 0 else model.notes[0]
        return (
            f"{shown:,} of {len(self.rotation):,} components. {words} The top {self.top} words of "
            f"each pole, clustered at a cosine of {self.threshold:g}; semicolons separate "
            f"clusters. {self.about.acknowledgement}"
        )

    def entries(self) -> Iterator[tuple[Component, Description, Annotation]]:
        for k in range(len(self.rotation)) if self.shown is None else self.shown:
            component = self.rotation.component(k, self.top, self.threshold)
            yield component, self.descriptions[k], self.annotations.get(k, UNANNOTATED)

    def scores(self, k: int) -> dict[str, float]:
        scores = {
            "interpretability": self.rotation.interpretability,
            "normalized_interpretability": self.rotation.normalized_interpretability,
            "coherence": self.rotation.coherence,
            "stability": self.stability,
        }
        return {name: float(values[k]) for name, values in scores.items() if values is not None}
