"""A fitted co-clustering, and the ways of reading it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rotcore.base.arrays import Floats, Ints, largest
from rotcore.base.errors import require_count
from rotcore.coclusters.counts import Counts
from rotcore.coclusters.factors import Factors, distributions, predict


@dataclass(frozen=True, eq=False, repr=False)
class Coclustering:
    """Classes are numbered from the largest. Each factor's rows sum to 1."""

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
    """On held-out counts; None for a table that is not counts."""
    unigram_perplexity: float | None

    def __repr__(self) -> str:
        return "<Coclustering into {} row and {} column classes>".format(*self.transition.shape)

    @cached_property
    def column_membership(self) -> Floats:
        """p(d|b), columns × column classes."""
        shares = self.counts.matrix.sum(axis=1) @ self.membership @ self.transition
        return distributions(self.emission.T * shares)

    def typical_rows(self, count: int = 10) -> list[list[str]]:
        return _typical(self.counts.rows, self.membership, self.counts.matrix.sum(axis=1), count)

    def typical_columns(self, count: int = 10) -> list[list[str]]:
        totals = self.counts.matrix.sum(axis=0)
        return _typical(self.counts.columns, self.column_membership, totals, count)

    def next_after(self, row: int) -> Floats:
        """p(b|a) for one row."""
        return np.asarray(self.membership[row] @ self.transition @ self.emission)

    @cached_property
    def _predicted(self) -> Floats:
        return predict(Factors(self.membership, self.transition, self.emission), self.counts.matrix)

    def pairs(
        self, row_class: int, column_class: int, observed: bool = False, count: int = 12
    ) -> list[tuple[str, str, float]]:
        """The real pairs that put the most into one transition, each with its whole count."""
        cells = self.counts.matrix.tocoo()
        through = self.membership[cells.row, row_class] * self.emission[column_class, cells.col]
        share = through * self.transition[row_class, column_class] / self._predicted
        if observed:
            share = (
                1.0 * (self._cell_classes[0] == row_class) * (self._cell_classes[1] == column_class)
            )
        # A frequent pair that mostly belongs elsewhere is a poor example.
        best = largest(np.where(share > 0.01, cells.data * share**2, 0), count)
        return [
            (
                self.counts.rows[cells.row[i]],
                self.counts.columns[cells.col[i]],
                float(cells.data[i]),
            )
            for i in best
            if share[i] > 0.01
        ]

    @cached_property
    def _cell_classes(self) -> tuple[Ints, Ints]:
        cells = self.counts.matrix.tocoo()
        return self.membership.argmax(axis=1)[cells.row], self.column_membership.argmax(axis=1)[
            cells.col
        ]

    @cached_property
    def observed(self) -> Floats:
        """The transitions in the counts themselves, with each name in its likeliest class.

        The fit explains a word that is followed in two ways by splitting its membership, so its
        own transitions are nearly one to one.
        """
        totals = np.zeros(self.transition.shape)
        np.add.at(totals, self._cell_classes, self.counts.matrix.data)
        return np.asarray(totals / np.maximum(totals.sum(axis=1, keepdims=True), 1e-300))

    def sorted_by_class(self, size: int = 120) -> tuple[Ints, Ints]:
        """The heaviest rows and columns, with those of one class together."""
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
        best = largest(shares[members] * totals[members] ** 0.25, count)
        typical.append([names[row] for row in members[best]])
    return typical
