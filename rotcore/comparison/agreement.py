"""How every component of one rotation goes with every one of another, and whether by chance."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rotcore.base.arrays import Floats, Ints, Mask
from rotcore.comparison.pairing import Pairing
from rotcore.components.rotation import Rotation
from rotcore.methods.fastica import spread_of

FALSE_DISCOVERIES = 0.05
SPIKE = 10
"""No row counts for more than the tenth, so that a few stray pairs cannot make a match."""


def discoveries(p: Floats) -> Mask:
    """Benjamini and Hochberg's."""
    ordered = np.sort(p)
    passing = ordered[ordered <= FALSE_DISCOVERIES * np.arange(1, len(p) + 1) / len(p)]
    return np.asarray(p <= passing.max(initial=-1))


def _standardised(rows: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Times the roots of the weights; and the deviations."""
    spike = min(SPIKE, 1 + len(rows) // 20)
    ends = np.partition(np.ascontiguousarray(rows.T), (spike - 1, -spike), axis=1)
    rows = rows.clip(ends[:, spike - 1], ends[:, -spike])
    rows -= weights @ rows / len(rows)
    rows *= np.sqrt(weights)[:, None]
    deviations = np.sqrt(np.mean(np.square(rows), axis=0, dtype=np.float64))
    rows /= np.where(deviations > 1e-6, deviations, np.inf).astype(np.float32)
    return rows, deviations


@dataclass(frozen=True, eq=False)
class Agreement:
    within: tuple[Floats, Floats]
    """The correlations among each model's own components."""
    deviations: tuple[Floats, Floats]
    correlation: Floats
    """r₁ × r₂."""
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
        return Agreement(self.within[::-1], self.deviations[::-1], self.correlation.T, self.pairs)

    @property
    def nearest(self) -> Ints:
        return np.asarray(np.abs(self.correlation).argmax(axis=1))

    def p(self, match: Ints) -> Floats:
        """That any component of a randomly turned second model would do as well as each match.

        A turn only turns a component's vector of covariances, so the share of its square that one
        axis gets has a beta distribution. The model is turned both as it is and at equal variances.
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
        """Of each component's variance, by all of the second model's: adjusted R²."""
        rows, size = self.pairs, len(self.within[1])
        among = self.within[1] + 1e-6 * np.eye(size)
        share = np.sum(self.correlation.T * np.linalg.solve(among, self.correlation.T), axis=0)
        return np.asarray((1 - (1 - share) * (rows - 1) / max(rows - size - 1, 1e-9)).clip(0, 1))

    def matched(self) -> Ints:
        """One to one, the strongest first; −1 where none is left."""
        match = np.full(len(self.correlation), -1)
        strength = np.abs(self.correlation)
        while (strength >= 0).any():  # each round takes all that are one another's best
            best = strength.argmax(axis=1)
            is_mutual = strength.argmax(axis=0)[best] == np.arange(len(best))
            ours = np.flatnonzero(is_mutual & (match < 0) & (strength.max(axis=1) >= 0))
            match[ours] = best[ours]
            strength[ours], strength[:, best[ours]] = -1, -1
        return match
