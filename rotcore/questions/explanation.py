"""Which components carry a column."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rotcore.base.arrays import Floats, Ints, Mask
from rotcore.base.displayed import Displayed
from rotcore.base.progress import Progress, part
from rotcore.components.rotation import Rotation
from rotcore.questions import effects, held_out
from rotcore.questions.held_out import Score
from rotcore.questions.targets import CATEGORIES, Target, target_of

SIGNIFICANCE = 0.05
CAPTURED = 0.2
"""Of the way from a group's share of the rows to an average precision of 1."""


@dataclass(frozen=True)
class Finding:
    group: int
    k: int
    effect: float
    p: float
    shape: str
    """"higher" or "lower" for a group; "rises", "falls" or "uneven" for a number or a date."""

    @property
    def side(self) -> int:
        """The pole that it is about: 0 for the negative. A curve is of the positive side."""
        return int(self.shape != "lower")


@dataclass(frozen=True, eq=False, repr=False)
class Explanation(Displayed):
    """A number or a date is one group, named after its column."""

    rotation: Rotation
    target: Target
    effect: Floats
    """groups × r. For a category, Cohen's d against the other rows; else r with its ranks."""
    p: Floats
    """groups × r, corrected for all the tests."""
    curves: Floats
    """steps × r: each component's mean at each step of the column, in standard deviations."""
    p_uneven: Floats
    """r: that a component differs between the steps, whether or not it has a trend."""
    precision: Floats
    """For each category, the average precision of its best component."""
    together: Score

    def __repr__(self) -> str:
        return f"<Explanation of {self.target.name!r}: {self.together}>"

    @property
    def groups(self) -> list[str]:
        return self.target.steps if self.target.kind == CATEGORIES else [self.target.name]

    @cached_property
    def significant(self) -> Mask:
        return self.p < SIGNIFICANCE

    @property
    def notes(self) -> list[str]:
        return self.target.notes

    @cached_property
    def best(self) -> Ints:
        """Each group's component."""
        return np.asarray(np.abs(self.effect).argmax(axis=1))

    @cached_property
    def uncaptured(self) -> list[str]:
        """The groups that no single component picks out."""
        is_found = self.significant[np.arange(len(self.groups)), self.best]
        if self.target.kind == CATEGORIES:
            shares = self.target.sizes / len(self.target.rows)
            is_found &= (self.precision - shares) >= CAPTURED * (1 - shares)
        return [group for group, found in zip(self.groups, is_found, strict=True) if not found]

    def peak(self, k: int) -> str:
        """The step at which a component is furthest from its mean, and how far."""
        step = int(np.abs(self.curves[:, k] * np.sqrt(self.target.sizes)).argmax())
        return f"{self.target.steps[step]}: {self.curves[step, k]:+.2f} σ"

    @cached_property
    def findings(self) -> list[Finding]:
        """The significant ones, strongest first."""
        return sorted(
            self._findings(), key=lambda each: (each.shape == "uneven", -abs(each.effect))
        )

    def _findings(self) -> Iterator[Finding]:
        shapes = ("lower", "higher") if self.target.kind == CATEGORIES else ("falls", "rises")
        for group, k in np.argwhere(self.significant).tolist():
            effect = float(self.effect[group, k])
            yield Finding(group, k, effect, float(self.p[group, k]), shapes[effect > 0])
        for k in np.flatnonzero((self.p_uneven < SIGNIFICANCE) & ~self.significant[0]).tolist():
            yield Finding(0, k, float(self.effect[0, k]), float(self.p_uneven[k]), "uneven")


def explain_column(
    rotation: Rotation, column: str, kind: str | None, progress: Progress
) -> Explanation:
    target = target_of(rotation.model, column, kind)
    tests = effects.test(rotation.coordinates, target, part(progress, 0, 0.6))
    precision: Floats = np.zeros(0)
    if target.kind == CATEGORIES:
        precision = effects.best_precision(rotation.coordinates, target, tests.effect)
    together = held_out.score(
        rotation.model, lambda rows: rotation.coordinates[rows], target, part(progress, 0.6, 1)
    )
    return Explanation(
        rotation, target, tests.effect, tests.p, tests.curves, tests.p_uneven, precision, together
    )
