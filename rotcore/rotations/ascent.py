"""The loop that varimax and ICA share: step to the polar factor of the gradient."""

from collections.abc import Callable

import numpy as np

from rotcore.arrays import Floats, polar, spread_evenly
from rotcore.embedding import Embedding
from rotcore.progress import Progress

FIT_WORDS = 20_000
MOST_STEPS = 200
PATIENCE = 3
MOMENTUM = 0.8
ROUGH = 3e-3
"""The tolerance for a fit that is only measured, and never shown."""


def fitting_rows(model: Embedding) -> Floats:
    """Rows of W spread evenly over the vocabulary, few enough to bound the cost of a step."""
    return model.unit(spread_evenly(len(model), max(FIT_WORDS, 20 * model.dimensions)))


def tightened(tolerance: float, dimensions: int) -> float:
    """A step is cheap in few dimensions, so there the search can afford to go all the way."""
    return tolerance * min(dimensions / 300, 1) ** 2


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
    for step in range(1, MOST_STEPS + 1):
        slope = gradient(ahead.astype(np.float32)).astype(np.float64)
        score = float(np.abs(np.sum(ahead * slope, axis=0)).sum())
        if not np.any(slope):
            return turn, "Stopped at once: no turn of these words is better than another."
        previous, turn = turn, polar(slope)
        best = turn if score >= max(scores, default=0) else best
        scores.append(max(score, *scores[-1:], 1e-300))
        gain = (scores[-1] / scores[-1 - PATIENCE] - 1) / PATIENCE if step > PATIENCE else 1
        if gain < tolerance:
            return (
                best,
                f"Levelled off after {step} steps, each gaining under {100 * tolerance:.2g}%.",
            )
        ahead = polar(turn + MOMENTUM * (turn - previous)) if step > PATIENCE else turn
        progress(1 - 0.93**step)
    return (
        best,
        f"Stopped at the limit of {MOST_STEPS} steps, still gaining {100 * gain:.2g}% a step.",
    )
