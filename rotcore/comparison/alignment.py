"""The greedy alignment of two models' components, from Zobnin (2017)."""

import numpy as np

from rotcore.base.arrays import Floats, Ints
from rotcore.methods.scores import extreme_rows, incidence


def word_sets(coordinates: Floats) -> list[Ints]:
    """Return the rows of each component's extreme words, from both poles."""
    return [extreme_rows(column) for column in coordinates.T]


def align(sets_a: list[Ints], sets_b: list[Ints]) -> tuple[Ints, Ints]:
    """Return, for each of A's sets, its match in B or −1, and how many words the two share.

    The free pair with the largest intersection is taken first, and the lowest (i, j) on a tie.
    """
    words = 1 + max(int(rows.max(initial=0)) for rows in sets_a + sets_b)
    shared = (incidence(sets_a, words) @ incidence(sets_b, words).T).tocoo()
    order = np.lexsort((shared.col, shared.row, -shared.data))
    match, overlap = [-1] * len(sets_a), [0] * len(sets_a)
    free = set(range(len(sets_b)))
    for i, j, size in zip(
        *(part[order].tolist() for part in (shared.row, shared.col, shared.data)), strict=True
    ):
        if match[i] < 0 and j in free:
            match[i], overlap[i] = j, size
            free.remove(j)
    unmatched = [i for i, j in enumerate(match) if j < 0]
    for i, j in zip(unmatched, sorted(free), strict=False):  # pairs that share nothing
        match[i] = j
    return np.array(match), np.array(overlap)
