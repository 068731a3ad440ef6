"""Everything that an export says about one rotation."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from rotcore.components import Component
from rotcore.components.annotations import Annotation, own_names
from rotcore.naming.descriptions import Description
from rotcore.naming.overview import Overview
from rotcore.rotations import Rotation
from rotcore.rotations.methods import METHODS
from rotcore.rotations.stability import Refits
from rotcore.sources.source import About

UNANNOTATED = Annotation("", 0, [])


@dataclass(frozen=True)
class Report:
    about: About
    rotation: Rotation
    survey: Callable[[], Overview]
    """Called only by the exports that name components."""
    top: int
    threshold: float
    annotations: Mapping[int, Annotation] = field(default_factory=dict)
    refits: Refits | None = None
    shown: Sequence[int] | None = None
    """The components to include, in order; None for all."""
    is_picked: bool = False
    """Whether a person chose them one by one."""
    with_glosses: bool = True

    @cached_property
    def overview(self) -> Overview:
        return self.survey()

    @property
    def title(self) -> str:
        return f"{self.about.title}: {METHODS[self.rotation.method].title} components"

    @property
    def caption(self) -> str:
        model, shown = self.rotation.model, len(self.rotation if self.shown is None else self.shown)
        rows = f"{len(model):,} {model.noun}s." if model.left_out == 0 else model.notes[0]
        how = f"clustered at a cosine of {self.threshold:g}; semicolons separate clusters"
        return (
            f"{shown:,} of {len(self.rotation):,} components. {rows} The top {self.top} "
            f"{model.noun}s of each pole, {'abridged' if model.holds_texts else how}. "
            f"{self.about.acknowledgement}"
        )

    @cached_property
    def titles(self) -> list[list[str]]:
        """Of each component's negative and positive pole. A person's name replaces the leading."""
        own = own_names(self.annotations)
        return [
            [each.towards(sign, own.get(k, "")) for sign in (-1, 1)]
            for k, each in enumerate(self.overview.descriptions)
        ]

    def entries(self) -> Iterator[tuple[Component, Description, Annotation]]:
        for k in range(len(self.rotation)) if self.shown is None else self.shown:
            component = self.rotation.component(k, self.top, self.threshold)
            yield component, self.overview.descriptions[k], self.annotations.get(k, UNANNOTATED)

    def scores(self, k: int) -> dict[str, float]:
        scores = {
            "interpretability": self.rotation.interpretability,
            "normalized_interpretability": self.rotation.normalized_interpretability,
            "coherence": self.rotation.coherence,
            "stability": self.refits.stability if self.refits else None,
        }
        return {name: float(values[k]) for name, values in scores.items() if values is not None}
