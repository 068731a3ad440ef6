"""Axes for a model, and every word's coordinates along them."""

from collections.abc import Callable, Iterator
from typing import TypeVar

import numpy as np

from rotcore.base import mapped, parallel
from rotcore.base.arrays import Floats, blocks
from rotcore.base.progress import Progress, silent
from rotcore.methods.svd import Spectrum
from rotcore.methods.table import Method
from rotcore.models.embedding import Embedding

T = TypeVar("T")


def fit_axes(
    model: Embedding,
    spectrum: Spectrum,
    method: Method,
    dims: int | None,
    progress: Progress = silent,
    tolerance: float | None = None,
) -> tuple[Floats, str]:
    """d × r unit columns, each up to its sign, and why the fit stopped. ICA's are in no order."""
    basis = (spectrum.directions if method.from_svd else np.eye(model.dimensions))[:, :dims]
    if method.turn is None:
        return basis, "Exact: there is nothing to iterate."
    return method.turn(model, spectrum, basis, progress, tolerance)


def projector(model: Embedding, axes: Floats, centre: Floats | None) -> Callable[..., Floats]:
    """From a run of rows to their coordinates, as r × rows, so that a component is contiguous."""
    turned = np.ascontiguousarray(axes.T, np.float32)
    offsets = None if centre is None else (centre @ axes).astype(np.float32)[:, None]

    def of(rows: slice, out: Floats | None = None) -> Floats:
        columns: Floats = np.matmul(turned, model.vectors[rows].T, out=out)
        columns /= model.lengths[rows]  # cheaper here, in the cache, than on the rows beforehand
        return columns if offsets is None else np.subtract(columns, offsets, out=columns)

    return of


def in_blocks(model: Embedding, work: Callable[[slice], T], progress: Progress) -> Iterator[T]:
    runs = list(blocks(*model.vectors.shape))
    for block, found in zip(runs, parallel.each(work, runs), strict=True):
        progress(block.stop / len(model))
        yield found


def project(
    model: Embedding, axes: Floats, centre: Floats | None = None, progress: Progress = silent
) -> Floats:
    """r × n, mapped if it is large."""
    columns = in_blocks(model, projector(model, axes, centre), progress)
    return mapped.side_by_side(columns, (axes.shape[1], len(model)))


def cubed(
    model: Embedding, axes: Floats, centre: Floats | None, progress: Progress
) -> tuple[Floats, Floats | None]:
    """Each axis's sum of cubed coordinates; and those, r × n, if they are few."""
    of, shape = projector(model, axes, centre), (axes.shape[1], len(model))
    held = None if mapped.is_large(shape[0] * shape[1]) else np.empty(shape, np.float32)

    def sums(rows: slice) -> Floats:
        columns = of(rows, None if held is None else held[:, rows])
        return np.asarray(np.vecdot(np.square(columns), columns), np.float64)

    return np.sum(list(in_blocks(model, sums, progress)), axis=0), held
