"""Array types, and the numerical steps that several modules share."""

from collections.abc import Iterator
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]

BLOCK_VALUES = 1 << 20


class Rows(Protocol):
    """A matrix, or what gives its rows on demand."""

    @property
    def shape(self) -> tuple[int, ...]: ...

    def __getitem__(self, rows: slice, /) -> Floats: ...


def blocks(rows: int, columns: int, fewest: int = 1024) -> Iterator[slice]:
    """Runs of rows small enough to stay in the processor's cache."""
    step = max(BLOCK_VALUES // max(columns, 1), fewest)
    return (slice(start, min(start + step, rows)) for start in range(0, rows, step))


def spread_evenly(rows: int, most: int) -> Ints:
    return np.linspace(0, rows - 1, min(rows, most)).round().astype(np.intp)


def sample_rows(rows: int, most: int | None) -> Ints:
    """Return a seeded sample of row numbers, in order. A smaller one is part of any larger one."""
    return np.sort(np.random.default_rng(0).random(rows).argsort()[:most])


def unit_rows(vectors: Floats) -> Floats:
    """Along the last axis. A row of zeros stays as it is."""
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-30))


def standardised(values: Floats) -> Floats:
    centred = values - values.mean(dtype=np.float64)
    return np.asarray(centred / max(float(centred.std()), 1e-9))


def row_lengths(vectors: Floats) -> Floats:
    """Euclidean lengths of float32 rows: 0, inf or NaN where a row has no direction."""
    with np.errstate(all="ignore"):
        lengths: Floats = np.sqrt(np.vecdot(vectors, vectors))
        # The squares of very large or very small values leave float32's range.
        extreme = ~((lengths > 1e-15) & (lengths < 1e15))
        lengths[extreme] = np.linalg.norm(vectors[extreme].astype(np.float64), axis=1)
    return lengths


def largest(values: Floats, count: int) -> Ints:
    """Where the `count` largest values are, largest first; the earlier wins a tie."""
    # A sample's count-th largest is a floor for the answer, so most values are never sorted.
    sample = values[::16] if len(values) > 64 * count else values
    if len(sample) > count:
        candidates = np.flatnonzero(values >= np.partition(sample, -count)[-count])
        near = values[candidates]
        candidates = candidates[near >= np.partition(near, -count)[-count]]
    else:
        candidates = np.arange(len(values))
    return candidates[np.argsort(-values[candidates], kind="stable")[:count]]


def polar(matrix: Floats) -> Floats:
    """The orthogonal matrix nearest to a square one."""
    exact = matrix.astype(np.float64)
    # eigh takes a third of svd's time, but squares the condition number.
    squares, basis = np.linalg.eigh(exact.T @ exact)
    if squares[0] > 1e-9 * squares[-1]:
        return np.asarray(exact @ (basis / np.sqrt(squares)) @ basis.T)
    left, _, right = np.linalg.svd(exact)
    return np.asarray(left @ right)
