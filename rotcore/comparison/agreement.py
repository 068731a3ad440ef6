"""How every component of one rotation goes with every one of another, and whether by chance."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rotcore.base.arrays import Floats, Ints, Mask
from rotcore.comparison.pairing import Pairing
from rotcore.components.rotation import Rotation
from rotcore.methods.fastica import spread_of

FALSE_DISCOVERIES = 0.05
"""At most this share of the matches that are called significant are expected to be chance."""
SPIKE = 10
"""A few stray pairs must not make a match.

So the ten most extreme values on each side are first drawn in to the tenth.
"""
ROWS_PER_SPIKE = 20
"""With few pairs, only one in so many is drawn in, so that a real pole is not flattened."""
LEAST_DEVIATION = 1e-6
"""A component that varies less over the pairs is constant, and correlates with nothing."""
RIDGE = 1e-6
"""This is added to the diagonal of the correlations, so that they can always be inverted."""


def discoveries(p: Floats) -> Mask:
    """Return which of the p-values are significant, by Benjamini and Hochberg's rule."""
    ordered = np.sort(p)
    passing = ordered[ordered <= FALSE_DISCOVERIES * np.arange(1, len(p) + 1) / len(p)]
    return np.asarray(p <= passing.max(initial=-1))


def _standardised(rows: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Return the rows with each column standardised, and the columns' deviations.

    The most extreme values are drawn in first. Each row is multiplied by the root of its weight, so
    that products of columns give weighted correlations.
    """
    spike = min(SPIKE, 1 + len(rows) // ROWS_PER_SPIKE)
    ends = np.partition(np.ascontiguousarray(rows.T), (spike - 1, -spike), axis=1)
    rows = rows.clip(ends[:, spike - 1], ends[:, -spike])
    rows -= weights @ rows / len(rows)
    rows *= np.sqrt(weights)[:, None]
    deviations = np.sqrt(np.mean(np.square(rows), axis=0, dtype=np.float64))
    rows /= np.where(deviations > LEAST_DEVIATION, deviations, np.inf).astype(np.float32)
    return rows, deviations


@dataclass(frozen=True, eq=False)
class Agreement:
    """The correlations between two models' components, over pairs of rows that mean the same."""

    within: tuple[Floats, Floats]
    """The correlations among each model's own components."""
    deviations: tuple[Floats, Floats]
    correlation: Floats
    """The correlation of each of the first model's components with each of the second's."""
    pairs: int = 0

    @classmethod
    def of(cls, a: Rotation, b: Rotation, pairing: Pairing) -> "Agreement":
        ours, our_deviations = _standardised(pairing.a.averaged(a.coordinates), pairing.weights)
        theirs, their_deviations = _standardised(pairing.b.averaged(b.coordinates), pairing.weights)
        correlation = (ours.T @ theirs).astype(np.float64) / len(ours)
        within = spread_of(ours), spread_of(theirs)
        return cls(within, (our_deviations, their_deviations), correlation.clip(-1, 1), len(ours))

    @cached_property
    def reversed(self) -> "Agreement":
        """The same agreement, with the two models swapped."""
        return Agreement(self.within[::-1], self.deviations[::-1], self.correlation.T, self.pairs)

    @property
    def nearest(self) -> Ints:
        """For each component, the one of the second model with which it correlates most."""
        return np.asarray(np.abs(self.correlation).argmax(axis=1))

    def p(self, match: Ints) -> Floats:
        """Return, for each match, the chance that a randomly turned second model would do as well.

        A component has a vector of covariances with the second model's r components. Turning that
        model turns this vector and keeps its length. So the share of its squared length that falls
        on one axis follows Beta(½, (r − 1) / 2). p is r times that tail, since any axis could have
        been the match.

        This is done with the model as it is, and with its components at equal variance. The larger
        p counts.
        """
        from scipy.special import betainc

        size, p = self.correlation.shape[1], np.zeros(len(match))
        if size < 2:
            return p + 1
        for squares in (self.correlation**2, (self.correlation * self.deviations[1]) ** 2):
            share = squares[np.arange(len(match)), match] / squares.sum(axis=1).clip(1e-300)
            p = np.maximum(p, size * betainc((size - 1) / 2, 0.5, (1 - share).clip(0)))
        return np.where(match < 0, 1, p.clip(max=1))

    @cached_property
    def explained(self) -> Floats:
        """The share of each component's variance that the second model explains, as adjusted R²."""
        rows, size = self.pairs, len(self.within[1])
        among = self.within[1] + RIDGE * np.eye(size)
        share = np.sum(self.correlation.T * np.linalg.solve(among, self.correlation.T), axis=0)
        return np.asarray((1 - (1 - share) * (rows - 1) / max(rows - size - 1, 1e-9)).clip(0, 1))

    def matched(self) -> Ints:
        """Return each component's match, or −1 if none is left.

        The strongest free pair goes first.
        """
        match = np.full(len(self.correlation), -1)
        strength = np.abs(self.correlation)
        while (strength >= 0).any():  # each round takes all that are one another's best
            best = strength.argmax(axis=1)
            is_mutual = strength.argmax(axis=0)[best] == np.arange(len(best))
            ours = np.flatnonzero(is_mutual & (match < 0) & (strength.max(axis=1) >= 0))
            match[ours] = best[ours]
            strength[ours], strength[:, best[ours]] = -1, -1
        return match
