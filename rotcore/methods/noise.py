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
"""It returns the axes that the method would find in some bare rows."""

NULL_DRAWS = 100
"""Of components, directions or sets of words. Few dimensions take several fits to give so many."""
MOST_FITS = 10
FEWEST_UNSEEN, MOST_UNSEEN = 1000, 30_000
SPIKE = 5
"""Any one word can be given an axis of its own, so no word counts for more than the fifth."""
GAUSSIAN_TAIL = math.sqrt(2 / math.pi)
MARGIN = 0.3
"""On top of the null's gain over a Gaussian: its fit is quick, and the real one goes further."""


def noisy_poles(
    model: Embedding, axes: Floats, roughly: RoughFit, searches: bool, progress: Progress
) -> Mask:
    """r × 2: the negative pole, then the positive. A real pole is sharp, or coherent.

    The test runs on the rows that the fit saw, so that it has had the same chance to overfit them.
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
    sharp = tails(columns) > max(_bound(null), float(np.quantile(tails(at_random), 0.99)))
    seen = len(fitting_places(model))
    if searches and len(model) >= seen + FEWEST_UNSEEN:
        sharp |= _is_sharp_unseen(model, seen, axes, random)
    return ~(sharp | _is_coherent(rows, columns, random))


def tails(columns: Floats) -> Floats:
    """For r × n, the weight of each side: its part of the third moment."""
    weights = []
    for column in columns:
        scores = (column - column.mean()) / max(column.std(), 1e-6)
        ends = np.partition(scores, (SPIKE - 1, -SPIKE))
        scores = scores.clip(ends[SPIKE - 1], ends[-SPIKE])
        squares = np.square(scores)
        weights.append([-np.minimum(scores, 0) @ squares, np.maximum(scores, 0) @ squares])
    return np.asarray(np.array(weights) / columns.shape[1])


def _bound(null: Floats) -> float:
    return float(null.max() + MARGIN * (null.max() - min(null.min(), GAUSSIAN_TAIL)))


def _is_sharp_unseen(
    model: Embedding, seen: int, axes: Floats, random: np.random.Generator
) -> Mask:
    """A small topic may have too few words among those fitted, and show itself in the others."""
    unseen = np.setdiff1d(np.arange(len(model)), spread_evenly(len(model), seen))
    columns = project(model.select(unseen[spread_evenly(len(unseen), MOST_UNSEEN)]), axes)
    weights = random.standard_normal((NULL_DRAWS, len(columns)), np.float32)
    deviations = np.array([column.std() for column in columns]).clip(1e-6)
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
    """Once each word is sent in a random direction, as far from the mean as it was."""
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
    """As columns."""
    axes = turn.T.astype(np.float32)
    columns = parallel.each(lambda run: axes @ rows[run].T, blocks(*rows.shape))
    return mapped.side_by_side(columns, (len(axes), len(rows)))


def _is_coherent(rows: Floats, columns: Floats, random: np.random.Generator) -> Mask:
    """Whether the top words are more alike than any random direction's.

    SVD's contrasts have no heavy tail. With their variance, as alike as most is enough.
    """

    def tops(column: Floats) -> list[Floats]:
        return [rows[largest(sign * column, COHERENCE_WORDS)] for sign in (-1, 1)]

    def likeness(words: Floats) -> float:
        return mean_cosine(unit_rows(words))

    count, dimensions = rows.shape
    # Marchenko and Pastur's edge: the most variance that a direction has in isotropic noise.
    # It holds in the limit, hence the tenth more.
    edge = (
        1.1
        * np.sum(row_lengths(rows) ** 2.0)
        / rows.size
        * (1 + math.sqrt(dimensions / count)) ** 2
    )
    to_white = whitening(spread_of(rows)).astype(np.float32)
    at_random = (
        random.standard_normal((NULL_DRAWS, to_white.shape[1]), np.float32) @ to_white.T @ rows.T
    )
    by_chance = [likeness(words) for column in at_random for words in tops(column)]
    sets = (random.choice(count, COHERENCE_WORDS, replace=False) for _ in range(3 * NULL_DRAWS))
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
