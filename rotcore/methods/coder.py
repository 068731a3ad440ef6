"""What every method returns: a coder, which turns rows into coordinates on its components."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from rotcore.base.arrays import Floats, Mask, blocks, row_lengths, spread_evenly, unit_rows
from rotcore.base.computation import Bundle
from rotcore.base.progress import Progress
from rotcore.methods.spectrum import Spectrum
from rotcore.models.embedding import Embedding
from rotcore.models.eraser import Eraser

Projector = Callable[[slice], Floats]
"""It takes a run of a model's rows, and returns their coordinates as components × rows."""

CORRELATED_ROWS = 20_000
"""A correlation over so many rows is right to within about 0.01."""


class Coder(ABC):
    """A fitted method. It need not be linear, and may have more components than dimensions.

    A subclass must give `encode`, `directions`, `noisy_poles` and `stored`. The rest follows from
    those, and is overridden only to be faster.
    """

    signed = True
    """Whether its components have a negative pole. If not, no coordinate is below zero."""
    keeps_cosines = False
    """Whether it only turns the space, so that coordinates have the cosines that the rows had."""
    stopped = ""
    """A sentence on why the fit stopped."""

    @abstractmethod
    def encode(self, rows: Floats) -> Floats:
        """Return the coordinates of n rows of unit length, as n × r."""

    @property
    @abstractmethod
    def directions(self) -> Floats:
        """What each component stands for, as r × d: one unit of it adds this vector to a row."""

    @abstractmethod
    def noisy_poles(self, model: Embedding, progress: Progress) -> Mask:
        """Return r × 2 booleans: whether each negative and positive pole is only noise."""

    @abstractmethod
    def stored(self) -> Bundle:
        """Return what its method's `restored` needs to make it again."""

    @property
    def axes(self) -> Floats:
        """A unit column for each component, as d × r."""
        return unit_rows(self.directions).T

    def projector(self, model: Embedding, only: int | None = None) -> Projector:
        """Return the function that gives the model's coordinates, on all components or on one."""
        chosen = slice(None) if only is None else [only]
        return lambda run: np.asarray(self.encode(model.unit(run)).T[chosen], np.float32)

    def eraser(self, chosen: list[int]) -> Eraser:
        """Return the map that takes these components out of any row."""
        return ComponentEraser(self, chosen)

    def correlations(self, other: "Coder", spectrum: Spectrum) -> Floats:
        """Return the absolute correlation of each of its components with each of another's."""
        rows = spectrum.model.unit(spread_evenly(len(spectrum.model), CORRELATED_ROWS))
        ours, theirs = (
            each - each.mean(axis=0) for each in (self.encode(rows), other.encode(rows))
        )
        return np.abs(unit_rows(ours.T) @ unit_rows(theirs.T).T).clip(max=1)


@dataclass(frozen=True, eq=False)
class ComponentEraser(Eraser):
    """It returns x − encode(x)[k] · directions[k] for each chosen k, at the row's own length."""

    coder: Coder
    chosen: list[int]
    column: str = field(default="", kw_only=True)

    @property
    def rank(self) -> int:
        return len(self.chosen)

    def __call__(self, vectors: Floats) -> Floats:
        cleaned, directions = vectors.astype(np.float32), self.coder.directions[self.chosen]
        for block in blocks(*vectors.shape):
            amounts = self.coder.encode(unit_rows(cleaned[block]))[:, self.chosen]
            cleaned[block] -= row_lengths(cleaned[block])[:, None] * amounts @ directions
        return cleaned
