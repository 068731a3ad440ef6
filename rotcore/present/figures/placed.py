"""The figure of placed words: laid out once, for a picture or for the screen."""

import math
from dataclasses import dataclass, field

import numpy as np

from rotcore.base.arrays import Floats
from rotcore.base.wording import visible
from rotcore.present.figures.canvas import FAINT, INK, MARGIN, Canvas, fitted, width_of
from rotcore.present.figures.charts import ACCENT, COLOURS, GREY, NEGATIVE, POSITIVE
from rotcore.present.figures.labelling import label_boxes
from rotcore.present.files.spreadsheet import Row
from rotcore.questions.placing import Axis, Placement

SIZE, SMALL, LINE, ROW = 14, 12, 17, 22
HEAD, FOOT, EDGE = 26, 46, 14
GROUPS = (ACCENT, COLOURS["Varimax"], COLOURS["ICA"], POSITIVE, NEGATIVE, GREY)


@dataclass(frozen=True)
class Text:
    x: float
    y: float
    """Of its middle."""
    text: str
    align: str = "start"
    size: int = SMALL
    colour: str = FAINT
    item: int | None = None
    """The one that it labels."""


@dataclass
class Drawing:
    width: int
    height: float = 0
    lines: list[tuple[float, float, float, float, float]] = field(default_factory=list)
    """From x, y to x, y, and how strong."""
    dots: list[tuple[float, float, str]] = field(default_factory=list)
    texts: list[Text] = field(default_factory=list)


@dataclass(frozen=True)
class Scale:
    """From values, with zero among them, to places."""

    values: Floats
    start: float
    end: float

    @property
    def reach(self) -> tuple[float, float]:
        low, high = min(float(self.values.min()), 0), max(float(self.values.max()), 0)
        padding = 0.07 * (high - low) or 0.01
        return low - padding, high + padding

    def __call__(self, value: float) -> float:
        low, high = self.reach
        return self.start + (value - low) / (high - low) * (self.end - self.start)

    def ticks(self) -> list[tuple[float, str]]:
        low, high = self.reach
        rough = (high - low) / max(min(abs(self.end - self.start) / 70, 8), 3)
        unit = 10.0 ** math.floor(math.log10(rough))
        step = next(size * unit for size in (1, 2, 5, 10) if size * unit >= rough)
        values = (step * at for at in range(math.ceil(low / step), math.floor(high / step) + 1))
        return [(self(value), f"{value:.6g}".replace("-", "−")) for value in values]


def drawing(placed: Placement, width: int) -> Drawing:
    figure = Drawing(width)
    names = [name for name in dict.fromkeys(placed.groups) if name]
    colours = {"": GREY if names else ACCENT}
    x, top = 0.0, 0.0
    for number, name in enumerate(names):
        colours[name], shown = GROUPS[number % len(GROUPS)], fitted(visible(name), SIZE, 200)
        if x + width_of(shown, SIZE) + 16 > width or not number:
            x, top = 0, top + ROW
        figure.dots.append((x + 6, top - ROW / 2, colours[name]))
        figure.texts.append(Text(x + 16, top - ROW / 2, shown, size=SIZE))
        x += width_of(shown, SIZE) + 34
    labels = [visible(" ".join(label[:400].split())) for label in placed.labels]
    draw = _scatter if placed.axes[1:] else _rows
    draw(figure, placed.axes, labels, [colours[group] for group in placed.groups], top)
    return figure


def _ends(figure: Drawing, axis: Axis, left: float, y: float) -> None:
    room = (figure.width - left) / 2 - 24
    low, high = (fitted(visible(end), SIZE, room) for end in axis.ends)
    figure.texts.append(Text(left, y, f"← {low}", "start", SIZE, NEGATIVE))
    figure.texts.append(Text(figure.width, y, f"{high} →", "end", SIZE, POSITIVE))


def _across(figure: Drawing, axis: Axis, scale: Scale, top: float, bottom: float) -> None:
    for x, text in scale.ticks():
        figure.lines.append((x, top, x, bottom, 0.5 if text == "0" else 0.12))
        figure.texts.append(Text(x, bottom + 11, text, "middle"))
    title = fitted(visible(axis.title), SMALL, figure.width)
    figure.texts.append(Text(figure.width, bottom + 32, title, "end"))
    figure.height = bottom + FOOT


def _rows(
    figure: Drawing, axes: list[Axis], labels: list[str], colours: list[str], top: float
) -> None:
    [axis] = axes
    labels = [fitted(label, SIZE, 0.5 * figure.width) for label in labels]
    left = max(width_of(label, SIZE) for label in labels) + EDGE
    scale = Scale(axis.values, left, figure.width - EDGE)
    _ends(figure, axis, left if figure.width - left > 400 else 0, top + HEAD / 2)
    _across(figure, axis, scale, top + HEAD, top + HEAD + ROW * len(labels))
    for row, at in enumerate(np.argsort(-axis.values, kind="stable").tolist()):
        x, y = scale(float(axis.values[at])), top + HEAD + ROW * (row + 0.5)
        figure.lines += [(left, y, figure.width - EDGE, y, 0.07), (scale(0), y, x, y, 0.6)]
        figure.dots.append((x, y, colours[at]))
        figure.texts.append(Text(left - EDGE, y, labels[at], "end", SIZE, INK, at))


def _scatter(
    figure: Drawing, axes: list[Axis], labels: list[str], colours: list[str], top: float
) -> None:
    """It grows downward until every label has room."""
    across, up = axes
    left, room = 42, figure.width - 42
    labels = [fitted(label, SIZE, min(0.45 * room, 260)) for label in labels]
    widths = np.array([width_of(label, SIZE) + 4 for label in labels])
    height, boxes = max(0.55 * room, 400, 1.8 * LINE * widths.sum() / room) / 1.3, None
    x = Scale(across.values, EDGE, room - EDGE)
    while boxes is None:
        height *= 1.3
        y = Scale(up.values, height, 0)
        points = np.array([(x(a), y(b)) for a, b in zip(across.values, up.values, strict=True)])
        boxes = label_boxes(points, widths, LINE, (room, height))

    low, high = (fitted(visible(end), SIZE, room - 24) for end in up.ends)
    title = fitted(visible(up.title), SMALL, room)
    figure.texts.append(Text(left, top + LINE / 2, title))
    top += LINE + HEAD
    figure.texts.append(Text(left, top - HEAD / 2, f"↑ {high}", "start", SIZE, POSITIVE))
    figure.texts.append(Text(left, top + height + HEAD / 2, f"↓ {low}", "start", SIZE, NEGATIVE))
    for place, text in y.ticks():
        figure.lines.append(
            (left, top + place, figure.width, top + place, 0.5 if text == "0" else 0.12)
        )
        figure.texts.append(Text(left - 6, top + place, text, "end"))
    bottom = top + height + HEAD
    _across(figure, across, Scale(across.values, left + EDGE, figure.width - EDGE), top, bottom)
    _ends(figure, across, left, figure.height + 4)
    figure.height += HEAD
    origin = np.array([left, top])
    for at, (point, box) in enumerate(
        zip(points + origin, boxes + np.tile(origin, 2), strict=True)
    ):
        nearest = point.clip(box[:2], box[2:])
        if np.linalg.norm(nearest - point) > 9:
            figure.lines.append((point[0], point[1], nearest[0], nearest[1], 0.45))
        figure.dots.append((point[0], point[1], colours[at]))
        # Towards its point, since the width is only a generous guess.
        sides = {box[0]: "start", (box[0] + box[2]) / 2: "middle", box[2]: "end"}
        side = min(sides, key=lambda place: abs(place - point[0]))
        figure.texts.append(
            Text(side, (box[1] + box[3]) / 2, labels[at], sides[side], SIZE, INK, at)
        )


def svg(placed: Placement, title: str = "", credit: str = "") -> bytes:
    figure, figure_title = drawing(placed, 920), "; ".join(axis.title for axis in placed.axes)
    canvas, top = Canvas(figure.width + 2 * MARGIN), 76 if title else MARGIN
    canvas.text(MARGIN, 54, fitted(visible(title), 24, figure.width), 24, bold=True)
    for x, y, to_x, to_y, strength in figure.lines:
        canvas.line(MARGIN + x, top + y, MARGIN + to_x, top + to_y, strength)
    for x, y, colour in figure.dots:
        canvas.box(MARGIN + x - 4, top + y - 4, 8, 8, colour, 1)
    for each in figure.texts:
        baseline = top + each.y + 0.35 * each.size
        canvas.text(MARGIN + each.x, baseline, each.text, each.size, each.colour, align=each.align)
    return canvas.svg(top + figure.height, visible(title or figure_title), credit)


def listing(placed: Placement) -> list[Row]:
    """Return the places as rows for a spreadsheet, with the headings first."""
    body = zip(placed.labels, placed.groups, *placed.coordinates.T.tolist(), strict=True)
    return [["label", "list", *(axis.title for axis in placed.axes)], *body]
