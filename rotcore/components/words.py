"""Components seen from the side of words."""

from itertools import pairwise

import numpy as np

from rotcore.arrays import Floats, Ints, largest
from rotcore.embedding import Embedding
from rotcore.rotations import Rotation

Ranked = list[tuple[int, float]]


def _strongest(values: Floats, count: int) -> Ranked:
    return [(int(k), float(values[k])) for k in largest(np.abs(values), count)]


def spread(rotation: Rotation) -> tuple[Floats, Floats]:
    """Each component's mean and standard deviation."""
    moments = [
        (column.mean(dtype=np.float64), column.std(dtype=np.float64))
        for column in rotation.coordinates.T
    ]
    means, deviations = np.array(moments).T
    return means, np.maximum(deviations, 1e-6)


def standing_out(coordinates: Floats, moments: tuple[Floats, Floats], count: int) -> Ranked:
    """The components on which a row is furthest from the rest, in standard deviations."""
    means, deviations = moments
    return _strongest((coordinates - means) / deviations, count)


def separating(
    rotation: Rotation, rows: list[int], moments: tuple[Floats, Floats], count: int
) -> Ranked:
    """The components on which a set's mean is furthest from the other words', likewise."""
    means, deviations = moments
    inside = rotation.coordinates[rows].mean(axis=0, dtype=np.float64)
    words = len(rotation.model)
    gap = (inside - means) * words / max(words - len(rows), 1)
    return _strongest(gap / deviations, count)


def neighbours(model: Embedding, row: int, count: int) -> Ranked:
    cosines = model.cosines_with(model.unit([row])[0])
    nearest = [int(other) for other in largest(cosines, count + 1) if other != row]
    return [(other, float(cosines[other])) for other in nearest[:count]]


def cosine_terms(rotation: Rotation, first: int, second: int) -> Floats:
    """Each component's term in the cosine of two words.

    With orthogonal axes the terms sum to the model's own cosine, less what `dims` leaves out.
    ICA's axes are not, so its terms sum to the cosine between the words' ICA coordinates.
    """
    pair = rotation.coordinates[[first, second]].astype(np.float64)
    if not rotation.orthogonal:
        pair /= np.maximum(np.linalg.norm(pair, axis=1, keepdims=True), 1e-12)
    return np.asarray(pair[0] * pair[1])


def along_axis(column: Floats, bands: int = 5, count: int = 8) -> list[Ints]:
    """Frequent words from evenly spaced stretches of an axis, from its negative end up."""
    edges = np.linspace(column.min(), column.max(), bands + 3)[1:-1]
    return [
        np.flatnonzero((column >= low) & (column < high))[:count] for low, high in pairwise(edges)
    ]
