"""Whether notes follow their components when the vocabulary is halved."""

import numpy as np

import rotcore
from benchmarks.inputs import retrainings
from benchmarks.measure import report
from rotcore.components.annotations import blank, places

WORDS = 5000
"""Half of the model's vocabulary."""
SAME, OTHER = 0.9, 0.5
"""Components count as the same above the first correlation, and as different below the second."""


def run():
    model = retrainings()[0]
    shuffled = np.random.default_rng(0).permutation(model.words[:WORDS])
    null = rotcore.Embedding(shuffled, model.vectors[:WORDS])
    for method in ("svd", "varimax", "ica"):
        before, after = (rotcore.rotate(each, method) for each in (model, model.first(WORDS)))
        size = len(before)
        notes = [blank(before, k) for k in range(size)]
        both = np.corrcoef(before.coordinates[:WORDS].T, after.coordinates.T)
        likeness, found = np.abs(both[:size, size:]), places(notes, after)
        lasting = np.flatnonzero(likeness.max(axis=1) > SAME)
        followed = sum(found[k] == likeness[k].argmax() for k in lasting)
        report(f"{method}: notes that follow", followed, f"of {len(lasting)} components that last")
        wrong = sum(to is not None and likeness[k, to] < OTHER for k, to in enumerate(found))
        report(f"{method}: on a component that correlates below {OTHER}", wrong, f"of {size}")
        by_chance = size - places(notes, rotcore.rotate(null, method)).count(None)
        report(f"{method}: attached when the words are shuffled", by_chance, at_most=0)
