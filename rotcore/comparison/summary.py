"""What both models know, what one splits into several, and what only one has."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rotcore.base.arrays import Mask
from rotcore.comparison.agreement import Agreement, discoveries
from rotcore.comparison.pairing import DICTIONARY, LEXICON, Pairing, Side
from rotcore.components.rotation import Rotation
from rotcore.methods.scores import pole_rows
from rotcore.naming.descriptions import Description

TOP = 30
"""So many of a pole's top words are checked for translations: those on which its name rests."""
TRANSLATED = 5
"""With fewer translations among them, a component's lack of a match shows nothing."""
HINT = 0.05
"""If a component's nearest has a p below this, the other model may have something like it."""
STRONG = 0.5
"""The same holds if they correlate above this, since with few components the test passes little."""
PART = 0.6
"""A part of a split needs this share of the strongest part's correlation.

A weaker one is only a related topic.
"""


@dataclass(frozen=True)
class Own:
    """The real components of one model that are not simply shared."""

    split: dict[int, list[int]]
    """Each component that splits, with the several that it becomes in the other model."""
    only: list[int]
    """The components that only this model has. Those that the other explains least come first."""
    related: list[int]
    """The components that have no proven match, but resemble one of the other model's."""
    untested: list[int]
    """The components of which too few top words have a translation to tell."""


@dataclass(frozen=True)
class Summary:
    both: list[tuple[int, int]]
    """The significant matches, strongest first."""
    a: Own
    b: Own


def summary_of(
    rotations: tuple[Rotation, Rotation],
    descriptions: tuple[Sequence[Description], Sequence[Description]],
    pairing: Pairing,
    agreement: Agreement,
    both: list[tuple[int, int]],
) -> Summary:
    """Return each model's real components sorted by how the other model has them, if at all."""
    noisy_poles = [
        np.array([[each.negative.is_noise, each.positive.is_noise] for each in side])
        for side in descriptions
    ]
    partners = dict(both), {j: k for k, j in both}
    views = agreement, agreement.reversed
    splits = [
        _splits(views[1 - side], partners[side], noisy_poles[side], noisy_poles[1 - side])
        for side in (0, 1)
    ]

    def own(side: int, rows: Side) -> Own:
        parts = {part for each in splits[1 - side].values() for part in each}
        placed = {*partners[side], *splits[side], *parts}
        real = np.flatnonzero(~noisy_poles[side].all(axis=1)).tolist()
        left = sorted(set(real) - placed, key=lambda k: views[side].explained[k])
        view, names = views[side], {each.leading.name for each in descriptions[1 - side]} - {None}
        is_near = (view.p(view.nearest) < HINT) | (np.abs(view.correlation).max(axis=1) > STRONG)
        related = [k for k in left if is_near[k] or descriptions[side][k].leading.name in names]
        untested = [
            k
            for k in sorted(set(left) - set(related))
            if pairing.kind in (LEXICON, DICTIONARY)
            and _translated(rotations[side], k, noisy_poles[side][k], rows) < TRANSLATED
        ]
        return Own(
            splits[side],
            [k for k in left if k not in (*related, *untested)],
            sorted(related),
            untested,
        )

    return Summary(both, own(0, pairing.a), own(1, pairing.b))


def _splits(
    back: Agreement, partners: dict[int, int], ours: Mask, theirs: Mask
) -> dict[int, list[int]]:
    """Return each of our components that the other model splits, with its parts there.

    `back` is the agreement as seen from the other model, and `ours` and `theirs` mark the noisy
    poles. A component of theirs with no match of its own is a part of its nearest, if that is
    significant.
    """
    nearest, taken = back.nearest, set(partners.values())
    parts = {k: [j] for k, j in partners.items() if not theirs[j].all()}
    strength = np.abs(back.correlation)
    for j in np.flatnonzero(discoveries(back.p(nearest))).tolist():
        k = int(nearest[j])
        facing = theirs[j] if back.correlation[j, k] > 0 else theirs[j][::-1]
        is_comparable = strength[j, k] >= PART * strength[:, k].max()
        if j not in taken and is_comparable and (~ours[k] & ~facing).any():
            parts.setdefault(k, []).append(j)
    several = sorted(
        (k for k in parts if len(parts[k]) > 1), key=lambda k: -strength[parts[k], k].min()
    )
    return {k: parts[k] for k in several}


def _translated(rotation: Rotation, k: int, is_noise: Mask, side: Side) -> int:
    """Return how many top words have a translation, on the real pole that has most."""
    signs = (sign for sign, noisy in zip((-1, 1), is_noise, strict=True) if not noisy)
    tops = (pole_rows(rotation.coordinates[:, k], sign, TOP).tolist() for sign in signs)
    return max(sum(row in side.pairs_of for row in rows) for rows in tops)
