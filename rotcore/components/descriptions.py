"""Every component's labels and title at once, in a form that can be stored."""

from dataclasses import dataclass
from typing import Any

from rotcore.components.labels import Label
from rotcore.progress import Progress, silent
from rotcore.rotations import Rotation


@dataclass(frozen=True)
class Description:
    title: str
    negative: list[Label]
    positive: list[Label]
    pole_titles: list[str]
    """The negative's, then the positive's."""

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "Description":
        negative, positive = (
            [Label(**label) for label in stored[pole]] for pole in ("negative", "positive")
        )
        return cls(stored["title"], negative, positive, stored["pole_titles"])

    def of(self, sign: int) -> list[Label]:
        return self.positive if sign > 0 else self.negative

    @property
    def names(self) -> set[str]:
        return {label.name for label in self.negative + self.positive}


def describe(rotation: Rotation, progress: Progress = silent) -> list[Description]:
    descriptions = []
    for component in map(rotation.component, range(len(rotation))):
        negative, positive = component.poles
        titles = [negative.title, positive.title]
        descriptions.append(Description(component.title, negative.labels, positive.labels, titles))
        progress(len(descriptions) / len(rotation))
    return descriptions
