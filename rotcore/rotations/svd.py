"""The right singular vectors of W, from the d × d matrix WᵀW."""

from dataclasses import dataclass

import numpy as np

from rotcore.arrays import BLOCK_VALUES, Floats, blocks
from rotcore.embedding import Embedding
from rotcore.progress import Progress, silent

NOISE = 1e-5
"""A singular value below this share of the first is rounding error, not a component."""
FLOAT32_REACH = 1e-2
"""Squaring in float32 blurs singular values that are smaller than this share of the first."""


@dataclass(frozen=True)
class Spectrum:
    gram: Floats
    """WᵀW, d × d."""
    values: Floats
    """Falling, without the noise."""
    directions: Floats
    """d × rank."""


def spectrum(model: Embedding, progress: Progress = silent) -> Spectrum:
    if model.vectors.size > BLOCK_VALUES:
        quick = _decompose(model, np.float32, progress)
        if np.sum(quick.values > FLOAT32_REACH * quick.values[0]) == model.dimensions:
            return quick
    return _decompose(model, np.float64, progress)


def _decompose(model: Embedding, precision: type[np.floating], progress: Progress) -> Spectrum:
    gram = np.zeros((model.dimensions, model.dimensions))
    for block in blocks(*model.vectors.shape):
        rows = model.unit(block).astype(precision, copy=False)
        gram += rows.T @ rows
        progress(block.stop / len(model))
    squares, directions = np.linalg.eigh(gram)
    rank = int(np.sum(squares > NOISE**2 * squares[-1]))
    return Spectrum(gram, np.sqrt(squares[::-1][:rank]), directions[:, ::-1][:, :rank])


def covariance(model: Embedding, gram: Floats) -> Floats:
    return gram / len(model) - np.outer(model.mean, model.mean)
