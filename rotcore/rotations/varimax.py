"""Varimax: the orthogonal turn that maximises the variance of the squared coordinates."""

import numpy as np

from rotcore.arrays import Floats
from rotcore.embedding import Embedding
from rotcore.progress import Progress, silent
from rotcore.rotations.ascent import ROUGH, ascend, fitting_rows, tightened

TOLERANCE = 5e-4


def varimax(
    loadings: Floats, progress: Progress = silent, tolerance: float | None = None
) -> tuple[Floats, str]:
    """The turn for an n × r float32 matrix, and why the search stopped."""
    tolerance = tolerance or tightened(TOLERANCE, loadings.shape[1])
    turned, squares = np.empty_like(loadings), np.empty_like(loadings)

    def gradient(turn: Floats) -> Floats:
        np.square(np.matmul(loadings, turn, out=turned), out=squares)
        np.subtract(squares, squares.mean(axis=0), out=squares)
        return loadings.T @ np.multiply(turned, squares, out=turned)

    return ascend(gradient, np.eye(loadings.shape[1]), tolerance, progress)


def roughly(rows: Floats, progress: Progress) -> Floats:
    return rows @ varimax(rows, progress, ROUGH)[0].astype(np.float32)


def fit(model: Embedding, gram: Floats, basis: Floats, progress: Progress) -> tuple[Floats, str]:
    turn, stopped = varimax(fitting_rows(model) @ basis.astype(np.float32), progress)
    axes = basis @ turn
    sums_of_squares = np.sum(axes * (gram @ axes), axis=0)
    return axes[:, np.argsort(-sums_of_squares, kind="stable")], stopped
