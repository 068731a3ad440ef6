"""A component, or a whole overview, as an SVG picture to post or print."""

import math
import textwrap
from collections.abc import Iterable, Mapping

from rotcore.base.wording import counted, quoted, visible
from rotcore.components.component import Pole
from rotcore.methods.table import METHODS
from rotcore.naming.descriptions import PoleDescription
from rotcore.naming.overview import UNNAMED, Entry, fold_away
from rotcore.present.figures.canvas import (
    FAINT,
    GAP,
    INK,
    MARGIN,
    Canvas,
    fitted,
    width_of,
    wrapped,
)
from rotcore.present.figures.charts import GREY, NEGATIVE, POSITIVE
from rotcore.present.figures.palette import theme_colour
from rotcore.present.report import Report

PADDING = 10
COLUMN, LINE, NAME_SIZE = 222, 19, 14
MOST_UNNAMED, FEW = 30, 20


def picture(report: Report) -> bytes:
    if report.shown and len(report.shown) == 1:
        return _component(report)
    is_few = report.shown and (
        report.is_picked or len(report.shown) <= min(FEW, len(report.rotation) - 1)
    )
    return _few(report) if is_few else _overview(report)


def _few(report: Report) -> bytes:
    """A row for each component: its name, and the words of its leading pole."""
    canvas, left, y = Canvas(1000), 340, 84.0
    room = 1000 - MARGIN - PADDING - left
    canvas.text(MARGIN, 62, fitted(visible(report.title), 30, 1000 - 2 * MARGIN), 30, bold=True)
    for component, description, annotation in report.entries():
        about = description.leading
        pole = component.poles[about is description.positive]
        name = (
            visible(annotation.name.strip())
            or about.name
            or (about.title if about.is_noise or (not pole.model.kind.is_clustered) else UNNAMED)
        )
        lines = list(
            wrapped(
                _with_commas(list(report.glossed(pole).values()))
                if pole.model.kind.is_clustered
                else _abridged(pole.words[:2]),
                16,
                room,
            )
        )
        note = _note_lines(annotation.text, 14, room)
        height = 22 * max(len(lines), 2) + 20 * len(note) + 18
        canvas.box(MARGIN, y, 1000 - 2 * MARGIN, height, theme_colour(about.theme or ""), 0.13)
        canvas.text(MARGIN + PADDING, y + 26, fitted(name, 18, left - MARGIN - 30), 18, bold=True)
        place = " · ".join(filter(None, [str(component.k), about.theme]))
        canvas.text(MARGIN + PADDING, y + 46, place, 13, FAINT)
        for number, line in enumerate(lines):
            canvas.text(left, y + 26 + 22 * number, line, 16)
        for number, line in enumerate(note):
            canvas.text(left, y + 26 + 22 * len(lines) + 20 * number, line, 14, FAINT)
        y += height + 7
    return canvas.svg(y, visible(report.title), report.about.acknowledgement)


def _note_lines(note: str, size: float, room: float) -> list[str]:
    """Return a person's note, whole, in lines that fit."""
    lines: list[str] = []
    for paragraph in note.splitlines():
        # Scripts with no spaces would otherwise be one long word, and be cut off.
        squares = int(room / width_of("漢", size))
        pieces = textwrap.wrap(visible(paragraph.strip()), squares, break_on_hyphens=False)
        lines += wrapped(" ".join(pieces).split(), size, room)
    return lines


def _notes(canvas: Canvas, y: float, notes: Iterable[str]) -> float:
    """Draw notes across the picture, and return the height below them."""
    for note in notes:
        y += 8
        for line in _note_lines(note, 15, canvas.width - 2 * MARGIN):
            y += 21
            canvas.text(MARGIN, y, line, 15)
    return y


def _abridged(texts: list[str]) -> list[str]:
    """As words, for breaking into lines."""
    return [word for text in texts for word in quoted(" ".join(text[:400].split()), 150).split()]


def _with_commas(items: list[str]) -> list[str]:
    return [f"{item}," for item in items[:-1]] + items[-1:]


def _component(report: Report) -> bytes:
    [(component, description, annotation)] = report.entries()
    canvas, room = Canvas(1000), 1000 - 2 * MARGIN
    method = METHODS[report.rotation.method].title
    place = [report.about.title, f"{method} component {component.k}", description.leading.theme]
    canvas.text(MARGIN, 48, fitted(visible(" · ".join(filter(None, place))), 15, room), 15, FAINT)
    title = visible(annotation.name.strip() or description.title)
    canvas.text(MARGIN, 88, fitted(title, 30, room), 30, bold=True)
    weights = [1 if description.of(pole.sign).is_noise else 2.4 for pole in component.poles]
    left, bottom = float(MARGIN), 0.0
    for pole, weight in zip(component.poles, weights, strict=True):
        width = (room - 24) * weight / sum(weights)
        about = description.of(pole.sign)
        bottom = max(bottom, _pole(canvas, pole, about, report.glossed(pole), left, width))
        left += width + 24
    bottom = _notes(canvas, bottom, filter(str.strip, [annotation.text]))
    clusters = f"A box is a cluster of words, at a cosine of {report.threshold:g}."
    clusters = "" if (not report.rotation.model.kind.is_clustered) else clusters
    return canvas.svg(bottom, title, f"{clusters} {report.about.acknowledgement}")


def _pole(
    canvas: Canvas,
    pole: Pole,
    about: PoleDescription,
    glossed: Mapping[str, str],
    left: float,
    width: float,
) -> float:
    colour = GREY if about.is_noise else POSITIVE if pole.sign > 0 else NEGATIVE
    size, ink = (13, FAINT) if about.is_noise else (19, INK)
    heading = " · ".join(
        filter(None, [f"{pole.name.title()} pole", "noise" if about.is_noise else about.name])
    )
    canvas.box(left, 112, width, 3, colour, 1)
    canvas.text(left, 140, fitted(heading, 17, width), 17, ink, bold=True)
    x, y, row_height = left, 154.0, 0.0
    # Noise has no clusters worth a box each.
    clusters = [pole.words] if about.is_noise and pole.words else pole.clusters
    if not pole.model.kind.is_clustered:
        size, clusters = (
            min(size, 15),
            [[text] for text in dict.fromkeys(pole.words)][: 4 if about.is_noise else 10],
        )
    for cluster in clusters:
        words = [word for word in pole.words if word in cluster]
        items = [glossed[word] for word in words]
        items = _abridged(cluster) if (not pole.model.kind.is_clustered) else _with_commas(items)
        lines = list(wrapped(items, size, width - 2 * PADDING))
        box = (
            max(width_of(line, size) for line in lines) + 2 * PADDING,
            1.5 * size * len(lines) + 10,
        )
        if x > left and x + box[0] > left + width:
            x, y, row_height = left, y + row_height + 7, 0
        canvas.box(x, y, *box, colour, 0.13)
        for number, line in enumerate(lines):
            canvas.text(x + PADDING, y + 5 + size * (1.08 + 1.5 * number), line, size, ink)
        x, row_height = x + box[0] + 7, max(row_height, box[1])
    return canvas.paragraph(left, y + row_height + 6, about.evidence or "", 13, width)


def _overview(report: Report) -> bytes:
    overview, model = report.overview, report.rotation.model
    shown = set(range(len(report.rotation)) if report.shown is None else report.shown)
    themes = {
        theme: [entry for entry in entries if entry.k in shown]
        for theme, entries in overview.themes(report.names).items()
    }
    if sum(map(len, themes.values())) > len(themes.get(UNNAMED, [])) + MOST_UNNAMED:
        themes.pop(UNNAMED, None)
    crowds = fold_away(themes)
    columns = _columns({theme: entries for theme, entries in themes.items() if entries})
    canvas = Canvas(2 * MARGIN + max(len(columns), 4) * (COLUMN + GAP) - GAP)
    title, room = visible(overview.heading(report.about.title)), canvas.width - 2 * MARGIN
    canvas.text(MARGIN, 62, fitted(title, 34, room), 34, bold=True)
    facts = (
        f"{counted(len(model), model.noun)} × {counted(model.dimensions, 'dimension')}, rotated by "
        f"{METHODS[report.rotation.method].title}. {overview.summary}"
    )
    facts += "" if len(shown) == len(report.rotation) else f" Drawn from {len(shown):,} of them."
    facts += "".join(
        f" Not shown: {theme.lower()} ({len(each):,})." for theme, each in crowds.items()
    )
    top = bottom = canvas.paragraph(MARGIN, 70, facts, 16, room) + 22
    for number, column in enumerate(columns):
        y = top
        for theme, entries in column:
            y = _theme(canvas, MARGIN + number * (COLUMN + GAP), y, theme, entries) + GAP
        bottom = max(bottom, y)
    notes = (
        f"{annotation.name.strip() or description.title} ({component.k}): {annotation.text}"
        for component, description, annotation in report.entries()
        if annotation.text.strip()
    )
    return canvas.svg(_notes(canvas, bottom - GAP, notes), title, report.about.acknowledgement)


def _columns(themes: dict[str, list[Entry]]) -> list[list[tuple[str, list[Entry]]]]:
    """In order, in columns that make the picture about 16 by 10. A long theme runs on."""
    heading = 2.4  # in lines, with the gaps
    total = sum(len(entries) + heading for entries in themes.values())
    count = max(round(math.sqrt(total / 6)), 1)
    height = total / count
    while True:
        columns: list[list[tuple[str, list[Entry]]]] = [[]]
        used = 0.0
        for theme, entries in themes.items():
            while entries:
                fits = int(height - used - heading)
                if used and fits < len(entries) and min(fits, len(entries) - fits) < 3:
                    fits = len(entries) - 3 if fits >= 3 and len(entries) >= 6 else 0
                if fits > 0:
                    columns[-1].append((theme, entries[:fits]))
                    used += len(entries[:fits]) + heading
                    entries = entries[fits:]
                if entries:
                    columns.append([])
                    used = 0
        if len(columns) <= count:
            return columns
        height += 0.5


def _theme(canvas: Canvas, x: float, y: float, theme: str, entries: list[Entry]) -> float:
    height = LINE * len(entries) + 36
    canvas.box(x, y, COLUMN, height, theme_colour(theme), 0.13)
    canvas.text(
        x + PADDING,
        y + 22,
        fitted(theme, 17, COLUMN - PADDING),
        16,
        theme_colour(theme, 0.3),
        bold=True,
    )
    for number, entry in enumerate(entries):
        name, hint = entry.text, entry.hint
        room = COLUMN - PADDING
        size = NAME_SIZE if width_of(name, NAME_SIZE) <= room else 12
        name = fitted(name, size, room)
        has_room = width_of(f"{name} ", size) + width_of(hint, 0.85 * size) <= room
        canvas.text(x + PADDING, y + 42 + LINE * number, name, size, after=hint if has_room else "")
    return y + height
