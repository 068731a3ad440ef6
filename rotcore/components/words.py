"""Components seen from the side of words."""

from itertools import pairwise

import numpy as np

from rotcore.base.arrays import Floats, Ints, largest

Ranked = list[tuple[int, float]]


def strongest(values: Floats, count: int) -> Ranked:
    """Of a value for each component, on either side of zero."""
    return [(int(k), float(values[k])) for k in largest(np.abs(values), count)]


def along_axis(column: Floats, bands: int = 5, count: int = 8) -> list[Ints]:
    """Frequent words from evenly spaced stretches of an axis, from its negative end up."""
    edges = np.linspace(column.min(), column.max(), bands + 3)[1:-1]
    return [
        np.flatnonzero((column >= low) & (column < high))[:count] for low, high in pairwise(edges)
    ]
