"""Placed words, as a figure and as rows."""

from rotcore.present import Row
from rotcore.present.figures.kinds import LabelledPoints, Scale
from rotcore.questions.placing import Placement


def points(placed: Placement, title: str = "") -> LabelledPoints:
    """Return the placed words as labelled points, with each label on one line."""
    labels = [" ".join(label[:400].split()) or label for label in placed.labels]
    scales = (Scale(axis.title, axis.ends, axis.values) for axis in placed.axes)
    return LabelledPoints(title, labels, placed.groups, *scales)


def listing(placed: Placement) -> list[Row]:
    """Return the places as rows for a spreadsheet, with the headings first."""
    body = zip(placed.labels, placed.groups, *placed.coordinates.T.tolist(), strict=True)
    return [["label", "list", *(axis.title for axis in placed.axes)], *body]
