"""How many dimensions varimax and ICA should turn: as many as give components that reproduce."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from rotcore.base import parallel
from rotcore.base.arrays import Floats
from rotcore.base.computation import Computation
from rotcore.base.progress import Progress, silent
from rotcore.methods import fastica
from rotcore.methods.ascent import along, distinct_places
from rotcore.methods.spectrum import SPECTRUM, Spectrum, spectrum
from rotcore.models.embedding import Embedding

AUTO: Literal["auto"] = "auto"
Dims = int | Literal["auto"] | None

WIDEST = 1024
"""The search tries no more dimensions than this, since a fit's cost grows with their square."""
FEWEST = 5
"""The search starts at so many dimensions, and settles for them if no component reproduces."""
STEP = 1.4
"""Each size that is tried is about so many times the last: 5, 10, 15, 20, 30, 40, 55 and so on."""
AGREEMENT = 0.8
"""Components from the two halves count as the same one if they correlate above this."""
NEAR_PEAK = 0.9
"""A count within this share of the best is as good, since the counts scatter by chance."""
FEWEST_ROWS_PER_DIMENSION = 10
"""With fewer rows for each dimension, a fit gives single rows axes of their own."""
ROUND_TO = 5
"""The sizes that are tried are multiples of this, since a person is shown the one that is chosen.
"""
LEAST_LAST_STEP = 1.15
"""The largest size is at least so many times the one before, which would otherwise be a repeat."""


@dataclass(frozen=True)
class Choice:
    """A number of dimensions, or None for all of them, and a sentence on why."""

    dims: int | None
    reason: str


@dataclass(frozen=True)
class DimsRule(Computation):
    """A way to choose how many dimensions a method gets. This one takes them all."""

    def obvious(self, model: Embedding) -> Choice | None:
        """Return the choice if it needs no search, and otherwise None."""
        return Choice(None, "Exact axes need no choice of dimensions.")

    def search(self, model: Embedding, found: Spectrum, progress: Progress) -> Choice:
        """Return the choice for a model for which it is not obvious."""
        raise NotImplementedError

    def choose(
        self, model: Embedding, found: Spectrum | None = None, progress: Progress = silent
    ) -> Choice:
        """Return the choice for a model, and search for it only if it is not obvious."""
        return self.obvious(model) or self.search(model, found or spectrum(model), progress)


class Reproducible(DimsRule):
    """The rule that takes as many dimensions as give components that two halves agree on."""

    def obvious(self, model: Embedding) -> Choice | None:
        each, enough = len(model) // model.dimensions, model.kind.rows_for_each_dimension
        if enough and each >= enough and model.dimensions <= WIDEST:
            return Choice(
                None, f"There are {each:,} {model.noun}s for each, and {enough} are enough."
            )
        return None

    def search(self, model: Embedding, found: Spectrum, progress: Progress) -> Choice:
        return _most_reproducible(model, found.directions, progress)


ALL = DimsRule("all dimensions")
REPRODUCIBLE = Reproducible("reproducible dimensions", after=(SPECTRUM,))


def _far_past(peak: int) -> float:
    """Return the size at which the search gives up. No second peak has been seen beyond it."""
    return 2.5 * peak + 50


def _well_below(count: int) -> float:
    """Return the count under which a fall from the peak is more than the count's own scatter."""
    return 0.75 * count - 3


def _most_reproducible(model: Embedding, directions: Floats, progress: Progress) -> Choice:
    """Return the most dimensions at which nearly the largest number of components reproduce."""
    rank = directions.shape[1]
    sizes = _ladder(min(rank, WIDEST, max(len(model) // FEWEST_ROWS_PER_DIMENSION, FEWEST)))
    if len(sizes) == 1:
        dims = None if sizes[0] == rank else sizes[0]
        return Choice(dims, "There are too few rows or dimensions to try other numbers.")
    places = distinct_places(model)
    np.random.default_rng(0).shuffle(places)
    rows = along(model, places, directions[:, : sizes[-1]])
    agreeing: dict[int, int] = {}
    for size in sizes:
        agreeing[size] = _reproduced(rows[:, :size])
        progress(size / sizes[-1])
        peak = max(agreeing, key=agreeing.__getitem__)
        if size > _far_past(peak) or agreeing[size] < _well_below(agreeing[peak]):
            break
    if not agreeing[peak]:
        return Choice(FEWEST, "No component is found in both halves of the rows, at any number.")
    # Of the sizes that do about equally well, the largest keeps most of the model.
    dims = max(each for each, count in agreeing.items() if count >= NEAR_PEAK * agreeing[peak])
    beyond = f", and {agreeing[size]} do at {size}" if size > dims else ""
    return Choice(
        None if dims == rank else dims,
        f"Fitted on two halves of the rows, {agreeing[dims]} components agree at {dims} "
        f"dimensions{beyond}.",
    )


def _ladder(most: int) -> list[int]:
    """Return the numbers of dimensions to try, rising to `most`."""
    sizes = [FEWEST]
    while sizes[-1] < most:
        multiple = sizes[-1] * STEP / ROUND_TO
        if sizes[-1] > 2 * ROUND_TO:
            multiple -= 0.5  # round to the nearest; the first sizes round up, so that they grow
        sizes.append(ROUND_TO * int(np.ceil(multiple)))
    return [*(size for size in sizes if LEAST_LAST_STEP * size < most), most]


@parallel.own_threads()
def _reproduced(rows: Floats) -> int:
    """Return how many components that ICA finds in the first half it also finds in the second."""
    if len(rows) < 2:
        return 0
    turns = [fastica.roughly(half) for half in np.array_split(rows, 2)]
    if not all(turn.size for turn in turns):
        return 0
    mean = rows.mean(axis=0, dtype=np.float64)
    spread = fastica.spread_of(rows) - np.outer(mean, mean)
    first, second = (turn / np.sqrt(np.sum(turn * (spread @ turn), axis=0)) for turn in turns)
    return int(np.sum(np.abs(first.T @ spread @ second).max(axis=1) > AGREEMENT))
