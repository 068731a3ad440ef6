"""How little each component depends on the choice of words."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from rotcore.arrays import Floats, Ints, Mask, largest
from rotcore.embedding import Embedding
from rotcore.errors import RotcoreError
from rotcore.progress import Progress, part, silent
from rotcore.rotations.fitting import fit_axes, project
from rotcore.rotations.methods import Method
from rotcore.rotations.scores import COHERENCE_WORDS, SET_WORDS, coherence, pole_rows
from rotcore.rotations.svd import covariance, spectrum

HALVES = 5


@dataclass(frozen=True)
class Refits:
    stability: Floats
    """Each axis's mean correlation with its match."""
    is_stable: Mask
    """Whether it is likely to survive a retraining."""


def correlations(cross: Floats, variances_a: Floats, variances_b: Floats) -> Floats:
    """Absolute correlations from covariances; 0 for a column that does not vary."""
    scale = np.sqrt(np.maximum(variances_a, 0) * np.maximum(variances_b, 0))
    return np.asarray(np.minimum(np.abs(cross) / np.where(scale > 1e-12, scale, np.inf), 1))


def refits(
    model: Embedding,
    axes: Floats,
    coordinates: Floats,
    method: Method,
    dims: int | None,
    progress: Progress,
) -> Refits:
    """Fit again on random halves of the words, and see what is left of each component."""
    from scipy.optimize import linear_sum_assignment

    # The covariance gives any two axes' correlation over all words, without projecting them.
    spread = covariance(model, spectrum(model).gram)
    along = axes.T @ spread
    total = np.zeros(axes.shape[1])
    tops = [[pole_rows(y, sign, COHERENCE_WORDS) for sign in (-1, 1)] for y in coordinates.T]
    kept = np.zeros((len(tops), 2))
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
        if method.from_svd:
            kept += _kept(model, refit, tops)
        step(1)
    forecast = kept.max(axis=1) / HALVES + coherence(model, coordinates, without_mean=True)
    is_early = np.arange(len(tops)) < method.most_stable
    return Refits(total / HALVES, (forecast >= method.stable_from) & is_early)


def _kept(model: Embedding, refit: Floats, tops: list[list[Ints]]) -> Floats:
    """For each pole, the largest share of its top words that is in the top 50 of one new pole."""
    poles_of: dict[int, list[int]] = {}
    for k, column in enumerate(project(model, refit, None, silent)[0]):
        for side, sign in enumerate((-1, 1)):
            for row in largest(sign * column, SET_WORDS).tolist():
                poles_of.setdefault(row, []).append(2 * k + side)

    def share(rows: Ints) -> float:
        found = Counter(pole for row in rows.tolist() for pole in poles_of.get(row, ()))
        return max(found.values(), default=0) / COHERENCE_WORDS

    return np.array([list(map(share, poles)) for poles in tops])
