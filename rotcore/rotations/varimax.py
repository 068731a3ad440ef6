"""Varimax: the orthogonal turn that maximises the variance of the squared coordinates."""

import numpy as np

from rotcore.arrays import Floats
from rotcore.embedding import Embedding
from rotcore.progress import Progress, silent
from rotcore.rotations.ascent import ascend, fitting_rows

TOLERANCE = 5e-4


def varimax(loadings: Floats, progress: Progress = silent) -> tuple[Floats, str]:
    """The turn for an n × r float32 matrix, and why the search stopped."""
    turned, squares = np.empty_like(loadings), np.empty_like(loadings)

    def gradient(turn: Floats) -> Floats:
        np.square(np.matmul(loadings, turn, out=turned), out=squares)
        np.subtract(squares, squares.mean(axis=0), out=squares)
        return loadings.T @ np.multiply(turned, squares, out=turned)

    return ascend(gradient, np.eye(loadings.shape[1]), TOLERANCE, progress)


def fit(model: Embedding, gram: Floats, basis: Floats, progress: Progress) -> tuple[Floats, str]:
    turn, stopped = varimax(fitting_rows(model) @ basis.astype(np.float32), progress)
    axes = basis @ turn
    sums_of_squares = np.sum(axes * (gram @ axes), axis=0)
    return axes[:, np.argsort(-sums_of_squares, kind="stable")], stopped
