"""How many dimensions varimax and ICA should turn: as many as give components that reproduce."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from rotcore.base import parallel
from rotcore.base.arrays import Floats
from rotcore.base.progress import Progress, silent
from rotcore.methods import ica
from rotcore.methods.ascent import along, distinct_places
from rotcore.methods.svd import Spectrum, spectrum
from rotcore.methods.table import Method
from rotcore.models.embedding import Embedding

AUTO: Literal["auto"] = "auto"
Dims = int | Literal["auto"] | None

ROWS_EACH = 30
WIDEST = 1024
FEWEST = 5
STEP = 1.4
AGREEMENT = 0.8
NEAR_PEAK = 0.9


@dataclass(frozen=True)
class Choice:
    dims: int | None
    reason: str


def without_search(model: Embedding, method: Method) -> Choice | None:
    if method.turn is None:
        return Choice(None, "Exact axes need no choice of dimensions.")
    each = len(model) // model.dimensions
    if each >= ROWS_EACH and model.dimensions <= WIDEST and not model.holds_texts:
        return Choice(None, f"There are {each:,} words for each, and {ROWS_EACH} are enough.")
    return None


def choose(
    model: Embedding, method: Method, progress: Progress = silent, found: Spectrum | None = None
) -> Choice:
    if choice := without_search(model, method):
        return choice
    directions = (found or spectrum(model)).directions
    rank = directions.shape[1]
    sizes = _ladder(min(rank, WIDEST, max(len(model) // 10, FEWEST)))
    if len(sizes) == 1:
        dims = None if sizes[0] == rank else sizes[0]
        return Choice(dims, "There are too few rows or dimensions to try other numbers.")
    places = distinct_places(model)
    np.random.default_rng(0).shuffle(places)
    rows = along(model, places, directions[:, : sizes[-1]])
    agreeing: dict[int, int] = {}
    for size in sizes:
        agreeing[size] = _reproduced(rows[:, :size])
        progress(size / sizes[-1])
        peak = max(agreeing, key=agreeing.__getitem__)
        if size > 2.5 * peak + 50 or agreeing[size] < 0.75 * agreeing[peak] - 3:
            break
    if not agreeing[peak]:
        return Choice(FEWEST, "No component is found in both halves of the rows, at any number.")
    # Within the count's own scatter, more dimensions keep more of the model.
    dims = max(each for each, count in agreeing.items() if count >= NEAR_PEAK * agreeing[peak])
    beyond = f", and {agreeing[size]} do at {size}" if size > dims else ""
    return Choice(
        None if dims == rank else dims,
        f"Fitted on two halves of the rows, {agreeing[dims]} components agree at {dims} "
        f"dimensions{beyond}.",
    )


def _ladder(most: int) -> list[int]:
    sizes = [FEWEST]
    while sizes[-1] < most:
        sizes.append(5 * int(np.ceil(sizes[-1] * STEP / 5 - 0.5 * (sizes[-1] > 10))))
    return [*(size for size in sizes if 1.15 * size < most), most]


@parallel.own_threads()
def _reproduced(rows: Floats) -> int:
    """How many of the components that ICA finds in the first half it also finds in the second."""
    if len(rows) < 2:
        return 0
    turns = [ica.roughly(half) for half in np.array_split(rows, 2)]
    if not all(turn.size for turn in turns):
        return 0
    mean = rows.mean(axis=0, dtype=np.float64)
    spread = ica.spread_of(rows) - np.outer(mean, mean)
    first, second = (turn / np.sqrt(np.sum(turn * (spread @ turn), axis=0)) for turn in turns)
    return int(np.sum(np.abs(first.T @ spread @ second).max(axis=1) > AGREEMENT))
