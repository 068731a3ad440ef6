"""Finding a component again by its top words, when its number may have changed."""

from collections.abc import Sequence

import numpy as np

from rotcore.components.rotation import Rotation
from rotcore.methods.scores import pole_rows

LINK_WORDS = 5
TOP_WORDS, FREQUENT_WORDS = 30, 20
FREQUENT = 1000
"""A pole's top words may all be rare, and go when the vocabulary is cut. These many stay."""


def anchor(rotation: Rotation, k: int, count: int, frequent: int = 0) -> list[str]:
    """The ids of a pole's top rows, and then its top ones among the most frequent."""
    column = rotation.column(k)
    sign = max((1, -1), key=lambda sign: len(pole_rows(column, sign, count)))
    rows = pole_rows(column, sign, count).tolist()
    if frequent and rotation.model.kind.is_ranked:
        rows += pole_rows(column[:FREQUENT], sign, frequent).tolist()
    return [rotation.model.ids[row] for row in dict.fromkeys(rows)]


def lasting_anchor(rotation: Rotation, k: int) -> list[str]:
    return anchor(rotation, k, TOP_WORDS, FREQUENT_WORDS)


def locate(rotation: Rotation, words: Sequence[str], k: int) -> int | None:
    """The component with these words nearest the top of a pole. Component `k` wins a tie.

    Words that the model lacks say nothing. Of the others, half must be there, and at least four.
    """
    top = list(words[:TOP_WORDS])
    if 0 <= k < len(rotation) and anchor(rotation, k, len(top)) == top:
        return k
    index = rotation.model.rows_by_id
    rows = [index[word] for word in words if word in index]
    if len(rows) < 2:
        return None
    needed, depth = max(min(len(rows), 4), len(rows) / 2), 2 * len(rows) + 5
    # Rarer words than all of these may have been added since, and would crowd them out.
    end = max(max(rows) + 1, FREQUENT) if rotation.model.kind.is_ranked else None
    rivals = rotation.coordinates[:end]
    standing = rivals[rows].sum(axis=0)
    found = []
    for candidate in np.argsort(-np.abs(standing))[:20].tolist():
        column, sign = rivals[:, candidate], 1 if standing[candidate] > 0 else -1
        place = {row: at for at, row in enumerate(pole_rows(column, sign, depth).tolist())}
        if len(words) > TOP_WORDS:
            frequent = pole_rows(column[:FREQUENT], sign, FREQUENT_WORDS + 5)
            place |= {row: at for at, row in enumerate(frequent.tolist())}
        places = [place[row] for row in rows if row in place]
        if len(places) >= needed:
            distance = sum(places) + depth * (len(rows) - len(places))
            found.append((distance, candidate != k, candidate))
    return min(found)[2] if found else None
