"""The right singular vectors of W, from WᵀW or WWᵀ, whichever is smaller."""

from dataclasses import dataclass

import numpy as np

from rotcore.base import parallel
from rotcore.base.arrays import BLOCK_VALUES, Floats, blocks
from rotcore.base.computation import Computation
from rotcore.base.progress import Progress, silent
from rotcore.models.embedding import Embedding

SPECTRUM = Computation("spectrum")

LEAST_VARIANCE = 1e-9
"""With less, the rows all point one way, and any basis holds all that there is."""
NOISE = 1e-5
"""A singular value below this share of the first is rounding error, not a component."""
FLOAT32_REACH = 1e-2
"""Squaring in float32 blurs singular values that are smaller than this share of the first."""


@dataclass(frozen=True)
class Spectrum:
    values: Floats
    """Falling, without the noise."""
    directions: Floats
    """d × rank."""
    model: Embedding

    def scatter(self, axes: Floats, centred: bool = False) -> Floats:
        """WᵀW · axes, without the d × d matrix; or the same for W less its mean."""
        along = self.values[:, None] ** 2 * parallel.product(self.directions.T, axes)
        found = parallel.product(self.directions, along)
        model = self.model
        return found - len(model) * np.outer(model.mean, model.mean @ axes) if centred else found

    def covariance(self, axes: Floats) -> Floats:
        """The covariance matrix times the axes."""
        return self.scatter(axes, centred=True) / len(self.model)

    def share_of_variance(self, basis: Floats) -> float:
        """Return the share of the rows' variance that lies within these orthonormal columns."""
        mean = self.model.mean
        if (whole := 1 - float(mean @ mean)) < LEAST_VARIANCE:
            return 1
        along = parallel.product(self.directions.T, basis)
        kept = self.values**2 @ np.vecdot(along, along) / len(self.model) - np.sum(
            (mean @ basis) ** 2
        )
        return float(np.clip(kept / whole, 0, 1))


def spectrum(model: Embedding, progress: Progress = silent) -> Spectrum:
    if len(model) < model.dimensions:
        rows = model.unit(slice(None)).astype(np.float64)
        values, left = _roots(parallel.gram(rows.T))
        return Spectrum(values, parallel.product(rows.T, left / values), model)
    if model.vectors.size > BLOCK_VALUES:
        quick = _decompose(model, np.float32, progress)
        if np.sum(quick.values > FLOAT32_REACH * quick.values[0]) == model.dimensions:
            return quick
    return _decompose(model, np.float64, progress)


def _decompose(model: Embedding, precision: type[np.floating], progress: Progress) -> Spectrum:
    def of_block(block: slice) -> Floats:
        rows = model.unit(block).astype(precision, copy=False)
        return rows.T @ rows

    gram, runs = np.zeros((model.dimensions,) * 2), list(blocks(*model.vectors.shape))
    for block, found in zip(runs, parallel.each(of_block, runs), strict=True):
        gram += found
        progress(block.stop / len(model))
    return Spectrum(*_roots(gram), model)


def _roots(gram: Floats) -> tuple[Floats, Floats]:
    with parallel.threads_for(len(gram)):
        squares, directions = np.linalg.eigh(gram)
    rank = int(np.sum(squares > NOISE**2 * squares[-1]))
    return np.sqrt(squares[::-1][:rank]), np.ascontiguousarray(directions[:, ::-1][:, :rank])
