"""How little each component depends on the choice of words."""

import numpy as np

from rotcore.arrays import Floats
from rotcore.embedding import Embedding
from rotcore.errors import RotcoreError
from rotcore.progress import Progress, part
from rotcore.rotations.fitting import fit_axes
from rotcore.rotations.methods import Method
from rotcore.rotations.svd import covariance, mean_vector, spectrum

HALVES = 5
STABLE = 0.97
"""From 0.95, a quarter of the SVD components called stable were lost in a real retraining."""


def correlations(cross: Floats, variances_a: Floats, variances_b: Floats) -> Floats:
    """Absolute correlations from covariances; 0 for a column that does not vary."""
    scale = np.sqrt(np.maximum(variances_a, 0) * np.maximum(variances_b, 0))
    return np.asarray(np.minimum(np.abs(cross) / np.where(scale > 1e-12, scale, np.inf), 1))


def stability(
    model: Embedding, axes: Floats, method: Method, dims: int | None, progress: Progress
) -> Floats:
    """Each axis's mean correlation with its match in refits on random halves of the words."""
    from scipy.optimize import linear_sum_assignment

    # The covariance gives any two axes' correlation over all words, without projecting them.
    spread = covariance(model, spectrum(model).gram, mean_vector(model))
    along = axes.T @ spread
    total = np.zeros(axes.shape[1])
    random = np.random.default_rng(0)
    for index in range(HALVES):
        half = model.select(np.sort(random.permutation(len(model))[: (len(model) + 1) // 2]))
        step = part(progress, index / HALVES, (index + 1) / HALVES)
        if not method.orthogonal and len(half) < 2:
            raise RotcoreError("There are too few words to refit ICA on half of them.")
        refit, _ = fit_axes(half, spectrum(half), method, dims, step)
        likeness = correlations(
            along @ refit,
            np.sum(along.T * axes, axis=0)[:, None],
            np.sum(refit * (spread @ refit), axis=0),
        )
        ours, theirs = linear_sum_assignment(likeness, maximize=True)
        total[ours] += likeness[ours, theirs]
        step(1)
    return total / HALVES
