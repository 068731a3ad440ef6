"""Components seen from the side of words."""

from itertools import pairwise

import numpy as np

from rotcore.base.arrays import Floats, Ints, largest

Ranked = list[tuple[int, float]]


def strongest(values: Floats, count: int) -> Ranked:
    """Return the components whose values are furthest from zero, each with its value."""
    return [(int(k), float(values[k])) for k in largest(np.abs(values), count)]


def along_axis(column: Floats, bands: int = 5, count: int = 8) -> list[Ints]:
    """Return the first rows of each of some even stretches of an axis, from its negative end up.

    The first rows are the most frequent words. The outermost stretch at each end is left out.
    """
    edges = np.linspace(column.min(), column.max(), bands + 3)[1:-1]
    return [
        np.flatnonzero((column >= low) & (column < high))[:count] for low, high in pairwise(edges)
    ]
