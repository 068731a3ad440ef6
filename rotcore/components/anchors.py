"""Finding a component again by its top words, when its number may have changed."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from rotcore.components.poles import pole_rows

if TYPE_CHECKING:
    from rotcore.rotations import Rotation

ANCHOR_WORDS = 5
DEPTH = 15


def anchor(rotation: "Rotation", k: int) -> list[str]:
    component = rotation.component(k, ANCHOR_WORDS)
    return max(component.positive.words, component.negative.words, key=len)


def locate(rotation: "Rotation", words: Sequence[str], k: int) -> tuple[int, int] | None:
    """The component with nearly all these words near the top of a pole, and how far they moved.

    Component `k` wins a tie.
    """
    if 0 <= k < len(rotation) and anchor(rotation, k) == list(words):
        return k, 0
    index = rotation.model.index
    rows = [index.get(word, -1) for word in words]
    known = [row for row in rows if row >= 0]
    if not known:
        return None
    # Only components on which the words stand out can have them on top.
    standing = np.abs(rotation.coordinates[known].sum(axis=0))
    found = []
    for candidate in np.argsort(-standing)[:20].tolist():
        for sign in (1, -1):
            pole = pole_rows(rotation.coordinates[:, candidate], sign, DEPTH).tolist()
            moves = [abs(pole.index(row) - place) for place, row in enumerate(rows) if row in pole]
            if len(moves) >= 0.8 * len(words):
                distance = sum(moves) + DEPTH * (len(words) - len(moves))
                found.append((distance, candidate != k, candidate))
    return (min(found)[2], min(found)[0]) if found else None
