"""Clustering the rows and columns of a matrix of counts at once."""

from typing import Any, NamedTuple

import numpy as np

from rotcore.base.computation import Computation
from rotcore.base.errors import LimitError, require_count, require_type
from rotcore.base.limits import Limits, current_limits
from rotcore.base.progress import Progress, checked, part
from rotcore.coclusters.counts import Counts
from rotcore.coclusters.factors import Factors, em_step, predict, svd_start, truncated_svd
from rotcore.coclusters.result import Coclustering
from rotcore.formats import READING

COCLUSTERING = Computation("co-clustering", after=(READING,))

CLASSES = 20
"""The number of classes on each side, by default."""
SPARE_VALUES = 20
"""So many singular values beyond the fit's own are found, to show if more classes would help."""
HELD_OUT = 0.1
"""The share of the counts that is held out, to choose the number of EM steps by."""
UNIGRAM_MIX = 0.01
"""The unigram distribution's share in a prediction, so that no held-out pair is impossible."""
MOST_STEPS = 60
"""The search for the best number of EM steps ends here, even if the perplexity still falls."""
FIXED_STEPS = 30
"""The number of EM steps where nothing can be held out, as in a table of fractions."""
STILL_FALLING = 0.9999
"""Steps go on while one of the last two perplexities is below this share of the earlier best.

A smaller gain is not worth more steps.
"""
UNIGRAM_PSEUDOCOUNT = 0.5
"""It is added to each column's total, since all of a column's counts may have been held out."""
PROGRESS_DECAY = 0.9
"""The number of steps is not known ahead, so each shrinks the work that is left by this factor."""


class Validation(NamedTuple):
    steps: int
    perplexity: float | None = None
    unigram_perplexity: float | None = None


def cocluster(
    counts: Counts,
    row_clusters: int = CLASSES,
    column_clusters: int = CLASSES,
    *,
    progress: Progress | None = None,
) -> Coclustering:
    """Factor p(column | row) through classes of rows and classes of columns."""
    progress = checked(progress)
    require_type(counts, Counts, "rotcore.load_counts or rotcore.Counts")
    check_classes(counts, row_clusters, column_clusters, current_limits())
    validation = validate(counts, row_clusters, column_clusters, part(progress, 0, 0.5))
    svd = truncated_svd(counts.matrix, max(row_clusters, column_clusters) + SPARE_VALUES)
    factors, values = svd_start(counts.matrix, svd, row_clusters, column_clusters), svd.values
    del svd  # its vectors are larger than the factors
    for step in range(1, validation.steps + 1):
        factors = em_step(factors, counts.matrix)
        progress(0.5 + 0.5 * step / validation.steps)
    return Coclustering(counts, *_largest_first(factors, counts), values, *validation)


def check_classes(counts: Counts, row_classes: int, column_classes: int, limits: Limits) -> None:
    """Raise LimitError if a side has more classes than it has names, or than the limits allow."""
    for kind, classes, names in (
        ("row", row_classes, counts.rows),
        ("column", column_classes, counts.columns),
    ):
        require_count(f"{kind}_clusters", classes)
        most = min(limits.classes, len(names), limits.class_values // len(names))
        if classes > most:
            past = f"{classes:,} {kind} classes is past the limit of {most:,}."
            if classes > len(names):
                past = f"There are {len(names):,} {kind}s, too few for {classes:,} classes."
            raise LimitError(past, **{f"{kind}s": most})


def validate(
    counts: Counts, row_classes: int, column_classes: int, progress: Progress
) -> Validation:
    """Return the number of EM steps that best predicts held-out counts, with its perplexity.

    EM overfits small counts, so the counts that it is fitted on cannot tell when to stop.
    """
    training, held = counts.matrix.copy(), counts.matrix.copy()
    if counts.are_whole:
        held.data = (
            np.random.default_rng(0).binomial(held.data.astype(np.int64), HELD_OUT).astype(float)
        )
        training.data -= held.data
        held.eliminate_zeros()
        training.eliminate_zeros()
    if not (counts.are_whole and held.nnz and training.nnz):
        return Validation(FIXED_STEPS)
    totals = training.sum(axis=0) + UNIGRAM_PSEUDOCOUNT
    unigram = (totals / totals.sum())[held.indices]

    def perplexity(predicted: Any) -> float:
        mixed = (1 - UNIGRAM_MIX) * predicted + UNIGRAM_MIX * unigram
        return float(np.exp(-np.average(np.log(mixed), weights=held.data)))

    rank = max(row_classes, column_classes)
    factors = svd_start(training, truncated_svd(training, rank), row_classes, column_classes)
    scores: list[float] = []
    while len(scores) < MOST_STEPS and (
        len(scores) < 3 or min(scores[-2:]) < STILL_FALLING * min(scores[:-2])
    ):
        factors = em_step(factors, training)
        scores.append(perplexity(predict(factors, held)))
        progress(1 - PROGRESS_DECAY ** len(scores))
    return Validation(int(np.argmin(scores)) + 1, min(scores), perplexity(unigram))


def _largest_first(factors: Factors, counts: Counts) -> Factors:
    """Return the factors with each side's classes in falling order of the counts that they hold."""
    row_mass = counts.matrix.sum(axis=1) @ factors.membership
    rows, columns = np.argsort(-row_mass), np.argsort(-(row_mass @ factors.transition))
    return Factors(
        factors.membership[:, rows],
        factors.transition[np.ix_(rows, columns)],
        factors.emission[columns],
    )
