"""Everything that an export says about one rotation."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from rotcore.components.annotations import Annotation, own_names
from rotcore.components.component import Component, Pole
from rotcore.components.rotation import Rotation
from rotcore.formats.original import Original
from rotcore.methods.table import METHODS
from rotcore.naming.descriptions import Description, PoleDescription
from rotcore.naming.overview import Overview
from rotcore.sources.source import About

UNANNOTATED = Annotation("", 0, [])


@dataclass(frozen=True)
class Report:
    """A rotation with a person's settings and annotations, from which every export is made."""

    about: About
    rotation: Rotation
    top: int
    threshold: float
    annotations: Mapping[int, Annotation] = field(default_factory=dict)
    with_stability: bool = False
    shown: Sequence[int] | None = None
    """The components to include, in order. None means all of them."""
    is_picked: bool = False
    """Whether a person picked the shown components one by one."""
    with_glosses: bool = True
    original: Original | None = None
    """The source of the rows' own cells, for a model that does not carry it itself."""

    @property
    def overview(self) -> Overview:
        return self.rotation.overview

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
            f"{model.noun}s of each pole, {how if model.kind.is_clustered else 'abridged'}. "
            f"{self.about.acknowledgement}"
        )

    @cached_property
    def names(self) -> dict[int, str]:
        """The person's own names, by component."""
        return own_names(self.annotations)

    @property
    def has_glosses(self) -> bool:
        return self.with_glosses and self.overview.has_glosses

    def glosses(self, pole: Pole) -> dict[str, str]:
        """Return the English for those of a pole's words that the screen shows with English."""
        if not self.has_glosses:
            return {}
        return {word: gloss for word, gloss in zip(pole.words, pole.glosses, strict=True) if gloss}

    def glossed(self, pole: Pole) -> dict[str, str]:
        """Return each of a pole's words as a list shows it, with any English in brackets."""
        glosses = self.glosses(pole)
        return {
            word: pole.model.kind.item(word) + (f" ({glosses[word]})" if word in glosses else "")
            for word in pole.words
        }

    def in_english(self, pole: PoleDescription) -> str:
        """Return a pole's keywords in English, or "" if that would add nothing."""
        in_english = pole.sample_in_english if self.with_glosses and not pole.is_noise else ""
        return "" if in_english == pole.sample else in_english

    @cached_property
    def titles(self) -> list[list[str]]:
        """The titles of each component's negative and positive pole.

        A person's name for a component replaces the title of its leading pole.
        """
        return [
            [each.towards(sign, self.names.get(k, "")) for sign in (-1, 1)]
            for k, each in enumerate(self.overview.descriptions)
        ]

    def entries(self) -> Iterator[tuple[Component, Description, Annotation]]:
        """Yield each shown component with its description and the person's annotation."""
        for k in range(len(self.rotation)) if self.shown is None else self.shown:
            component = self.rotation.component(k, self.top, self.threshold)
            yield component, self.overview.descriptions[k], self.annotations.get(k, UNANNOTATED)

    def scores(self, k: int) -> dict[str, float]:
        """Return a component's scores by name. Stability is among them only if it was asked for."""
        scores = {
            "interpretability": self.rotation.interpretability,
            "normalized_interpretability": self.rotation.normalized_interpretability,
            "coherence": self.rotation.coherence,
            "stability": self.rotation.stability if self.with_stability else None,
        }
        return {name: float(values[k]) for name, values in scores.items() if values is not None}
