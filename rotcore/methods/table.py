"""The table of methods."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from rotcore.base.arrays import Floats
from rotcore.base.errors import RotcoreError
from rotcore.base.progress import Progress
from rotcore.methods import ica, varimax
from rotcore.methods.ascent import ROUGH
from rotcore.methods.svd import Spectrum
from rotcore.models.embedding import Embedding

Fit = Callable[[Embedding, Spectrum, Floats, Progress, float | None], tuple[Floats, str]]
"""To axes within a basis, and why the search stopped. The last is a tolerance, if not the usual."""


@dataclass(frozen=True)
class Method:
    title: str
    good_for: str
    turn: Fit | None = None
    """None keeps the basis as it is."""
    roughly: Callable[[Floats, Progress], Floats] = lambda rows, _: np.eye(rows.shape[1])
    """The axes that a quick fit gives to bare rows."""
    refit_tolerance: float | None = None
    """Where a rougher fit forecasts stability as well."""
    stable_from: float = math.inf
    """Of the share of top words that refits keep, plus their centred coherence."""
    most_stable: float = math.inf
    """Later SVD components can outlast a refit, but training's own noise still mixes them."""
    from_svd: bool = True
    orthogonal: bool = True
    """If not, the words are centred too, and cosines change."""


METHODS = {
    "source": Method(
        "Source",
        "The model's own axes, as training left them: about as readable as random ones.",
        from_svd=False,
    ),
    "svd": Method(
        "SVD",
        "Gathers the broadest contrasts into the first few dozen components, which survive "
        "retraining; the rest read worse than chance.",
        stable_from=0.85,
        most_stable=19,
    ),
    "varimax": Method(
        "Varimax",
        "Makes most components readable, and like SVD only turns the space.",
        varimax.fit,
        varimax.roughly,
        stable_from=0.96,
    ),
    "ica": Method(
        "ICA",
        "Finds the sharpest topics, one pole each. Its axes are not orthogonal, so cosines change.",
        ica.fit,
        ica.roughly,
        refit_tolerance=ROUGH,
        stable_from=1.02,
        orthogonal=False,
    ),
}


def method_named(name: str) -> Method:
    if not isinstance(name, str) or name not in METHODS:
        raise RotcoreError(f"There is no method {name!r}. Choose from {', '.join(METHODS)}.")
    return METHODS[name]
