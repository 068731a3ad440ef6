"""Symmetric FastICA with the skew contrast, g(y) = y²."""

import numpy as np

from rotcore.arrays import Floats, blocks, polar
from rotcore.embedding import Embedding
from rotcore.errors import RotcoreError
from rotcore.progress import Progress
from rotcore.rotations.ascent import ascend, fitting_rows
from rotcore.rotations.svd import covariance, mean_vector

TOLERANCE = 4e-4
LEAST_VARIANCE = 1e-8
"""Of unit vectors; below it, whitening would magnify float32's rounding error."""


def fit(model: Embedding, gram: Floats, basis: Floats, progress: Progress) -> tuple[Floats, str]:
    mean = mean_vector(model)
    variances, directions = np.linalg.eigh(basis.T @ covariance(model, gram, mean) @ basis)
    varies = variances > LEAST_VARIANCE
    if not varies.any():
        raise RotcoreError("ICA needs at least two words that point in different directions.")
    whitening = basis @ directions[:, varies] / np.sqrt(variances[varies])

    def whiten(rows: Floats) -> Floats:
        return np.asarray((rows - mean.astype(np.float32)) @ whitening.astype(np.float32))

    white = whiten(fitting_rows(model))
    sources = np.empty_like(white)

    def gradient(turn: Floats) -> Floats:
        # FastICA's second term, the mean of g′(y) = 2y, is zero for centred data.
        slope = white.T @ np.square(np.matmul(white, turn, out=sources), out=sources)
        # Leaning towards the present axes moves no fixed point, and lets momentum work.
        return np.asarray(slope + 0.5 * turn * np.abs(np.sum(slope * turn, axis=0)))

    # Starting each axis at a word reaches the same coherence in about half the steps.
    seeds = np.linspace(0, len(white) - 1, white.shape[1]).astype(np.intp)
    turn, stopped = ascend(gradient, polar(white[seeds].T), TOLERANCE, progress)

    skewness = np.zeros(len(turn))
    for block in blocks(*model.vectors.shape):
        found = whiten(model.unit(block)) @ turn.astype(np.float32)
        skewness += np.einsum("ij,ij,ij->j", found, found, found)
    axes = whitening @ turn[:, np.argsort(-np.abs(skewness), kind="stable")]
    return axes / np.linalg.norm(axes, axis=0), stopped
