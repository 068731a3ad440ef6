"""A component, a few components or a whole overview, as a picture to post or print."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from rotcore.base.wording import counted, visible
from rotcore.components.component import Pole
from rotcore.methods.table import METHODS
from rotcore.naming.descriptions import PoleDescription
from rotcore.naming.overview import UNNAMED, Entry, fold_away
from rotcore.present.figures.fonts import width_of
from rotcore.present.figures.kinds import Box, Picture, Sheet, Text
from rotcore.present.figures.palette import FAINT, GREY, INK, NEGATIVE, POSITIVE, theme_colour
from rotcore.present.figures.typesetting import fitted, paragraph, wrapped
from rotcore.present.report import Report

WIDTH, GAP, PADDING = 920, 10, 10
COLUMN, LINE, NAME_SIZE = 222, 19, 14
FEW = 20
"""Up to this many components get a row each. More are drawn as an overview."""
POLE_TEXTS, NOISE_TEXTS = 10, 4
"""A slide has room for so many texts of a real pole. A pole that is noise needs fewer."""
MOST_UNNAMED = 30
"""An overview with more named poles than this leaves out the unnamed ones."""
SHORTEST_PART = 3
"""A theme is split between two columns only if each gets this many names, so none is stranded."""


@dataclass(frozen=True)
class Groups:
    """A pole's rows as lists of items. A line may break between any two items."""

    boxes: list[list[str]]
    brief: list[str]
    """What stands for the pole where it has only a few lines."""
    is_prose: bool
    """Whether the rows are sentences, which take smaller type and are not clustered."""


def groups_of(report: Report, pole: Pole, is_noise: bool) -> Groups:
    """Return a pole as groups of items to draw: its clusters of words, or its texts."""
    if not pole.model.kind.is_clustered:
        texts = list(map(pole.model.kind.item, dict.fromkeys(pole.words)))
        boxes = [text.split() for text in texts[: NOISE_TEXTS if is_noise else POLE_TEXTS]]
        return Groups(boxes, " ".join(texts[:2]).split(), is_prose=True)
    glossed = report.glossed(pole)

    def listed(cluster: list[str]) -> list[str]:
        items = [glossed[word] for word in pole.words if word in cluster]
        return [f"{item}," for item in items[:-1]] + items[-1:]

    # Noise has no clusters worth a box each.
    clusters = [pole.words] if is_noise and pole.words else pole.clusters
    return Groups(list(map(listed, clusters)), listed(pole.words), is_prose=False)


def picture(report: Report) -> Picture:
    """Return the picture that suits the number of components in a report."""
    if report.shown and len(report.shown) == 1:
        return _component(report)
    is_few = report.shown and (
        report.is_picked or len(report.shown) <= min(FEW, len(report.rotation) - 1)
    )
    return _few(report) if is_few else _overview(report)


def _credited(sheet: Sheet, report: Report, key: str = "") -> Picture:
    """Return the sheet as a picture, with `key` and the model's credit as its caption."""
    return Picture([sheet], f"{key} {report.about.acknowledgement} Drawn by rotcore.")


def _heading(text: str, x: float, y: float, size: float, room: float, colour: str = INK) -> Text:
    """Return a bold text, cut short if it is wider than `room`."""
    return Text(x, y, fitted(text, size, room, bold=True), size, colour, bold=True)


def _write(
    sheet: Sheet, x: float, y: float, lines: Iterable[str], size: float, colour: str = INK
) -> float:
    """Add lines below `y`, and return the baseline of the last."""
    for line in lines:
        y += 1.4 * size
        sheet.texts.append(Text(x, y, line, size, colour))
    return y


def _note_lines(note: str, size: float, room: float) -> list[str]:
    """Return a person's note, whole, in lines that fit."""
    parts = (visible(part.strip()) for part in note.splitlines())
    return [line for part in parts for line in paragraph(part, size, room)]


def _few(report: Report) -> Picture:
    """Return a picture with a row for each component: its name, and its leading pole's words."""
    sheet, left, y = Sheet(visible(report.title), WIDTH), 300, 50.0
    room = WIDTH - PADDING - left
    sheet.texts.append(_heading(sheet.title, 0, 28, 26, WIDTH))
    for component, description, annotation in report.entries():
        about = description.leading
        [pole] = (pole for pole in component.poles if pole.sign == description.sign)
        groups = groups_of(report, pole, about.is_noise)
        unnamed = about.title if about.is_noise or groups.is_prose else UNNAMED
        name = visible(annotation.name.strip()) or about.name or unnamed
        sheet.texts.append(_heading(name, PADDING, y + 26, 17, left - 2 * PADDING))
        place = " · ".join(filter(None, [str(component.k), about.theme]))
        sheet.texts.append(Text(PADDING, y + 46, fitted(place, 13, left - 2 * PADDING), 13, FAINT))
        bottom = _write(sheet, left, y + 4, wrapped(groups.brief, 16, room), 16)
        bottom = _write(sheet, left, bottom, _note_lines(annotation.text, 14, room), 14, FAINT)
        height = max(bottom - y, 48) + 14
        sheet.boxes.append(Box(0, y, WIDTH, height, theme_colour(about.theme or "")))
        y += height + 7
    return _credited(sheet, report)


def _component(report: Report) -> Picture:
    """Return one component's poles side by side. A pole that is noise gets less of the width."""
    [(component, description, annotation)] = report.entries()
    sheet = Sheet(visible(annotation.name.strip() or description.title), WIDTH)
    method = METHODS[report.rotation.method].title
    place = [report.about.title, f"{method} component {component.k}", description.leading.theme]
    where = fitted(visible(" · ".join(filter(None, place))), 15, WIDTH)
    sheet.texts.extend([Text(0, 16, where, 15, FAINT), _heading(sheet.title, 0, 54, 26, WIDTH)])
    weights = [1 if description.of(pole.sign).is_noise else 2.4 for pole in component.shown_poles]
    left, bottom, between, key = 0.0, 0.0, 24, ""
    for pole, weight in zip(component.shown_poles, weights, strict=True):
        width = (WIDTH - between * (len(weights) - 1)) * weight / sum(weights)
        about = description.of(pole.sign)
        groups = groups_of(report, pole, about.is_noise)
        bottom = max(bottom, _pole(sheet, pole, about, groups, left, width))
        left += width + between
        if not groups.is_prose:
            key = f"A box is a cluster of words, at a cosine of {report.threshold:g}."
    _write(sheet, 0, bottom + 8, _note_lines(annotation.text, 15, WIDTH), 15)
    return _credited(sheet, report, key)


def _pole(
    sheet: Sheet, pole: Pole, about: PoleDescription, groups: Groups, left: float, width: float
) -> float:
    """Add a pole's heading, boxes and evidence, and return the y at which they end."""
    if about.is_noise:
        colour, ink, size = GREY, FAINT, 13
    else:
        colour, ink = POSITIVE if pole.sign > 0 else NEGATIVE, INK
        size = 15 if groups.is_prose else 19
    heading = [f"{pole.name.title()} pole", "noise" if about.is_noise else about.name]
    sheet.boxes.append(Box(left, 76, width, 3, colour, opacity=1))
    sheet.texts.append(_heading(" · ".join(filter(None, heading)), left, 104, 16, width, ink))
    x, y, row_height = left, 118.0, 0.0
    for items in groups.boxes:
        lines = wrapped(items, size, width - 2 * PADDING)
        box_width = max(width_of(line, size) for line in lines) + 2 * PADDING
        if x > left and x + box_width > left + width:
            x, y, row_height = left, y + row_height + 7, 0
        height = _write(sheet, x + PADDING, y, lines, size, ink) - y + 0.7 * size
        sheet.boxes.append(Box(x, y, box_width, height, colour))
        x, row_height = x + box_width + 7, max(row_height, height)
    evidence = paragraph(about.evidence or "", 13, width)
    return _write(sheet, left, y + row_height + 6, evidence, 13, FAINT)


def _overview(report: Report) -> Picture:
    """Return the names of the real poles in a box for each theme, and the person's notes."""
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
    width = max(len(columns), 4) * (COLUMN + GAP) - GAP
    sheet = Sheet(visible(overview.heading(report.about.title)), width)
    sheet.texts.append(_heading(sheet.title, 0, 30, 30, width))
    facts = (
        f"{counted(len(model), model.noun)} × {counted(model.dimensions, 'dimension')}, rotated by "
        f"{METHODS[report.rotation.method].title}. {overview.summary}"
    )
    if len(shown) != len(report.rotation):
        facts += f" Drawn from {len(shown):,} of them."
    facts += "".join(
        f" Not shown: {theme.lower()} ({len(each):,})." for theme, each in crowds.items()
    )
    top = bottom = _write(sheet, 0, 38, paragraph(facts, 16, width), 16, FAINT) + 22
    for number, column in enumerate(columns):
        y = top
        for theme, entries in column:
            y = _theme(sheet, number * (COLUMN + GAP), y, theme, entries) + GAP
        bottom = max(bottom, y)
    for k in sorted(shown & set(report.annotations)):
        annotation = report.annotations[k]
        if annotation.text.strip():
            name = annotation.name.strip() or overview.descriptions[k].title
            lines = _note_lines(f"{name} ({k}): {annotation.text}", 15, width)
            bottom = _write(sheet, 0, bottom, lines, 15) + 8
    return _credited(sheet, report)


def _columns(themes: dict[str, list[Entry]]) -> list[list[tuple[str, list[Entry]]]]:
    """Return the themes in columns that make the picture about 16 by 10.

    A long theme continues in the next column.
    """
    heading = 2.4  # the height of a theme's heading and gaps, in lines
    total = sum(len(entries) + heading for entries in themes.values())
    count = max(round(math.sqrt(total / 6)), 1)
    height = total / count
    while True:
        columns: list[list[tuple[str, list[Entry]]]] = [[]]
        used = 0.0
        for theme, entries in themes.items():
            while entries:
                fits = int(height - used - heading)
                if used and fits < len(entries) and min(fits, len(entries) - fits) < SHORTEST_PART:
                    can_split = fits >= SHORTEST_PART and len(entries) >= 2 * SHORTEST_PART
                    fits = len(entries) - SHORTEST_PART if can_split else 0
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


def _theme(sheet: Sheet, x: float, y: float, theme: str, entries: list[Entry]) -> float:
    """Add a theme's box, and return the y at which it ends."""
    height, left, room = LINE * len(entries) + 36, x + PADDING, COLUMN - PADDING - 4
    sheet.boxes.append(Box(x, y, COLUMN, height, theme_colour(theme)))
    sheet.texts.append(_heading(theme, left, y + 22, NAME_SIZE, room, theme_colour(theme, 0.3)))
    for number, entry in enumerate(entries):
        baseline = y + 42 + LINE * number
        size = NAME_SIZE if width_of(entry.text, NAME_SIZE) <= room else 12
        name = fitted(entry.text, size, room)
        sheet.texts.append(Text(left, baseline, name, size))
        indent, hint_size = width_of(name, size) + 0.4 * size, 0.85 * size
        if entry.hint and indent + width_of(entry.hint, hint_size) <= room:
            sheet.texts.append(Text(left + indent, baseline, entry.hint, hint_size, FAINT))
    return y + height
