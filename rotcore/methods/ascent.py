"""The loop that varimax and ICA share: step to the polar factor of the gradient."""

import hashlib
from collections.abc import Callable

import numpy as np

from rotcore.base import mapped, parallel
from rotcore.base.arrays import Floats, Ints, blocks, polar, spread_evenly
from rotcore.base.progress import Progress
from rotcore.methods.polar import CLOSE, quick_polar
from rotcore.models.embedding import Embedding

FIT_WORDS = 20_000
MOST_STEPS = 200
PATIENCE = 3
MOMENTUM = 0.8
ROUGH = 3e-3
"""The tolerance for a fit that is only measured, and never shown."""


def fitting_places(model: Embedding) -> Ints:
    """Spread evenly over the vocabulary, and few enough to bound the cost of a step."""
    return spread_evenly(len(model), max(FIT_WORDS, 20 * model.dimensions))


def distinct_places(model: Embedding) -> Ints:
    """The first of each of those rows, since a repeated one is no further evidence."""
    places, first = fitting_places(model), dict[bytes, int]()
    for run in blocks(len(places), model.dimensions):
        for place, row in zip(places[run].tolist(), model.unit(places[run]), strict=True):
            first.setdefault(hashlib.md5(row.data, usedforsecurity=False).digest(), place)
    return np.array(list(first.values()))


def along(model: Embedding, rows: Ints, axes: Floats, centre: Floats | None = None) -> Floats:
    """These rows of W, less any centre, times the axes."""
    axes = axes.astype(np.float32)

    def of(run: slice) -> Floats:
        unit = model.unit(rows[run])
        return (unit if centre is None else unit - centre.astype(np.float32)) @ axes

    found = parallel.each(of, blocks(len(rows), model.dimensions))
    return mapped.stacked(found, (len(rows), axes.shape[1]))


def tightened(tolerance: float, dimensions: int) -> float:
    """A step is cheap in few dimensions, so there the search can afford to go all the way."""
    return tolerance * min(dimensions / 300, 1) ** 2


@parallel.own_threads()
def ascend(
    gradient: Callable[[Floats], Floats],
    start: Floats,
    tolerance: float,
    progress: Progress,
) -> tuple[Floats, str]:
    """The best orthogonal matrix found, and a sentence on why the search stopped.

    Both objectives are homogeneous polynomials, so ⟨turn, gradient⟩ is proportional to them.
    """
    turn = ahead = best = start
    scores: list[float] = []
    close = 0.1 if tolerance >= tightened(ROUGH, len(start)) else CLOSE
    for step in range(1, MOST_STEPS + 1):
        slope = gradient(ahead.astype(np.float32, copy=False))
        pulls = np.abs(np.einsum("ij,ij->j", ahead, slope, dtype=np.float64))
        if not np.any(slope):
            return polar(turn), "Stopped at once: no turn of these words is better than another."
        previous, turn = turn, quick_polar(slope, 0.7 * float(pulls.min()), close)
        best = turn if pulls.sum() >= max(scores, default=0) else best
        scores.append(max(float(pulls.sum()), *scores[-1:], 1e-300))
        gain = (scores[-1] / scores[-1 - PATIENCE] - 1) / PATIENCE if step > PATIENCE else 1
        if gain < tolerance:
            why = f"Levelled off after {step} steps, each gaining under {100 * tolerance:.2g}%."
            break
        ahead = (
            quick_polar(turn + MOMENTUM * (turn - previous), 1, close) if step > PATIENCE else turn
        )
        progress(1 - 0.93**step)
    else:
        why = f"Stopped at the limit of {MOST_STEPS} steps, still gaining {100 * gain:.2g}% a step."
    best = best.astype(np.float64)  # and one more of Newton's steps makes it orthogonal in that
    return 1.5 * best - 0.5 * parallel.product(best, parallel.gram(best)), why
