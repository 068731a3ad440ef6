"""A fitted co-clustering, and the ways of reading it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rotcore.base.arrays import Floats, Ints, largest
from rotcore.base.errors import require_count
from rotcore.coclusters.counts import Counts
from rotcore.coclusters.factors import Factors, distributions, predict

LEAST_SHARE = 0.01
"""A pair is no example of a transition that explains only this share of its count, or less."""
FREQUENCY_POWER = 0.25
"""A typical member's count weighs by this small power, so that its membership matters most."""
TINY_TOTAL = 1e-300
"""A class's total is raised to this, so that an empty class is not divided by zero."""


@dataclass(frozen=True, eq=False, repr=False)
class Coclustering:
    """A fit of p(b|a) = Σ p(c|a) p(d|c) p(b|d), for a row a and a column b.

    The row classes c and the column classes d are numbered from the largest. Each factor's rows sum
    to 1.
    """

    counts: Counts
    membership: Floats
    """p(c|a), rows × row classes."""
    transition: Floats
    """p(d|c), row classes × column classes."""
    emission: Floats
    """p(b|d), column classes × columns."""
    singular_values: Floats
    steps: int
    perplexity: float | None
    """The perplexity of the held-out counts, or None if none could be held out."""
    unigram_perplexity: float | None

    def __repr__(self) -> str:
        return "<Coclustering into {} row and {} column classes>".format(*self.transition.shape)

    @cached_property
    def column_membership(self) -> Floats:
        """p(d|b), columns × column classes."""
        shares = self.counts.matrix.sum(axis=1) @ self.membership @ self.transition
        return distributions(self.emission.T * shares)

    def typical_rows(self, count: int = 10) -> list[list[str]]:
        """Return the names of up to `count` typical members of each row class."""
        return _typical(self.counts.rows, self.membership, self.counts.matrix.sum(axis=1), count)

    def typical_columns(self, count: int = 10) -> list[list[str]]:
        """Return the names of up to `count` typical members of each column class."""
        totals = self.counts.matrix.sum(axis=0)
        return _typical(self.counts.columns, self.column_membership, totals, count)

    def next_after(self, row: int) -> Floats:
        """Return the fitted p(b|a) of every column b, for one row a."""
        return np.asarray(self.membership[row] @ self.transition @ self.emission)

    @cached_property
    def _predicted(self) -> Floats:
        return predict(Factors(self.membership, self.transition, self.emission), self.counts.matrix)

    def pairs(
        self, row_class: int, column_class: int, observed: bool = False, count: int = 12
    ) -> list[tuple[str, str, float]]:
        """Return the pairs that add most to one transition, each with its whole count.

        Only pairs that were seen are listed. With `observed`, each name is in its likeliest class.
        """
        cells = self.counts.matrix.tocoo()
        through = self.membership[cells.row, row_class] * self.emission[column_class, cells.col]
        share = through * self.transition[row_class, column_class] / self._predicted
        if observed:
            share = (
                1.0 * (self._cell_classes[0] == row_class) * (self._cell_classes[1] == column_class)
            )
        # The share is squared, since a frequent pair that belongs elsewhere is a poor example.
        best = largest(np.where(share > LEAST_SHARE, cells.data * share**2, 0), count)
        return [
            (
                self.counts.rows[cells.row[i]],
                self.counts.columns[cells.col[i]],
                float(cells.data[i]),
            )
            for i in best
            if share[i] > LEAST_SHARE
        ]

    @cached_property
    def _cell_classes(self) -> tuple[Ints, Ints]:
        """The likeliest row class and column class of each non-zero cell."""
        cells = self.counts.matrix.tocoo()
        row_classes = self.membership.argmax(axis=1)
        column_classes = self.column_membership.argmax(axis=1)
        return row_classes[cells.row], column_classes[cells.col]

    @cached_property
    def observed(self) -> Floats:
        """The transitions in the counts themselves, with each name in its likeliest class.

        The fit explains a word that is followed in two ways by splitting its membership, so its
        own transitions are nearly one to one.
        """
        totals = np.zeros(self.transition.shape)
        np.add.at(totals, self._cell_classes, self.counts.matrix.data)
        return np.asarray(totals / np.maximum(totals.sum(axis=1, keepdims=True), TINY_TOTAL))

    def sorted_by_class(self, size: int = 120) -> tuple[Ints, Ints]:
        """Return the indices of the `size` rows and columns with most counts, grouped by class."""
        matrix = self.counts.matrix
        rows, columns = largest(matrix.sum(axis=1), size), largest(matrix.sum(axis=0), size)
        return (
            rows[np.argsort(self.membership[rows].argmax(axis=1), kind="stable")],
            columns[np.argsort(self.column_membership[columns].argmax(axis=1), kind="stable")],
        )


def _typical(names: list[str], membership: Floats, totals: Floats, count: int) -> list[list[str]]:
    """Return the members of each class that are surely in it and not too rare to recognise.

    A name is a member of its likeliest class alone, so a class can have none.
    """
    require_count("count", count)
    home = membership.argmax(axis=1)
    typical = []
    for index, shares in enumerate(membership.T):
        members: Ints = np.flatnonzero(home == index)
        best = largest(shares[members] * totals[members] ** FREQUENCY_POWER, count)
        typical.append([names[row] for row in members[best]])
    return typical
