"""Where each point's label goes, so that no two overlap and none hides a point."""

import math
from collections.abc import Iterator

import numpy as np

from rotcore.base.arrays import Floats

DOT = 5
"""The room that a point takes, on each side."""
RINGS = (7, 16, 28, 44, 64, 90, 120, 160, 210, 280, 360, 460, 580)


def _ways_out() -> Iterator[tuple[float, float, float]]:
    """Yield a distance and a direction for each place, the nearest first, beside before above."""
    for ring in RINGS:
        count = 8 if ring < 20 else 24
        angles = (math.tau * turn / count for turn in range(count))
        for angle in sorted(angles, key=lambda angle: round(abs(math.sin(angle)), 6)):
            yield ring, math.cos(angle), math.sin(angle)


RING, ACROSS, DOWN = np.array(list(_ways_out())).T


def _around(point: Floats, width: float, height: float) -> Floats:
    """Return the top left corners of a label's places around its point, the best first."""
    left = RING * ACROSS + ((2 * ACROSS).clip(-1, 1) - 1) * width / 2
    return np.asarray(point + np.column_stack([left, RING * DOWN + (DOWN - 1) * height / 2]))


def _along_edges(point: Floats, width: float, height: float, size: tuple[float, float]) -> Floats:
    """Return corners down both edges, the nearest first, for points too crowded for the rings.

    A taller figure has more of these, so in the end every label finds room.
    """
    tops = np.arange(0, size[1], height)
    corners = np.array([(left, top) for top in tops for left in (0, size[0] - width)])
    return np.asarray(corners[np.linalg.norm(corners - point, axis=1).argsort(kind="stable")])


def label_boxes(
    points: Floats, widths: Floats, height: float, size: tuple[float, float]
) -> Floats | None:
    """Left, top, right and bottom for each point; None if they do not all fit in `size`."""
    taken = np.vstack([np.hstack([points - DOT, points + DOT]), np.zeros((len(points), 4))])
    distances = np.linalg.norm(points[:, None] - points, axis=2)
    crowded_first = np.argsort(-np.exp(-distances / 40).sum(axis=1), kind="stable")
    for at in crowded_first.tolist():
        label = points[at], widths[at], height
        corners = np.vstack([_around(*label), _along_edges(*label, size)])
        boxes = np.hstack([corners, corners + np.array([widths[at], height])])
        is_inside = (boxes[:, :2] >= 0).all(axis=1) & (boxes[:, 2:] <= size).all(axis=1)
        hits = (boxes[:, None, :2] < taken[:, 2:]) & (boxes[:, None, 2:] > taken[:, :2])
        is_free = is_inside & (hits.sum(axis=2).max(axis=1) < 2)
        if not is_free.any():
            return None
        taken[len(points) + at] = boxes[is_free.argmax()]
    return taken[len(points) :]
