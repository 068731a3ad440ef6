"""Going through a model in blocks, to get its rows' coordinates."""

from collections.abc import Callable, Iterator
from typing import TypeVar

import numpy as np

from rotcore.base import mapped, parallel
from rotcore.base.arrays import Floats, blocks
from rotcore.base.progress import Progress, silent
from rotcore.models.embedding import Embedding

T = TypeVar("T")


def projector(model: Embedding, axes: Floats, centre: Floats | None) -> Callable[..., Floats]:
    """Return the function that gives the coordinates of a run of rows.

    They come as r × rows, so that each component is contiguous.
    """
    turned = np.ascontiguousarray(axes.T, np.float32)
    offsets = None if centre is None else (centre @ axes).astype(np.float32)[:, None]

    def of(rows: slice, out: Floats | None = None) -> Floats:
        columns: Floats = np.matmul(turned, model.vectors[rows].T, out=out)
        # The product is still in the processor's cache, so it is cheaper to scale than the rows.
        columns /= model.lengths[rows]
        return columns if offsets is None else np.subtract(columns, offsets, out=columns)

    return of


def in_blocks(model: Embedding, work: Callable[[slice], T], progress: Progress) -> Iterator[T]:
    """Yield the result of `work` for each block of the model's rows, in order."""
    runs = list(blocks(*model.vectors.shape))
    for block, found in zip(runs, parallel.each(work, runs), strict=True):
        progress(block.stop / len(model))
        yield found


def all_columns(model: Embedding, columns_of: Callable[[slice], Floats], count: int) -> Floats:
    """Return all that a projector gives, as components × rows. It is mapped if it is large."""
    return mapped.side_by_side(in_blocks(model, columns_of, silent), (count, len(model)))


def project(model: Embedding, axes: Floats) -> Floats:
    """Return the products of the unit rows with the axes, as axes × rows."""
    return all_columns(model, projector(model, axes, None), axes.shape[1])


def cubed(
    model: Embedding, axes: Floats, centre: Floats | None, progress: Progress
) -> tuple[Floats, Floats | None]:
    """Return each axis's sum of cubed coordinates, and the r × n coordinates if they are few."""
    of, shape = projector(model, axes, centre), (axes.shape[1], len(model))
    held = None if mapped.is_large(shape[0] * shape[1]) else np.empty(shape, np.float32)

    def sums(rows: slice) -> Floats:
        columns = of(rows, None if held is None else held[:, rows])
        return np.asarray(np.vecdot(np.square(columns), columns), np.float64)

    return np.sum(list(in_blocks(model, sums, progress)), axis=0), held
