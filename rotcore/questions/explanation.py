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
"""A finding needs a corrected p below this, which is the customary level."""
CAPTURED = 0.2
"""A group is captured if its average precision is this share of the way from chance to 1.

Chance is the group's share of the rows.
"""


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
        """The pole that it is about: 0 for the negative, and 1 for the positive or for a curve."""
        return int(self.shape != "lower")


@dataclass(frozen=True, eq=False, repr=False)
class Explanation(Displayed):
    """How each component goes with a column.

    A column of numbers or dates counts as one group, which is named after the column.
    """

    rotation: Rotation
    target: Target
    effect: Floats
    """The effects, as groups × r.

    For a category, it is Cohen's d against the other rows. For numbers or dates, it is the
    correlation with their ranks.
    """
    p: Floats
    """The chance of so large an effect, as groups × r, corrected for all the tests."""
    curves: Floats
    """Each component's mean at each step of the column, in standard deviations, as steps × r."""
    p_uneven: Floats
    """For each component, the p of its differing between steps, whether or not it has a trend."""
    precision: Floats
    """For each category, the average precision of its best component."""
    together: Score
    """How well all the components together predict the column, on held-out rows."""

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
        """For each group, the component with the largest effect."""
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
        """Return a phrase for the step at which a component stands out most, and by how much."""
        step = int(np.abs(self.curves[:, k] * np.sqrt(self.target.sizes)).argmax())
        return f"{self.target.steps[step]}: {self.curves[step, k]:+.2f} σ"

    @cached_property
    def findings(self) -> list[Finding]:
        """The significant findings, the strongest first. Uneven curves come last."""
        return sorted(
            self._findings(), key=lambda each: (each.shape == "uneven", -abs(each.effect))
        )

    def _findings(self) -> Iterator[Finding]:
        down, up = ("lower", "higher") if self.target.kind == CATEGORIES else ("falls", "rises")
        for group, k in np.argwhere(self.significant).tolist():
            effect = float(self.effect[group, k])
            yield Finding(group, k, effect, float(self.p[group, k]), up if effect > 0 else down)
        for k in np.flatnonzero((self.p_uneven < SIGNIFICANCE) & ~self.significant[0]).tolist():
            yield Finding(0, k, float(self.effect[0, k]), float(self.p_uneven[k]), "uneven")


def explain_column(
    rotation: Rotation, column: str, kind: str | None, progress: Progress
) -> Explanation:
    """Return how each component goes with a column, and how well they predict it together."""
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
