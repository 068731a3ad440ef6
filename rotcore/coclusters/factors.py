"""p(b|a) = Σ p(c|a) p(d|c) p(b|d): a start from the SVD, and EM over the non-zero cells."""

from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array, diags_array
from scipy.sparse.linalg import LinearOperator, eigsh

from rotcore.base.arrays import Floats, blocks
from rotcore.methods.varimax import varimax

SMALL_SIDE = 400
"""Up to so many rows or columns, a dense decomposition is cheap, and no iteration is needed."""
FLOOR = 0.1
"""The share of each starting membership that is spread evenly, since EM can never raise a zero."""
EIGEN_TOLERANCE = 1e-6
"""The singular vectors are mainly a start for EM, so they need not have full precision."""
ROUNDING_ERROR = 1e-7
"""A singular value below this share of the first is rounding error, and its vector becomes zero."""
KMEANS_STARTS = 5
"""k-means can end in a poor optimum, so the best of a few starts is taken."""
KMEANS_STEPS = 10
"""k-means need not converge, since EM goes on from its classes."""
TINY_LENGTH = 1e-12
"""A length is raised to this, so that a vector of zeros is not divided by zero."""
TINY_ODDS = 1e-300
"""This is added to each point's odds, so that one can be drawn even if all lie on centres."""
TINY_SHARE = 1e-9
"""Each column gets this share of the mean total, so that an empty one does not start at zero."""
TINY_PROBABILITY = 1e-200
"""A prediction is raised to this, since EM divides by it."""
BLOCK_SHRINKAGE = 16
"""`predict` takes blocks so many times smaller than usual, so that its copies stay in the cache."""


class Factors(NamedTuple):
    """p(c|a), p(d|c) and p(b|d), for a row a of class c and a column b of class d."""

    membership: Floats
    transition: Floats
    emission: Floats


class Decomposition(NamedTuple):
    left: Floats
    values: Floats
    right: Floats


def distributions(weights: Floats) -> Floats:
    """Return the rows scaled to sum to 1. A row of zeros becomes the uniform distribution."""
    totals = weights.sum(axis=1, keepdims=True)
    even = np.full(weights.shape, 1 / weights.shape[1])
    return np.asarray(np.divide(weights, totals, out=even, where=totals > 0))


def _damped_roots(totals: Floats) -> Floats:
    # Adding the mean keeps rare rows from taking the leading directions for themselves.
    return np.asarray(np.sqrt(totals + totals.mean()))


def truncated_svd(matrix: Any, rank: int) -> Decomposition:
    """Return the leading singular vectors and values of the scaled matrix, the largest first.

    Each row is scaled by 1/√(its sum + the mean row sum), and each column likewise.
    """
    rows, columns = (diags_array(1 / _damped_roots(matrix.sum(axis=axis))) for axis in (1, 0))
    scaled = rows @ matrix @ columns
    rank = min(rank, *matrix.shape)
    is_wide = matrix.shape[0] <= matrix.shape[1]
    wide = scaled if is_wide else scaled.T
    size = wide.shape[0]
    if size > max(SMALL_SIDE, rank + 1):
        tall = wide.T.tocsr()
        gram = LinearOperator((size, size), matvec=lambda x: wide @ (tall @ x), dtype=np.float64)
        start = np.random.default_rng(0).random(size)
        short = eigsh(gram, rank, tol=EIGEN_TOLERANCE, v0=start)[1][:, ::-1]
    else:
        short = np.linalg.eigh((wide @ wide.T).toarray())[1][:, ::-1][:, :rank]
    long = wide.T @ short
    values = np.linalg.norm(long, axis=0)
    long /= np.where(values > ROUNDING_ERROR * values[0], values, np.inf)
    return Decomposition(short, values, long) if is_wide else Decomposition(long, values, short)


def _clusters(vectors: Floats) -> Floats:
    """Return soft classes from singular vectors: their positive parts after varimax.

    Varimax turns the vectors until each is near zero outside one group.
    """
    turned = vectors @ varimax(np.ascontiguousarray(vectors, np.float32))[0]
    turned *= np.where(np.sum(turned**3, axis=0) < 0, -1, 1)
    return np.maximum(turned, 0)


def _nearest_centres(points: Floats, weights: Floats, classes: int) -> Floats:
    """Return a 0 or 1 for each point and class, by the best of a few seeded spherical k-means."""
    points = points / np.maximum(np.linalg.norm(points, axis=1, keepdims=True), TINY_LENGTH)
    random = np.random.default_rng(0)

    def fit() -> tuple[float, Floats]:
        centres, nearness = [], np.full(len(points), -1.0)
        for _ in range(classes):
            odds = weights * (1 - nearness) ** 2 + TINY_ODDS
            centres.append(points[random.choice(len(points), p=odds / odds.sum())])
            nearness = np.maximum(nearness, points @ centres[-1])
        cosines = points @ np.transpose(centres)
        for _ in range(KMEANS_STEPS):
            members = np.eye(classes)[cosines.argmax(axis=1)]
            sums = members.T @ (points * weights[:, None])
            cosines = points @ sums.T / np.maximum(np.linalg.norm(sums, axis=1), TINY_LENGTH)
        return float(weights @ cosines.max(axis=1)), members

    return max((fit() for _ in range(KMEANS_STARTS)), key=lambda found: found[0])[1]


def svd_start(matrix: Any, svd: Decomposition, row_classes: int, column_classes: int) -> Factors:
    """Return the factors from which EM starts, with classes found among the singular vectors."""
    rank = min(row_classes, column_classes)

    def memberships(vectors: Floats, classes: int, totals: Floats) -> Floats:
        # The model's rank is at most its smaller number of classes. Further singular vectors would
        # be noise to it, so the side with more classes finds them within the same few directions.
        leading = vectors[:, :rank]
        parts = (
            _clusters(leading) if classes == rank else _nearest_centres(leading, totals, classes)
        )
        return (1 - FLOOR) * distributions(parts) + FLOOR / classes

    column_totals = matrix.sum(axis=0)
    rows = memberships(svd.left, row_classes, matrix.sum(axis=1))
    columns = memberships(svd.right, column_classes, column_totals)
    emission = distributions(columns.T * (column_totals + TINY_SHARE * column_totals.mean()))
    return Factors(rows, distributions(rows.T @ (matrix @ columns)), emission)


def predict(factors: Factors, cells: Any) -> Floats:
    """Return p(b|a) at the non-zero cells of a CSR matrix, without forming the dense product."""
    following = factors.membership @ factors.transition
    emitting = np.ascontiguousarray(factors.emission.T)
    rows = np.repeat(np.arange(cells.shape[0], dtype=np.int32), np.diff(cells.indptr))
    predicted = np.empty(cells.nnz)
    for run in blocks(cells.nnz, BLOCK_SHRINKAGE * emitting.shape[1]):
        left, right = following.take(rows[run], axis=0), emitting.take(cells.indices[run], axis=0)
        np.einsum("ij,ij->i", left, right, out=predicted[run])
    return np.maximum(predicted, TINY_PROBABILITY)


def em_step(factors: Factors, matrix: Any) -> Factors:
    """Return the factors after one step of expectation-maximisation over the non-zero cells."""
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
