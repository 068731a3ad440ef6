"""Array types, and the numerical steps that several modules share."""

from collections.abc import Iterator
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]

FLOAT32_BYTES = 4
BLOCK_VALUES = 1 << 20
"""A block of so many values is small enough to stay in the processor's cache."""
TINY_LENGTH = 1e-30
"""A row's length is raised to this, so that a row of zeros is not divided by zero."""
TINY_DEVIATION = 1e-9
"""A standard deviation is raised to this, so that constant values are not divided by zero."""
SAFE_LENGTHS = (1e-15, 1e15)
"""Between these, a row's squared length is well within the range of float32."""
SAMPLE_STEP = 16
"""`largest` first looks at one value in so many, which is cheap and rules out most of the rest."""
SAMPLED_FROM = 4 * SAMPLE_STEP
"""`largest` samples only above so many values for each one wanted, so its sample is ample."""
LEAST_EIGENVALUE_RATIO = 1e-9
"""Below this share of the largest eigenvalue, rounding error would spoil the smallest."""
FEWEST_BLOCK_ROWS = 1024
"""Even a very wide matrix gets blocks of so many rows, since products of thin blocks are slow."""


class Rows(Protocol):
    """A matrix, or any object that gives runs of a matrix's rows on demand."""

    @property
    def shape(self) -> tuple[int, ...]: ...

    def __getitem__(self, rows: slice, /) -> Floats: ...


def blocks(rows: int, columns: int, fewest: int = FEWEST_BLOCK_ROWS) -> Iterator[slice]:
    """Yield runs of rows that fit in the processor's cache, or of `fewest` rows if that is more."""
    step = max(BLOCK_VALUES // max(columns, 1), fewest)
    return (slice(start, min(start + step, rows)) for start in range(0, rows, step))


def spread_evenly(rows: int, most: int) -> Ints:
    """Return at most `most` row numbers, evenly spaced from the first row to the last."""
    return np.linspace(0, rows - 1, min(rows, most)).round().astype(np.intp)


def sample_rows(rows: int, most: int | None) -> Ints:
    """Return a seeded sample of row numbers, in order. A smaller one is part of any larger one."""
    return np.sort(np.random.default_rng(0).random(rows).argsort()[:most])


def unit_rows(vectors: Floats) -> Floats:
    """Return the vectors at unit length along the last axis. A row of zeros stays as it is."""
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(TINY_LENGTH))


def standardised(values: Floats) -> Floats:
    """Return the values with a mean of 0 and a standard deviation of 1."""
    centred = values - values.mean(dtype=np.float64)
    return np.asarray(centred / max(float(centred.std()), TINY_DEVIATION))


def row_lengths(vectors: Floats) -> Floats:
    """Return the Euclidean lengths of float32 rows: 0, inf or NaN where a row has no direction."""
    with np.errstate(all="ignore"):
        lengths: Floats = np.sqrt(np.vecdot(vectors, vectors))
        # The squares of very large or very small values leave float32's range.
        extreme = ~((lengths > SAFE_LENGTHS[0]) & (lengths < SAFE_LENGTHS[1]))
        lengths[extreme] = np.linalg.norm(vectors[extreme].astype(np.float64), axis=1)
    return lengths


def largest(values: Floats, count: int) -> Ints:
    """Return the indices of the `count` largest values, largest first. The earlier wins a tie."""
    # No value below a sample's count-th largest can be in the answer, so most are never sorted.
    sample = values[::SAMPLE_STEP] if len(values) > SAMPLED_FROM * count else values
    if len(sample) > count:
        candidates = np.flatnonzero(values >= np.partition(sample, -count)[-count])
        near = values[candidates]
        candidates = candidates[near >= np.partition(near, -count)[-count]]
    else:
        candidates = np.arange(len(values))
    return candidates[np.argsort(-values[candidates], kind="stable")[:count]]


def polar(matrix: Floats) -> Floats:
    """Return the orthogonal matrix that is nearest to a square one."""
    exact = matrix.astype(np.float64)
    # eigh takes a third of svd's time, but squares the condition number.
    squares, basis = np.linalg.eigh(exact.T @ exact)
    if squares[0] > LEAST_EIGENVALUE_RATIO * squares[-1]:
        return np.asarray(exact @ (basis / np.sqrt(squares)) @ basis.T)
    left, _, right = np.linalg.svd(exact)
    return np.asarray(left @ right)
