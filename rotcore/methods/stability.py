"""How little each component depends on the choice of words."""

from dataclasses import dataclass

import numpy as np

from rotcore.base import mapped, parallel
from rotcore.base.arrays import Floats, Ints, Mask, largest
from rotcore.base.errors import RotcoreError
from rotcore.base.progress import Progress
from rotcore.methods.coder import Coder
from rotcore.methods.method import Method
from rotcore.methods.projection import all_columns
from rotcore.methods.scores import COHERENCE_WORDS, SET_WORDS, coherence, incidence, pole_rows
from rotcore.methods.spectrum import spectrum
from rotcore.models.embedding import Embedding

HALVES = 5
"""Stability is a mean over so many random halves. Each costs a fit."""


@dataclass(frozen=True)
class Refits:
    stability: Floats
    """Each axis's mean correlation with its match."""
    is_stable: Mask
    """Whether each component is likely to survive a retraining.

    It survives if 10 of a pole's top 15 words are in the top 50 of one pole of the other run.
    """


@parallel.own_threads()
def refits(
    model: Embedding,
    coder: Coder,
    coordinates: Floats,
    method: Method,
    dims: int | None,
    progress: Progress,
) -> Refits:
    """Fit again on random halves of the rows, and return how much is left of each component.

    The forecast of survival is the share of a pole's top words that the refits keep, plus the
    coherence of the centred words.
    """
    from scipy.optimize import linear_sum_assignment

    whole = spectrum(model)
    tops = [[pole_rows(y, sign, COHERENCE_WORDS) for sign in (-1, 1)] for y in coordinates.T]
    random, done = np.random.default_rng(0), np.zeros(HALVES)
    halves = [np.sort(random.permutation(len(model))[: (len(model) + 1) // 2]) for _ in done]
    if not coder.keeps_cosines and len(halves[0]) < 2:
        raise RotcoreError(f"There are too few {model.noun}s to refit {method.title} on half.")

    def on_half(index: int) -> tuple[Floats, Floats]:
        def step(share: float) -> None:
            done[index] = share
            progress(float(done.mean()))

        half = model.select(halves[index])
        refit = method.refit(half, spectrum(half), dims, step)
        likeness = coder.correlations(refit, whole)
        ours, theirs = linear_sum_assignment(likeness, maximize=True)
        matched = np.zeros(len(tops))
        matched[ours] = likeness[ours, theirs]
        kept = _kept(model, refit, tops) if method.is_fitted else np.zeros((len(tops), 2))
        step(1)
        return matched, kept

    run = map if mapped.is_large(model.vectors.size) else parallel.side_by_side
    stability, kept = zip(*run(on_half, range(HALVES)), strict=True)
    forecast = np.mean(kept, axis=0).max(axis=1) + coherence(model, coordinates, without_mean=True)
    is_early = np.arange(len(tops)) < method.most_stable
    return Refits(np.mean(stability, axis=0), (forecast >= method.stable_from) & is_early)


def _kept(model: Embedding, refit: Coder, tops: list[list[Ints]]) -> Floats:
    """Return, for each pole, the largest share of its top words in the top 50 of one new pole."""
    columns = all_columns(model, refit.projector(model), refit.axes.shape[1])
    theirs = [largest(sign * column, SET_WORDS) for column in columns for sign in (-1, 1)]
    ours = [rows for poles in tops for rows in poles]
    shared = incidence(ours, len(model)) @ incidence(theirs, len(model)).T
    return np.asarray(shared.max(axis=1).toarray().reshape(-1, 2) / COHERENCE_WORDS)
