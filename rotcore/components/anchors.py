"""Finding a component again by its top words, when its number may have changed."""

from collections.abc import Sequence

import numpy as np

from rotcore.rotations import Rotation
from rotcore.rotations.scores import pole_rows

LINK_WORDS = 5
ANNOTATION_WORDS = 50
"""Enough that some are left when the vocabulary is cut to its frequent words."""
LEAST_REACH = 1000


def anchor(rotation: Rotation, k: int, count: int) -> list[str]:
    column = rotation.coordinates[:, k]
    rows = max((pole_rows(column, sign, count) for sign in (1, -1)), key=len)
    return [rotation.model.words[row] for row in rows]


def locate(rotation: Rotation, words: Sequence[str], k: int) -> int | None:
    """The component with these words nearest the top of a pole. Component `k` wins a tie.

    Words that the model lacks say nothing. Of the others, half must be there, and at least four.
    """
    if 0 <= k < len(rotation) and anchor(rotation, k, len(words)) == list(words):
        return k
    index = rotation.model.index
    rows = [index[word] for word in words if word in index]
    if len(rows) < 2:
        return None
    needed, depth = max(min(len(rows), 4), len(rows) / 2), 2 * len(rows) + 5
    # Rarer words than all of these may have been added since, and would crowd them out.
    rivals = rotation.coordinates[: max(max(rows) + 1, LEAST_REACH)]
    standing = rivals[rows].sum(axis=0)
    found = []
    for candidate in np.argsort(-np.abs(standing))[:20].tolist():
        pole = pole_rows(rivals[:, candidate], 1 if standing[candidate] > 0 else -1, depth).tolist()
        places = [pole.index(row) for row in rows if row in pole]
        if len(places) >= needed:
            distance = sum(places) + depth * (len(rows) - len(places))
            found.append((distance, candidate != k, candidate))
    return min(found)[2] if found else None
