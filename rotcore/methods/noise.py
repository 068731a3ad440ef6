"""Which poles are more than the method would find where there is nothing to find."""

import math
from collections.abc import Callable

import numpy as np

from rotcore.base import mapped, parallel
from rotcore.base.arrays import Floats, Mask, blocks, largest, row_lengths, spread_evenly, unit_rows
from rotcore.base.progress import Progress, part
from rotcore.methods.ascent import distinct_places, fitting_places
from rotcore.methods.fastica import spread_of, whitening
from rotcore.methods.projection import project
from rotcore.methods.scores import COHERENCE_WORDS, mean_cosine
from rotcore.models.embedding import Embedding

RoughFit = Callable[[Floats, Progress], Floats]
"""It returns the axes that the method would find in a plain matrix of rows."""

NULL_DRAWS = 100
"""Chance is judged from so many components fitted to noise, or so many random directions."""
MOST_FITS = 10
"""In few dimensions it takes several fits to give `NULL_DRAWS`. This bounds their cost."""
FEWEST_UNSEEN = 1000
"""The rows that the fit did not see are tested only if there are enough to show a tail."""
MOST_UNSEEN = 30_000
"""At most so many of them are tested, to bound the cost."""
SPIKE = 5
"""One odd word can get an axis to itself.

So the five most extreme values on each side are first drawn in to the fifth.
"""
GAUSSIAN_TAIL = math.sqrt(2 / math.pi)
"""What `tails` gives for either side of a normal distribution."""
MARGIN = 0.3
"""A pole must beat noise by this share of what the fit to noise gained over a Gaussian.

That fit is a quick one, and the real fit goes further. Coherence gets the same margin over random
sets of words.
"""
BEATS_RANDOM = 0.99
"""A sharp pole must also have a heavier tail than this share of random directions."""
EDGE_ALLOWANCE = 1.1
"""Marchenko and Pastur's edge holds only in the limit, so a variance must pass it by a tenth."""
RANDOM_SETS = 3 * NULL_DRAWS
"""So many random sets of words show how alike unrelated words can be by chance."""
LEAST_DEVIATION = 1e-6
"""A column that varies less is constant but for rounding, which must not be scaled up."""


def noisy_poles(
    model: Embedding, axes: Floats, roughly: RoughFit, searches: bool, progress: Progress
) -> Mask:
    """Return r × 2 booleans: whether each negative and each positive pole is only noise.

    A pole is real if it is sharp, which means heavy-tailed, or if its top words are coherent. The
    test runs on the rows that the fit saw, so that a fit to noise has the same chance to overfit.
    """
    places = distinct_places(model)
    random = np.random.default_rng(0)
    runs = list(blocks(len(places), model.dimensions))
    mean = parallel.total(lambda run: model.unit(places[run]).sum(axis=0), runs, np.float64)
    mean = (mean / len(places)).astype(np.float32)
    centred = (model.unit(places[run]) - mean for run in runs)
    rows = mapped.stacked(centred, (len(places), model.dimensions))
    axes = axes.astype(np.float32)
    columns = _turned(rows, axes)
    spread = spread_of(columns.T)
    if len(rows) < 2 * COHERENCE_WORDS or not (to_white := whitening(spread)).size:
        return np.ones((len(columns), 2), bool)
    at_random = random.standard_normal((NULL_DRAWS, model.dimensions), np.float32) @ rows.T

    null = _tails_in_noise(columns.T, spread, to_white, mean @ axes, roughly, random, progress)
    sharp = tails(columns) > max(_bound(null), float(np.quantile(tails(at_random), BEATS_RANDOM)))
    seen = len(fitting_places(model))
    if searches and len(model) >= seen + FEWEST_UNSEEN:
        sharp |= _is_sharp_unseen(model, seen, axes, random)
    return ~(sharp | _is_coherent(rows, columns, random))


def tails(columns: Floats) -> Floats:
    """Return, for r × n coordinates, each side's part of the standardised third moment: r × 2."""
    weights = []
    for column in columns:
        scores = (column - column.mean()) / max(column.std(), LEAST_DEVIATION)
        ends = np.partition(scores, (SPIKE - 1, -SPIKE))
        scores = scores.clip(ends[SPIKE - 1], ends[-SPIKE])
        squares = np.square(scores)
        weights.append([-np.minimum(scores, 0) @ squares, np.maximum(scores, 0) @ squares])
    return np.asarray(np.array(weights) / columns.shape[1])


def _bound(null: Floats) -> float:
    """Return the tail that a pole must exceed, given the tails that were found in noise."""
    return float(null.max() + MARGIN * (null.max() - min(null.min(), GAUSSIAN_TAIL)))


def _is_sharp_unseen(
    model: Embedding, seen: int, axes: Floats, random: np.random.Generator
) -> Mask:
    """Return which poles are sharper than random mixtures of axes, on rows the fit did not see.

    A small topic may have too few words among those fitted, and show itself in the others.
    """
    unseen = np.setdiff1d(np.arange(len(model)), spread_evenly(len(model), seen))
    columns = project(model.select(unseen[spread_evenly(len(unseen), MOST_UNSEEN)]), axes)
    weights = random.standard_normal((NULL_DRAWS, len(columns)), np.float32)
    deviations = np.array([column.std() for column in columns]).clip(LEAST_DEVIATION)
    mixed = weights / deviations @ columns
    return tails(columns) > _bound(tails(mixed).max(axis=1))


def _tails_in_noise(
    centred: Floats,
    spread: Floats,
    to_white: Floats,
    mean: Floats,
    roughly: RoughFit,
    random: np.random.Generator,
    progress: Progress,
) -> Floats:
    """Return the heavier tail of each component that the method finds in noise.

    To make the noise, each row is sent in a random direction, as far from the mean as it was.
    Distances are measured after whitening.
    """
    whiten, from_white = to_white.astype(np.float32), (to_white.T @ spread).astype(np.float32)
    runs = list(blocks(*centred.shape))
    distances = list(parallel.each(lambda run: row_lengths(centred[run] @ whiten)[:, None], runs))

    def scattered(lengths: Floats) -> Floats:
        directions = unit_rows(random.standard_normal((len(lengths), len(from_white)), np.float32))
        return np.asarray(parallel.product(lengths * directions, from_white) + mean)

    fits = min(math.ceil(NULL_DRAWS / len(from_white)), MOST_FITS)
    found = []
    for fit in range(fits):
        null = mapped.stacked(map(scattered, distances), centred.shape)
        turn = roughly(null, part(progress, fit / fits, (fit + 1) / fits))
        found.append(tails(_turned(null, turn)).max(axis=1))
    return np.concatenate(found)


def _turned(rows: Floats, turn: Floats) -> Floats:
    """Return the rows' coordinates along the columns of `turn`, as r × n."""
    axes = turn.T.astype(np.float32)
    columns = parallel.each(lambda run: axes @ rows[run].T, blocks(*rows.shape))
    return mapped.side_by_side(columns, (len(axes), len(rows)))


def _is_coherent(rows: Floats, columns: Floats, random: np.random.Generator) -> Mask:
    """Return whether each pole's top words are more alike than those of any random direction.

    SVD's broad contrasts have no heavy tail, but have more variance than noise could. For such a
    component, it is enough to beat the median random direction.
    """

    def tops(column: Floats) -> list[Floats]:
        return [rows[largest(sign * column, COHERENCE_WORDS)] for sign in (-1, 1)]

    def likeness(words: Floats) -> float:
        return mean_cosine(unit_rows(words))

    count, dimensions = rows.shape
    # Marchenko and Pastur's edge: the most variance that a direction has in isotropic noise.
    edge = (
        EDGE_ALLOWANCE
        * np.sum(row_lengths(rows) ** 2.0)
        / rows.size
        * (1 + math.sqrt(dimensions / count)) ** 2
    )
    to_white = whitening(spread_of(rows)).astype(np.float32)
    at_random = (
        random.standard_normal((NULL_DRAWS, to_white.shape[1]), np.float32) @ to_white.T @ rows.T
    )
    by_chance = [likeness(words) for column in at_random for words in tops(column)]
    sets = (random.choice(count, COHERENCE_WORDS, replace=False) for _ in range(RANDOM_SETS))
    unrelated = (1 + MARGIN) * max(likeness(rows[chosen]) for chosen in sets)

    def hold_together(words: Floats, along: Floats, least: float) -> bool:
        # Words at one end of any axis are alike along it, so they must also be alike without it.
        return (
            likeness(words) > least and likeness(words - np.outer(words @ along, along)) > unrelated
        )

    least = np.where(
        np.vecdot(columns, columns) / count > edge, np.median(by_chance), max(by_chance)
    )
    return np.array(
        [
            [hold_together(words, along, bar) for words in tops(column)]
            for column, along, bar in zip(
                columns, unit_rows(parallel.product(columns, rows)), least, strict=True
            )
        ]
    )
