"""The extreme words of each axis, and the scores that depend only on them."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from rotcore.base.arrays import Floats, Ints, largest, unit_rows
from rotcore.models.embedding import Embedding

if TYPE_CHECKING:
    from scipy.sparse import csr_array

SET_WORDS = 50
COHERENCE_WORDS = 15
ZERO = 1e-6
"""A float32 coordinate of a unit vector that is nearer zero than this has no reliable sign."""


def pole_rows(column: Floats, sign: int, top: int) -> Ints:
    """The rows of up to `top` words on one side of zero, most extreme first."""
    signed = column if sign > 0 else -column
    rows = largest(signed, top)
    return rows[signed[rows] > ZERO]


def extreme_rows(column: Floats) -> Ints:
    """The paper's word set for a component: its top 50 and bottom 50 together."""
    return np.concatenate([pole_rows(column, sign, SET_WORDS) for sign in (1, -1)])


def incidence(sets: list[Ints], rows: int) -> "csr_array[np.int32]":
    """Sets × rows. One times another's transpose counts what each two sets share."""
    from scipy.sparse import csr_array

    members, starts = np.concatenate(sets), np.cumsum([0, *map(len, sets)])
    return csr_array((np.ones(len(members), np.int32), members, starts), (len(sets), rows))


def normalized_interpretability(model: Embedding, coordinates: Floats) -> Floats:
    """‖Σ yᵢWᵢ‖² / (Σ|yᵢ|)² over the extreme words."""

    def score(column: Floats) -> float:
        rows = extreme_rows(column)
        y = column[rows].astype(np.float64)
        return float(np.sum((y @ model.unit(rows)) ** 2) / np.abs(y).sum() ** 2) if len(y) else 0

    return np.array([min(score(column), 1) for column in coordinates.T], np.float64)


def mean_cosine(vectors: Floats) -> float:
    """Between distinct pairs of unit rows; 0 when there is no pair."""
    count = len(vectors)
    if count < 2:
        return 0
    return float(np.sum(vectors.sum(axis=0, dtype=np.float64) ** 2) - count) / (count * (count - 1))


def centred(model: Embedding, rows: Ints | list[int]) -> Floats:
    """Unit rows without the mean, which makes all words look alike."""
    return unit_rows(model.unit(rows) - model.mean.astype(np.float32))


def coherence(model: Embedding, coordinates: Floats, without_mean: bool = False) -> Floats:
    """The mean cosine among a pole's words, for the better of the two poles."""
    vectors = partial(centred, model) if without_mean else model.unit

    def score(column: Floats) -> float:
        poles = [pole_rows(column, sign, COHERENCE_WORDS) for sign in (1, -1)]
        return max((mean_cosine(vectors(rows)) for rows in poles if len(rows) > 1), default=0)

    return np.array([score(column) for column in coordinates.T], np.float64)


def correlations(cross: Floats, variances_a: Floats, variances_b: Floats) -> Floats:
    """Absolute correlations from covariances; 0 for a column that does not vary."""
    scale = np.sqrt(np.maximum(variances_a, 0) * np.maximum(variances_b, 0))
    return np.asarray(np.minimum(np.abs(cross) / np.where(scale > 1e-12, scale, np.inf), 1))
