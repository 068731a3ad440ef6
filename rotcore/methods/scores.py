"""The extreme words of each axis, and the scores that depend only on them."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from rotcore.base.arrays import Floats, Ints, largest, unit_rows
from rotcore.models.embedding import Embedding

if TYPE_CHECKING:
    from scipy.sparse import csr_array

SET_WORDS = 50
"""Zobnin (2017) stands for a component by so many words from each of its poles."""
COHERENCE_WORDS = 15
"""Coherence is measured on as many of a pole's words as a person is shown by default."""
ZERO = 1e-6
"""A float32 coordinate of a unit vector that is nearer zero than this has no reliable sign."""
LEAST_SCALE = 1e-12
"""If two deviations have a smaller product, one column is constant but for rounding."""


def pole_rows(column: Floats, sign: int, top: int) -> Ints:
    """Return the rows of up to `top` words on one side of zero, the most extreme first."""
    signed = column if sign > 0 else -column
    rows = largest(signed, top)
    return rows[signed[rows] > ZERO]


def extreme_rows(column: Floats) -> Ints:
    """Return Zobnin's word set for a component: its top and its bottom `SET_WORDS` together."""
    return np.concatenate([pole_rows(column, sign, SET_WORDS) for sign in (1, -1)])


def incidence(sets: list[Ints], rows: int) -> "csr_array[np.int32]":
    """Return a sets × rows matrix, with a 1 where a set has a row.

    One such matrix times another's transpose counts the rows that each two sets share.
    """
    from scipy.sparse import csr_array

    members, starts = np.concatenate(sets), np.cumsum([0, *map(len, sets)])
    return csr_array((np.ones(len(members), np.int32), members, starts), (len(sets), rows))


def normalized_interpretability(model: Embedding, coordinates: Floats) -> Floats:
    """Return each component's ‖Σ yᵢWᵢ‖² / (Σ|yᵢ|)², summed over its extreme words."""

    def score(column: Floats) -> float:
        rows = extreme_rows(column)
        y = column[rows].astype(np.float64)
        return float(np.sum((y @ model.unit(rows)) ** 2) / np.abs(y).sum() ** 2) if len(y) else 0

    return np.array([min(score(column), 1) for column in coordinates.T], np.float64)


def mean_cosine(vectors: Floats) -> float:
    """Return the mean cosine between distinct pairs of unit rows, or 0 if there is no pair."""
    count = len(vectors)
    if count < 2:
        return 0
    return float(np.sum(vectors.sum(axis=0, dtype=np.float64) ** 2) - count) / (count * (count - 1))


def centred(model: Embedding, rows: Ints | list[int]) -> Floats:
    """Return these rows less the model's mean, which makes all words look alike, at unit length."""
    return unit_rows(model.unit(rows) - model.mean.astype(np.float32))


def coherence(model: Embedding, coordinates: Floats, without_mean: bool = False) -> Floats:
    """Return each component's mean cosine among a pole's top words, for the better pole."""
    vectors = partial(centred, model) if without_mean else model.unit

    def score(column: Floats) -> float:
        poles = [pole_rows(column, sign, COHERENCE_WORDS) for sign in (1, -1)]
        return max((mean_cosine(vectors(rows)) for rows in poles if len(rows) > 1), default=0)

    return np.array([score(column) for column in coordinates.T], np.float64)


def correlations(cross: Floats, variances_a: Floats, variances_b: Floats) -> Floats:
    """Return absolute correlations from covariances, with 0 for a column that does not vary."""
    scale = np.sqrt(np.maximum(variances_a, 0) * np.maximum(variances_b, 0))
    return np.asarray(np.minimum(np.abs(cross) / np.where(scale > LEAST_SCALE, scale, np.inf), 1))
