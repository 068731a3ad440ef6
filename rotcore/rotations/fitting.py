"""Axes for a model, and every word's coordinates along them."""

import numpy as np

from rotcore.arrays import Floats, blocks
from rotcore.embedding import Embedding
from rotcore.progress import Progress, silent
from rotcore.rotations.methods import Method
from rotcore.rotations.svd import Spectrum


def fit_axes(
    model: Embedding,
    spectrum: Spectrum,
    method: Method,
    dims: int | None,
    progress: Progress = silent,
) -> tuple[Floats, str]:
    """d × r unit columns, each up to its sign, and why the fit stopped."""
    basis = (spectrum.directions if method.from_svd else np.eye(model.dimensions))[:, :dims]
    if method.turn is None:
        return basis, "Exact: there is nothing to iterate."
    return method.turn(model, spectrum.gram, basis, progress)


def project(
    model: Embedding, axes: Floats, centre: Floats | None, progress: Progress
) -> tuple[Floats, Floats]:
    """The coordinates as r × n, so that a component is contiguous, and each one's sum of cubes."""
    turned = np.ascontiguousarray(axes.T, np.float32)
    columns = np.empty((len(turned), len(model)), np.float32)
    cubes = np.zeros(len(turned))
    for block in blocks(*model.vectors.shape):
        part = np.matmul(turned, model.vectors[block].T, out=columns[:, block])
        part /= model.lengths[block]  # cheaper here, in the cache, than on the rows beforehand
        if centre is not None:
            part -= (centre @ axes).astype(np.float32)[:, None]
        cubes += np.vecdot(np.square(part), part)
        progress(block.stop / len(model))
    return columns, cubes
