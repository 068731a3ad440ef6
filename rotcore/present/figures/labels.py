"""Where the labels of points go, so that no two overlap and none hides a point.

textalloc chooses the places. This gives it the labels' sizes, and more room until all of them fit.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from textalloc.non_overlapping_boxes import get_non_overlapping_boxes

from rotcore.base.arrays import Floats
from rotcore.base.wording import visible
from rotcore.present.figures.fonts import width_of
from rotcore.present.figures.kinds import LabelledPoints
from rotcore.present.figures.typesetting import fitted

# Lengths are in ems of the labels' type, so that the screen and print share them.
LINE = 1.35
PADDING = 0.35
"""The blank on each side of a label. Two make more than two spaces, so neighbours read apart."""
DOT = 0.35
"""The room that a point takes on each side."""
WIDEST_LABEL, WIDEST_SHARE = 20, 0.45
"""A label is cut to this width, and to this share of the plot's, so that two fit side by side."""
CROWDING_DISTANCE = 3
"""Points within about this distance compete for room, so the labels of such points go first."""
NEAR = 0.8
"""A label further than this from its point is joined to it by a line."""
SEARCHES = ((4, 60), (14, 400), (40, 1000))
"""Each search's reach from a point, and how many places it tries. The first fits most labels."""
AIR, GROWTH = 2.8, 1.35
"""The plot starts with this many times its labels' area, and grows by this factor if they fail."""
MOST_HEIGHT_FOR_A_POINT = 1
"""Crowding stretches a plot no further than this, since no height would part a pile of points."""
PLAIN_SEARCH: dict[str, Any] = {
    **dict.fromkeys(["verbose", "draw_all", "draw_lines"], False),
    **dict.fromkeys(["avoid_label_lines_overlap", "avoid_crossing_label_lines"], False),
    **dict.fromkeys(["scatter_xy", "scatter_sizes", "text_scatter_sizes", "lines_xyxy"]),
    **dict.fromkeys(["direction", "priority_strategy"]),
}
"""textalloc's other settings, which have no defaults. All of them are turned off."""

Point = tuple[float, float]


@dataclass(frozen=True)
class Label:
    text: str
    x: float
    y: float
    anchor: str
    """The part of the label that is at x and nearest its point: "left", "center" or "right"."""


@dataclass(frozen=True)
class Arrangement:
    """Labels and the lines that lead to them, in the units of the points' own scales."""

    labels: list[Label]
    leaders: list[tuple[Point, Point]]
    x_range: Point
    y_range: Point
    height: float
    """The height that the plot needs, in the unit of its width."""


def arranged(figure: LabelledPoints, width: float, type_size: float) -> Arrangement:
    """Return the labels' places in a plot of this width. They do not overlap in a wider one."""
    room = width / type_size
    longest = min(WIDEST_SHARE * room, WIDEST_LABEL)
    texts = [fitted(visible(label), 1, longest) for label in figure.labels]
    widths = np.array([width_of(text, 1) + 2 * PADDING for text in texts])
    values = np.column_stack([figure.across.values, figure.y]).astype(np.float64)
    low, high = _ranges(values)

    if_even = AIR * LINE * widths.sum() / room
    if_crowded = if_even * _crowding((values[:, 1] - low[1]) / (high[1] - low[1]))
    height = max(0.6 * room, 28, if_even, min(if_crowded, MOST_HEIGHT_FOR_A_POINT * len(texts)))
    while True:
        unit = (high - low) / (room, height)
        points = (values - low) / unit
        if (boxes := _boxes(points, widths, room, height)) is not None:
            break
        height *= GROWTH

    def on_scales(place: Floats | Point) -> Point:
        x, y = (low + unit * place).tolist()
        return x, y

    labels, leaders = [], []
    for text, point, box in zip(texts, points, boxes, strict=True):
        # A browser's font may be narrower, so the label is fixed by the part nearest its point.
        left, right = box[0] + PADDING, box[2] - PADDING
        anchors = {"left": left, "center": (left + right) / 2, "right": right}
        anchor = min(anchors, key=lambda name: abs(anchors[name] - point[0]))
        labels.append(Label(text, *on_scales((anchors[anchor], box[1] + LINE / 2)), anchor))
        end = np.array([anchors[anchor], point[1].clip(box[1], box[3])])
        if np.linalg.norm(point.clip(box[:2], box[2:]) - point) > NEAR:
            leaders.append((on_scales(point), on_scales(end)))
    return Arrangement(labels, leaders, (low[0], high[0]), (low[1], high[1]), height * type_size)


def _ranges(values: Floats) -> tuple[Floats, Floats]:
    """Return the low and high ends of both scales, which take in zero and leave a border."""
    low, high = values.min(axis=0, initial=0), values.max(axis=0, initial=0)
    border = np.where(high > low, 0.08 * (high - low), 0.01)
    return low - border, high + border


def _crowding(heights: Floats) -> float:
    """Return how many times denser the middle half of the points is than an even spread.

    `heights` are shares of the plot's height.
    """
    lower, upper = np.quantile(heights, [0.25, 0.75])
    return 0.5 / max(float(upper - lower), 1e-9)


def _boxes(points: Floats, widths: Floats, width: float, height: float) -> Floats | None:
    """Return each label's left, bottom, right and top, or None if some label finds no room."""
    dots = np.hstack([points - DOT, points + DOT])
    boxes = np.full((len(points), 4), np.nan)
    distances = np.linalg.norm(points[:, None] - points, axis=2)
    crowded_first = np.argsort(-np.exp(-distances / CROWDING_DISTANCE).sum(axis=1), kind="stable")
    # The last search covers the plot with a grid of fixed spacing, so a taller plot always helps.
    everywhere = height, int(width * height / LINE**2)
    for reach, tries in (*SEARCHES, everywhere):
        is_waiting = np.isnan(boxes[:, 0])
        waiting = crowded_first[is_waiting[crowded_first]]
        across = width if (reach, tries) == everywhere else reach
        found, _ = get_non_overlapping_boxes(
            [(*points[at], widths[at], LINE, "") for at in waiting],
            xlims=(0, width),
            ylims=(0, height),
            # textalloc takes distances as shares of the width, and scales heights by this ratio.
            aspect_ratio=(reach / height) / (across / width),
            margin=0,
            min_distance=1.1 * DOT / width,
            max_distance=across / width,
            nbr_candidates=tries,
            scatter_plot_bbs=np.vstack([dots, boxes[~is_waiting]]),
            **PLAIN_SEARCH,
        )
        for left, bottom, length, _, _, number in found:
            boxes[waiting[number]] = left, bottom, left + length, bottom + LINE
        if len(found) == len(waiting):
            return boxes
    return None
