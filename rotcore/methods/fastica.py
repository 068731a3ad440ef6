"""Symmetric FastICA with the skew contrast, g(y) = y²."""

import numpy as np

from rotcore.base import mapped, parallel
from rotcore.base.arrays import Floats, blocks, polar
from rotcore.base.progress import Progress, silent
from rotcore.methods.ascent import ROUGH, ascend

LEAST_VARIANCE = 1e-8
"""If unit rows vary less along a direction, whitening it would magnify float32's rounding."""
LEAN = 0.5
"""Each column of the gradient gets this share of its own pull added, along the present axis."""


def whitening(spread: Floats) -> Floats:
    """Return the columns along which rows with this covariance are uncorrelated, of variance 1."""
    variances, directions = np.linalg.eigh(spread)
    varies = variances > LEAST_VARIANCE
    return np.asarray(directions[:, varies] / np.sqrt(variances[varies]))


def spread_of(centred: Floats) -> Floats:
    """Return the covariance matrix of rows that are already centred."""
    return parallel.gram(centred, np.float64) / len(centred)


def unmix(white: Floats, tolerance: float, progress: Progress = silent) -> tuple[Floats, str]:
    """Return the turn that makes whitened float32 rows most skewed, and why the search stopped."""
    runs = parallel.parts(len(white), 2 * white.shape[1] ** 2)

    def gradient(turn: Floats) -> Floats:
        def of(run: slice) -> Floats:
            sources = white[run] @ turn
            return white[run].T @ np.square(sources, out=sources)

        # FastICA's second term, the mean of g′(y) = 2y, is zero for centred data.
        slope = parallel.total(of, runs)
        # Leaning towards the present axes moves no fixed point, and lets momentum work.
        return np.asarray(slope + turn * (LEAN * np.abs(np.einsum("ij,ij->j", slope, turn))))

    # Starting each axis at a word reaches the same coherence in about half the steps.
    seeds = np.linspace(0, len(white) - 1, white.shape[1]).astype(np.intp)
    return ascend(gradient, polar(white[seeds].T), tolerance, progress)


def roughly(rows: Floats, progress: Progress = silent) -> Floats:
    """Return the axes of a quick fit to a plain matrix of rows, which need not be centred."""
    mean, runs = rows.mean(axis=0), list(blocks(*rows.shape))
    spread = parallel.total(lambda run: (centred := rows[run] - mean).T @ centred, runs, np.float64)
    if not (to_white := whitening(spread / len(rows))).size:
        return to_white
    whiten = to_white.astype(np.float32)
    found = parallel.each(lambda run: (rows[run] - mean) @ whiten, runs)
    white = mapped.stacked(found, (len(rows), whiten.shape[1]))
    return parallel.product(to_white, unmix(white, ROUGH, progress)[0])
