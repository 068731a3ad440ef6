"""Symmetric FastICA with the skew contrast, g(y) = y²."""

import numpy as np

from rotcore.arrays import Floats, blocks, polar
from rotcore.embedding import Embedding
from rotcore.errors import RotcoreError
from rotcore.progress import Progress, silent
from rotcore.rotations.ascent import ROUGH, ascend, fitting_rows, tightened
from rotcore.rotations.svd import covariance

TOLERANCE = 4e-4
LEAST_VARIANCE = 1e-8
"""Of unit vectors; below it, whitening would magnify float32's rounding error."""


def whitening(spread: Floats) -> Floats:
    """From a covariance, the columns along which the rows are uncorrelated, with variance 1."""
    variances, directions = np.linalg.eigh(spread)
    varies = variances > LEAST_VARIANCE
    return np.asarray(directions[:, varies] / np.sqrt(variances[varies]))


def whitened(rows: Floats) -> Floats:
    centred = rows - rows.mean(axis=0)
    spread = (centred.T @ centred).astype(np.float64) / len(rows)
    return np.asarray(centred @ whitening(spread).astype(np.float32))


def unmix(white: Floats, tolerance: float, progress: Progress = silent) -> tuple[Floats, str]:
    """The turn that makes whitened float32 rows most skewed, and why the search stopped."""
    sources = np.empty_like(white)

    def gradient(turn: Floats) -> Floats:
        # FastICA's second term, the mean of g′(y) = 2y, is zero for centred data.
        slope = white.T @ np.square(np.matmul(white, turn, out=sources), out=sources)
        # Leaning towards the present axes moves no fixed point, and lets momentum work.
        return np.asarray(slope + 0.5 * turn * np.abs(np.sum(slope * turn, axis=0)))

    # Starting each axis at a word reaches the same coherence in about half the steps.
    seeds = np.linspace(0, len(white) - 1, white.shape[1]).astype(np.intp)
    return ascend(gradient, polar(white[seeds].T), tolerance, progress)


def roughly(rows: Floats, progress: Progress) -> Floats:
    white = whitened(rows)
    return white @ unmix(white, ROUGH, progress)[0].astype(np.float32)


def fit(model: Embedding, gram: Floats, basis: Floats, progress: Progress) -> tuple[Floats, str]:
    to_white = basis @ whitening(basis.T @ covariance(model, gram) @ basis)
    if not to_white.size:
        raise RotcoreError("ICA needs at least two words that point in different directions.")

    def whiten(rows: Floats) -> Floats:
        return np.asarray((rows - model.mean.astype(np.float32)) @ to_white.astype(np.float32))

    tolerance = tightened(TOLERANCE, to_white.shape[1])
    turn, stopped = unmix(whiten(fitting_rows(model)), tolerance, progress)

    skewness = np.zeros(len(turn))
    for block in blocks(*model.vectors.shape):
        found = whiten(model.unit(block)) @ turn.astype(np.float32)
        skewness += np.einsum("ij,ij,ij->j", found, found, found)
    axes = to_white @ turn[:, np.argsort(-np.abs(skewness), kind="stable")]
    return axes / np.linalg.norm(axes, axis=0), stopped
