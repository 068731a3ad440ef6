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

TOP, TRANSLATED = 30, 5
HINT, STRONG = 0.05, 0.5
"""A p or a correlation that is too good to say that the other model has nothing like it."""
PART = 0.6
"""Of the strongest part's correlation. A weaker one is only a related topic."""


@dataclass(frozen=True)
class Own:
    """The real components of one model that are not simply shared."""

    split: dict[int, list[int]]
    """Each with the several that it becomes in the other model."""
    only: list[int]
    """Those of which the other model explains least come first."""
    related: list[int]
    """No match is proven, but the other model has something like it."""
    untested: list[int]
    """Too few of their top words have a translation."""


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
    """A component that has no match of its own is a part of its nearest, if that is significant."""
    nearest, taken = back.nearest, set(partners.values())
    parts = {k: [j] for k, j in partners.items() if not theirs[j].all()}
    strength = np.abs(back.correlation)
    for j in np.flatnonzero(discoveries(back.p(nearest))).tolist():
        k = int(nearest[j])
        facing = theirs[j] if back.correlation[j, k] > 0 else theirs[j][::-1]
        is_comparable = strength[j, k] >= PART * strength[:, k].max()
        if j not in taken and is_comparable and (~ours[k] & ~facing).any():
            parts.setdefault(k, []).append(j)
    several = sorted((k for k in parts if parts[k][1:]), key=lambda k: -strength[parts[k], k].min())
    return {k: parts[k] for k in several}


def _translated(rotation: Rotation, k: int, is_noise: Mask, side: Side) -> int:
    signs = (sign for sign, noisy in zip((-1, 1), is_noise, strict=True) if not noisy)
    tops = (pole_rows(rotation.coordinates[:, k], sign, TOP).tolist() for sign in signs)
    return max(sum(row in side.pairs_of for row in rows) for rows in tops)
