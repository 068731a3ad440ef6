"""Two models, component against component."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from rotcore.arrays import Floats, Ints, blocks, polar
from rotcore.comparison.alignment import align, word_sets
from rotcore.comparison.vocabulary import restrict
from rotcore.embedding import Embedding
from rotcore.progress import Progress, part, silent
from rotcore.rotations import Rotation, check_settings, rotate
from rotcore.rotations.dimensions import AUTO, Choice, Dims, choose
from rotcore.rotations.methods import METHODS
from rotcore.rotations.stability import correlations


@dataclass(frozen=True, eq=False, repr=False)
class Pair:
    """Two rotations of the same words. Each array has one value per component of `a`."""

    a: Rotation
    b: Rotation
    match: Ints
    """The component of `b`, or −1 if none is left."""
    overlap: Ints
    correlation: Floats
    sign: Ints
    """−1 where the match points the other way."""
    residual: float | None
    """‖W₁Q − W₂‖ / ‖W₂‖ for Q = V₁V₂ᵀ. Both residuals need equal dimensions and orthogonal axes."""
    procrustes_residual: float | None
    notes: list[str]

    def __repr__(self) -> str:
        return f"<Pair by {self.a.method} on {len(self.a.model):,} shared words>"

    @cached_property
    def overlap_share(self) -> Floats:
        """Of the longer list of extreme words: a component with one pole has only 50."""
        ours, theirs = (list(map(len, word_sets(each.coordinates))) for each in (self.a, self.b))
        return np.asarray(self.overlap / np.maximum(ours, np.take(theirs, self.match)).clip(1))

    @property
    def shift(self) -> Ints:
        """i − j, and 0 where there is no match."""
        return np.where(self.match < 0, 0, np.arange(len(self.match)) - self.match)


def compare(
    model_a: Embedding,
    model_b: Embedding,
    method: str = "svd",
    dims: Dims = AUTO,
    *,
    loose: bool = False,
    progress: Progress | None = None,
) -> Pair:
    """Rotate both models on their common words, and match their components.

    `loose` matches words across case, Unicode form and tags such as _NOUN.
    """
    progress = progress or silent
    check_settings(method, dims, model_a, model_b)
    common_a, common_b, notes = restrict(model_a, model_b, loose)
    if dims == AUTO:
        dims = choose_for_both(common_a, common_b, method).dims
    a = rotate(common_a, method, dims, progress=part(progress, 0, 0.45))
    b = rotate(common_b, method, dims, progress=part(progress, 0.45, 0.9))
    pair = pair_of(a, b, notes)
    progress(1)
    return pair


def choose_for_both(a: Embedding, b: Embedding, method: str) -> Choice:
    """The fewer of their automatic dimensions."""
    choices = (choose(model, METHODS[method]) for model in (a, b))
    fewer = min(choices, key=lambda choice: choice.dims or math.inf)
    return replace(fewer, dims=fewer.dims and min(fewer.dims, a.dimensions, b.dimensions))


def pair_of(a: Rotation, b: Rotation, notes: list[str]) -> Pair:
    match, overlap = align(word_sets(a.coordinates), word_sets(b.coordinates))
    ours = np.flatnonzero(match >= 0)
    moments = [_moments(a.coordinates[:, i], b.coordinates[:, match[i]]) for i in ours]
    product, covariance, variance_a, variance_b = np.array(moments).T
    correlation, sign = np.zeros(len(a)), np.ones(len(a), np.intp)
    correlation[ours] = correlations(covariance, variance_a, variance_b)
    sign[ours] = np.where(covariance < 0, -1, 1)
    residual = procrustes = None
    if a.orthogonal and a.model.dimensions == b.model.dimensions:
        carry = a.axes[:, ours] * np.where(product < 0, -1, 1) @ b.axes[:, match[ours]].T
        kept = sum(float(a.coordinates[:, i] @ a.coordinates[:, i]) for i in ours) / len(a.model)
        residual, procrustes = _residuals(a.model, b.model, carry, kept)
    return Pair(a, b, match, overlap, correlation, sign, residual, procrustes, notes)


def _moments(x: Floats, y: Floats) -> tuple[float, float, float, float]:
    """The mean product, the covariance and both variances."""
    mean_x, mean_y = x.mean(), y.mean()
    x, y = x - mean_x, y - mean_y
    covariance = float(x @ y) / len(x)
    return covariance + mean_x * mean_y, covariance, float(x @ x) / len(x), float(y @ y) / len(x)


def _residuals(a: Embedding, b: Embedding, carry: Floats, kept: float) -> tuple[float, float]:
    """For `carry`, which keeps that share of W₁'s square, and for the best orthogonal matrix."""
    runs = list(blocks(*a.vectors.shape))
    cross = np.zeros_like(carry)
    for block in runs:
        cross += a.unit(block).T @ b.unit(block)

    def residual(turn: Floats, kept: float) -> float:
        square = kept + 1 - 2 * float(np.sum(turn * cross)) / len(a)
        if square < 1e-3:  # the difference above has lost its digits
            turn = turn.astype(np.float32)
            square = sum(
                float(np.sum((a.unit(run) @ turn - b.unit(run)) ** 2)) for run in runs
            ) / len(a)
        return float(np.sqrt(square))

    return residual(carry, kept), residual(polar(cross), 1)
