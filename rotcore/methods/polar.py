"""The polar factor from matrix products, for the steps of a search."""

import numpy as np

from rotcore.base import parallel
from rotcore.base.arrays import Floats, polar, unit_rows

SMALL = 200
"""Up to this size, the exact factor is as quick."""
MOST_STEPS = 25
"""If the iteration has not converged by now, the exact factor is computed instead."""
MOST_SCALE = 1.55
"""A step's scale stays well under √3, where the largest singular value would change sign.

The gap is needed because that value is only estimated.
"""
CLOSE = 2e-3
"""From this error, one more step reaches float32's own."""
FAR = 0.06
"""With a singular value below this share of the largest, Halley's step is worth its inverse."""
NORM_ALLOWANCE = 1.03
"""Power iteration underestimates the largest singular value, so its estimate is raised by this."""
LOWEST_GUESS = 1e-3
"""A guess at the least singular value is raised to this share of the largest, so it is never 0."""
NEARLY_DONE = 0.9
"""The error is worth measuring only once the least singular value should be above this."""
HALLEY_LOWEST = 0.01
"""Halley's weights assume no lower singular value, so that float32 can bear the inverse.

The weight c is that inverse's condition number, and float32 bears about 1,000.
"""
SMALL_BLOCK = 64
"""A block of up to this size is left to NumPy, since halving it again would gain little."""


def quick_polar(matrix: Floats, least: float, close: float = CLOSE) -> Floats:
    """Return the nearest orthogonal matrix, by Newton–Schulz iteration in float32.

    The steps have Chen and Chow's scaling. `least` guesses the smallest singular value, and a wrong
    guess costs only steps. The error is about the square of `close`.
    """
    size = len(matrix)
    if size <= SMALL:
        return polar(matrix)
    peak = max(matrix.max(), -matrix.min())
    found: Floats = (matrix / peak).astype(np.float32, copy=False)
    squares = parallel.gram(found)
    largest = NORM_ALLOWANCE * _norm(squares, tries=8, steps=10) ** 0.5
    found /= largest
    squares /= largest**2
    low = float(np.clip(least / peak / largest, LOWEST_GUESS, 1))
    if low < FAR:
        found, low = _halley_step(found, squares, low)
        squares = parallel.gram(found)
    for _ in range(MOST_STEPS):
        squares.flat[:: size + 1] -= 1
        is_close = low > NEARLY_DONE and _norm(squares, tries=1, steps=5) <= close
        # The step is scaled to overshoot, so that the smallest singular value and the largest end
        # up equally near 1.
        scale = 1 if is_close else min((3 / (1 + low + low**2)) ** 0.5, MOST_SCALE)
        squares *= -0.5 * scale**3
        squares.flat[:: size + 1] += 1.5 * scale - 0.5 * scale**3
        found = parallel.product(found, squares)
        if is_close:
            return found
        low = 1.5 * scale * low - 0.5 * (scale * low) ** 3
        squares = parallel.gram(found)
    return polar(matrix)


def _halley_step(matrix: Floats, squares: Floats, low: float) -> tuple[Floats, float]:
    """Return X (a + b XᵀX) (1 + c XᵀX)⁻¹ for the matrix X, and its new least singular value.

    The weights are the dynamic ones of Nakatsukasa, Bai and Gygi. One such step does the work of
    four Newton–Schulz steps.
    """
    weighed = max(low, HALLEY_LOWEST)
    d = (4 * (1 - weighed**2) / weighed**4) ** (1 / 3)
    root = (1 + d) ** 0.5
    a = root + 0.5 * (8 - 4 * d + 8 * (2 - weighed**2) / (weighed**2 * root)) ** 0.5
    b = (a - 1) ** 2 / 4
    c = a + b - 1
    shifted = c * squares
    shifted.flat[:: len(matrix) + 1] += 1
    factor = (a - b / c) * parallel.gram(_inverse_root(shifted))
    factor.flat[:: len(matrix) + 1] += b / c
    return parallel.product(matrix, factor), low * (a + b * low**2) / (1 + c * low**2)


def _inverse_root(positive: Floats) -> Floats:
    """Return the inverse of the Cholesky factor.

    It works on halves of the matrix in turn, to stay in float32: NumPy's own routines use float64.
    """
    if len(positive) <= SMALL_BLOCK:
        return np.linalg.inv(np.linalg.cholesky(positive))
    half = len(positive) // 2
    found = np.zeros_like(positive)
    found[:half, :half] = first = _inverse_root(positive[:half, :half])
    below = positive[half:, :half] @ first.T
    found[half:, half:] = second = _inverse_root(positive[half:, half:] - below @ below.T)
    found[half:, :half] = -second @ (below @ first)
    return found


def _norm(symmetric: Floats, tries: int, steps: int) -> float:
    """Return an estimate of the spectral norm, by power iteration. It is never too high."""
    vectors: Floats = np.random.default_rng(0).standard_normal((tries, len(symmetric)), np.float32)
    for _ in range(steps):
        vectors = unit_rows(vectors) @ symmetric
    return float(np.linalg.norm(vectors, axis=1).max())
