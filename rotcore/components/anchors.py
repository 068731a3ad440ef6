"""Finding a component again by its top words, when its number may have changed."""

from collections.abc import Sequence

import numpy as np

from rotcore.components.rotation import Rotation
from rotcore.methods.scores import pole_rows

LINK_WORDS = 5
"""A link carries so many top words: enough to find its component, and few enough to stay short."""
TOP_WORDS = 30
"""An annotation keeps so many top words, since it must outlast larger changes than a link."""
FREQUENT_WORDS = 20
"""An annotation also keeps so many of its pole's top words among the `FREQUENT` first rows."""
FREQUENT = 1000
"""A pole's top words may all be rare, and go when the vocabulary is cut.

So many first rows stay.
"""
FEWEST_FOUND = 4
"""So many words must be found on a pole, since related poles may share a few."""
SLACK = 5
"""Words move a little between rotations, so a pole is searched so many places deeper."""
CANDIDATES = 20
"""To save time, only the components on which the words lie furthest out are searched."""


def anchor(rotation: Rotation, k: int, count: int, frequent: int = 0) -> list[str]:
    """Return the ids of the top `count` rows of a component's longer pole.

    If the rows are ranked, its top `frequent` among the most frequent rows follow.
    """
    column = rotation.column(k)
    sign = max((1, -1), key=lambda sign: len(pole_rows(column, sign, count)))
    rows = pole_rows(column, sign, count).tolist()
    if frequent and rotation.model.kind.is_ranked:
        rows += pole_rows(column[:FREQUENT], sign, frequent).tolist()
    return [rotation.model.ids[row] for row in dict.fromkeys(rows)]


def lasting_anchor(rotation: Rotation, k: int) -> list[str]:
    """Return an anchor that still finds its component after the vocabulary has been cut."""
    return anchor(rotation, k, TOP_WORDS, FREQUENT_WORDS)


def locate(rotation: Rotation, words: Sequence[str], k: int) -> int | None:
    """Return the component that has these words nearest the top of a pole, or None.

    Component `k` wins a tie. Words that the model lacks are ignored. Of the others, half must be on
    the pole, and at least `FEWEST_FOUND`, or all if there are fewer.
    """
    top = list(words[:TOP_WORDS])
    if 0 <= k < len(rotation) and anchor(rotation, k, len(top)) == top:
        return k
    index = rotation.model.rows_by_id
    rows = [index[word] for word in words if word in index]
    if len(rows) < 2:
        return None
    needed = max(min(len(rows), FEWEST_FOUND), len(rows) / 2)
    depth = 2 * len(rows) + SLACK
    # Rarer words than all of these may have been added since, and would crowd them out.
    end = max(max(rows) + 1, FREQUENT) if rotation.model.kind.is_ranked else None
    rivals = rotation.coordinates[:end]
    standing = rivals[rows].sum(axis=0)
    found = []
    for candidate in np.argsort(-np.abs(standing))[:CANDIDATES].tolist():
        column, sign = rivals[:, candidate], 1 if standing[candidate] > 0 else -1
        place = {row: at for at, row in enumerate(pole_rows(column, sign, depth).tolist())}
        if len(words) > TOP_WORDS:
            frequent = pole_rows(column[:FREQUENT], sign, FREQUENT_WORDS + SLACK)
            place |= {row: at for at, row in enumerate(frequent.tolist())}
        places = [place[row] for row in rows if row in place]
        if len(places) >= needed:
            distance = sum(places) + depth * (len(rows) - len(places))
            found.append((distance, candidate != k, candidate))
    return min(found)[2] if found else None
