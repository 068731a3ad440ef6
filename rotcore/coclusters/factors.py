"""p(b|a) = Σ p(c|a) p(d|c) p(b|d): a start from the SVD, and EM over the non-zero cells."""

from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array, diags_array
from scipy.sparse.linalg import LinearOperator, eigsh

from rotcore.base.arrays import Floats, blocks
from rotcore.methods.varimax import varimax

SMALL_SIDE = 400
FLOOR = 0.1
"""The share of an even spread in the start. EM can never raise a zero."""


class Factors(NamedTuple):
    membership: Floats
    transition: Floats
    emission: Floats


class Decomposition(NamedTuple):
    left: Floats
    values: Floats
    right: Floats


def distributions(weights: Floats) -> Floats:
    """Rows scaled to sum to 1; an empty row becomes even."""
    totals = weights.sum(axis=1, keepdims=True)
    even = np.full(weights.shape, 1 / weights.shape[1])
    return np.asarray(np.divide(weights, totals, out=even, where=totals > 0))


def _damped_roots(totals: Floats) -> Floats:
    # Adding the mean keeps rare rows from taking the leading directions for themselves.
    return np.asarray(np.sqrt(totals + totals.mean()))


def truncated_svd(matrix: Any, rank: int) -> Decomposition:
    """Of the matrix scaled by its row and column sums, with falling singular values."""
    rows, columns = (diags_array(1 / _damped_roots(matrix.sum(axis=axis))) for axis in (1, 0))
    scaled = rows @ matrix @ columns
    rank = min(rank, *matrix.shape)
    is_wide = matrix.shape[0] <= matrix.shape[1]
    wide = scaled if is_wide else scaled.T
    size = wide.shape[0]
    if size > max(SMALL_SIDE, rank + 1):
        tall = wide.T.tocsr()
        gram = LinearOperator((size, size), matvec=lambda x: wide @ (tall @ x), dtype=np.float64)
        short = eigsh(gram, rank, tol=1e-6, v0=np.random.default_rng(0).random(size))[1][:, ::-1]
    else:
        short = np.linalg.eigh((wide @ wide.T).toarray())[1][:, ::-1][:, :rank]
    long = wide.T @ short
    values = np.linalg.norm(long, axis=0)
    long /= np.where(values > 1e-7 * values[0], values, np.inf)
    return Decomposition(short, values, long) if is_wide else Decomposition(long, values, short)


def _clusters(vectors: Floats) -> Floats:
    """Singular vectors turned until each is near zero outside one group: its positive part."""
    turned = vectors @ varimax(np.ascontiguousarray(vectors, np.float32))[0]
    turned *= np.where(np.sum(turned**3, axis=0) < 0, -1, 1)
    return np.maximum(turned, 0)


def _nearest_centres(points: Floats, weights: Floats, classes: int) -> Floats:
    """Spherical k-means, as a 0 or 1 for each point and class: the best of a few seeded starts."""
    points = points / np.maximum(np.linalg.norm(points, axis=1, keepdims=True), 1e-12)
    random = np.random.default_rng(0)

    def fit() -> tuple[float, Floats]:
        centres, nearness = [], np.full(len(points), -1.0)
        for _ in range(classes):
            odds = weights * (1 - nearness) ** 2 + 1e-300
            centres.append(points[random.choice(len(points), p=odds / odds.sum())])
            nearness = np.maximum(nearness, points @ centres[-1])
        cosines = points @ np.transpose(centres)
        for _ in range(10):
            members = np.eye(classes)[cosines.argmax(axis=1)]
            sums = members.T @ (points * weights[:, None])
            cosines = points @ sums.T / np.maximum(np.linalg.norm(sums, axis=1), 1e-12)
        return float(weights @ cosines.max(axis=1)), members

    return max((fit() for _ in range(5)), key=lambda found: found[0])[1]


def svd_start(matrix: Any, svd: Decomposition, row_classes: int, column_classes: int) -> Factors:
    rank = min(row_classes, column_classes)

    def memberships(vectors: Floats, classes: int, totals: Floats) -> Floats:
        # The model has no higher rank than its smaller side. Further singular vectors would be
        # noise to it, so the larger side's classes are found among the same few.
        leading = vectors[:, :rank]
        parts = (
            _clusters(leading) if classes == rank else _nearest_centres(leading, totals, classes)
        )
        return (1 - FLOOR) * distributions(parts) + FLOOR / classes

    column_totals = matrix.sum(axis=0)
    rows = memberships(svd.left, row_classes, matrix.sum(axis=1))
    columns = memberships(svd.right, column_classes, column_totals)
    emission = distributions(columns.T * (column_totals + 1e-9 * column_totals.mean()))
    return Factors(rows, distributions(rows.T @ (matrix @ columns)), emission)


def predict(factors: Factors, cells: Any) -> Floats:
    """p(b|a) at the non-zero cells of a CSR matrix, without forming the dense product."""
    following = factors.membership @ factors.transition
    emitting = np.ascontiguousarray(factors.emission.T)
    rows = np.repeat(np.arange(cells.shape[0], dtype=np.int32), np.diff(cells.indptr))
    predicted = np.empty(cells.nnz)
    for run in blocks(cells.nnz, 16 * emitting.shape[1]):
        left, right = following.take(rows[run], axis=0), emitting.take(cells.indices[run], axis=0)
        np.einsum("ij,ij->i", left, right, out=predicted[run])
    return np.maximum(predicted, 1e-200)


def em_step(factors: Factors, matrix: Any) -> Factors:
    membership, transition, emission = factors
    ratio = csr_array(
        (matrix.data / predict(factors, matrix), matrix.indices, matrix.indptr), matrix.shape
    )
    toward_class = ratio @ emission.T
    return Factors(
        distributions(membership * (toward_class @ transition.T)),
        distributions(transition * (membership.T @ toward_class)),
        distributions(emission * (ratio.T @ (membership @ transition)).T),
    )
