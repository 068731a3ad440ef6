"""The clusters among a pole's words."""

import numpy as np

from rotcore.base.arrays import Floats
from rotcore.models.embedding import Embedding

THRESHOLD = 0.6
"""In a usual model, a word joins a cluster if its cosine with the cluster's mean is above this."""
USUAL_MEAN_COSINE = 0.25
"""The mean cosine between the words of word2vec, GloVe and their like stays below this."""
LEAST_GAP = 1e-5
"""The threshold stays so far below 1, which no cosine could exceed."""


def greedy_clusters(vectors: Floats, threshold: float) -> list[list[int]]:
    """Return clusters of unit rows, as lists of their positions.

    Each row in turn joins the first cluster whose mean has a cosine with it above the threshold, or
    else starts a new one.
    """
    cosines = vectors.astype(np.float64) @ vectors.T
    clusters: list[list[int]] = []
    # For each cluster's sum of vectors: its product with every row, and its squared length.
    products, squares = np.zeros_like(cosines), np.zeros(len(vectors))
    for row in range(len(vectors)):
        count = len(clusters)
        lengths = np.sqrt(np.maximum(squares[:count], 0))
        near = np.flatnonzero(np.minimum(products[:count, row], lengths) > threshold * lengths)
        home = int(near[0]) if len(near) else count
        if home == count:
            clusters.append([])
        clusters[home].append(row)
        squares[home] += 2 * products[home, row] + cosines[row, row]
        products[home] += cosines[row]
    return clusters


def usual_threshold(model: Embedding) -> float:
    """Return `THRESHOLD`, raised by as much as a common direction raises all the model's cosines.

    It comes to 0.81 for a model whose mean cosine is 0.6.
    """
    excess = max(model.mean_cosine - USUAL_MEAN_COSINE, 0) / (1 - USUAL_MEAN_COSINE)
    gap = max(1 - np.sqrt(excess + (1 - excess) * THRESHOLD**2), LEAST_GAP)
    # A person sees the threshold, so its gap to 1 keeps only two significant digits.
    return round(1 - float(f"{gap:.2g}"), 6)
