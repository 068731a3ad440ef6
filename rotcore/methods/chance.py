"""The scores that random directions get, beside which a component's own are shown."""

import numpy as np

from rotcore.base.computation import Computation
from rotcore.methods import scores
from rotcore.methods.projection import project
from rotcore.models.embedding import Embedding, once_per_model

CHANCE = Computation("chance")
RANDOM_DIRECTIONS = 100
"""So many give a steady mean. They are orthogonal, so a model of fewer dimensions gets fewer."""


@once_per_model
def chance(model: Embedding) -> dict[str, float]:
    """Return the mean coherence and normalized interpretability of seeded random directions."""
    count = min(model.dimensions, RANDOM_DIRECTIONS)
    axes = np.linalg.qr(np.random.default_rng(0).standard_normal((model.dimensions, count)))[0]
    coordinates = project(model, axes).T
    measures = scores.coherence, scores.normalized_interpretability
    return {each.__name__: float(each(model, coordinates).mean()) for each in measures}
