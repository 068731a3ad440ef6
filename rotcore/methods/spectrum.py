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
"""With less variance than this, the rows all point one way, and any basis holds all of it."""
NOISE = 1e-5
"""A singular value below this share of the first is rounding error, not a component."""
FLOAT32_REACH = 1e-2
"""Squaring in float32 blurs singular values that are smaller than this share of the first."""


@dataclass(frozen=True)
class Spectrum:
    """The singular values and right singular vectors of a model's unit rows, W."""

    values: Floats
    """The singular values, largest first, without those that are rounding error."""
    directions: Floats
    """The singular vectors, as d × rank."""
    model: Embedding

    def scatter(self, axes: Floats, centred: bool = False) -> Floats:
        """Return WᵀW · axes without forming WᵀW. If `centred`, W's mean is taken out first."""
        along = self.values[:, None] ** 2 * parallel.product(self.directions.T, axes)
        found = parallel.product(self.directions, along)
        model = self.model
        return found - len(model) * np.outer(model.mean, model.mean @ axes) if centred else found

    def covariance(self, axes: Floats) -> Floats:
        """Return the rows' covariance matrix times the axes."""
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
    """Return the model's spectrum. A large model's is summed in float32 if that is exact enough.

    The singular values are within 10⁻⁵ of the first from those of a float64 SVD. An axis whose
    value is 0.1% apart from its neighbours has a cosine above 0.9999 with the exact one.
    """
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
    """Return the spectrum from WᵀW, which is summed over blocks of rows in this precision."""

    def of_block(block: slice) -> Floats:
        rows = model.unit(block).astype(precision, copy=False)
        return rows.T @ rows

    gram, runs = np.zeros((model.dimensions,) * 2), list(blocks(*model.vectors.shape))
    for block, found in zip(runs, parallel.each(of_block, runs), strict=True):
        gram += found
        progress(block.stop / len(model))
    return Spectrum(*_roots(gram), model)


def _roots(gram: Floats) -> tuple[Floats, Floats]:
    """Return the square roots of the eigenvalues, largest first, and their eigenvectors.

    Those that are only rounding error are left out.
    """
    with parallel.threads_for(len(gram)):
        squares, directions = np.linalg.eigh(gram)
    rank = int(np.sum(squares > NOISE**2 * squares[-1]))
    return np.sqrt(squares[::-1][:rank]), np.ascontiguousarray(directions[:, ::-1][:, :rank])
