"""Text and boxes in SVG."""

import math
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field

from markupsafe import Markup, escape

INK, FAINT, PAPER = "#22232a", "#666a73", "#fcfbf9"
SANS = "'Source Sans 3', 'Helvetica Neue', Arial, sans-serif"
SERIF = "'Source Serif 4', Georgia, 'Times New Roman', serif"
MARGIN, GAP = 40, 10

BY_WIDTH = {
    0.34: " .,:;'|/\\ijlI",
    0.42: "!()-[]ftr",
    0.55: '"*?_`“”Jcszгзсэ',
    0.6: "kvxyFLвктухчья",
    0.7: "ABCEKPRSTVXYZАБВГЕЗКРСТУХЧЬЭЯдцъ",
    0.86: "#&+<=>^~−←→↑↓▁wMмфыюМФЪω",
    1.0: "%@—…mWжшщЫæÆљњ",
    1.1: "œŒЖШЩЮЉЊ№",
}
"""In ems, for DejaVu Sans. Linux falls back on it, and no usual font is wider."""
EMS = {character: ems for ems, characters in BY_WIDTH.items() for character in characters}
END_OF_CYRILLIC = "\u0530"
"""Before it come the alphabets whose letters are about as wide as Latin ones."""


def width_of(text: str, size: float) -> float:
    """Return the most room that a text is likely to take, since the font is the viewer's."""
    return size * sum(map(_ems, text))


def _ems(character: str) -> float:
    kind = unicodedata.category(character)
    if character in EMS:
        return EMS[character]
    if kind in ("Mn", "Cf"):  # accents and joiners
        return 0
    if character < END_OF_CYRILLIC:
        return 0.79 if character.isupper() else 0.64
    is_square = unicodedata.east_asian_width(character) in "WF"
    if kind.startswith(("L", "M")) and not is_square:
        return 0.95
    return 1.05 if is_square and kind != "So" else 1.35  # emoji and signs are the widest


def fitted(text: str, size: float, room: float) -> str:
    if width_of(text[:400], size) <= room:
        return text
    text = text[:400]
    while text and width_of(f"{text}…", size) > room:
        text = text[:-1]
    return f"{text}…"


def wrapped(items: list[str], size: float, room: float) -> Iterator[str]:
    line = ""
    for item in (fitted(item, size, room) for item in items):
        if line and width_of(f"{line} {item}", size) > room:
            yield line
            line = ""
        line = f"{line} {item}" if line else item
    if line:
        yield line


@dataclass
class Canvas:
    width: int
    shapes: list[str] = field(default_factory=list)

    def text(
        self,
        x: float,
        y: float,
        text: str,
        size: float,
        colour: str = INK,
        bold: bool = False,
        after: str = "",
        align: str = "start",
        turn: float = 0,
    ) -> None:
        """`after` follows it in smaller, fainter type."""
        font = f' font-family="{SERIF}" font-weight="600"' if bold else ""
        font += "" if align == "start" else f' text-anchor="{align}"'
        font += f' transform="rotate({turn:g} {x:g} {y:g})"' if turn else ""
        tail = (
            f'<tspan fill="{FAINT}" font-size="{0.85 * size:g}"> {_xml(after)}</tspan>'
            if after
            else ""
        )
        self.shapes.append(
            f'<text x="{x:g}" y="{y:g}" font-size="{size}" fill="{colour}"{font}>'
            f"{_xml(text)}{tail}</text>"
        )

    def box(
        self,
        x: float,
        y: float,
        width: float,
        height: float,
        colour: str,
        opacity: float,
        radius: float = 8,
    ) -> None:
        self.shapes.append(
            f'<rect x="{x:g}" y="{y:g}" width="{width:g}" height="{height:g}" '
            f'rx="{min(radius, height / 2):g}" fill="{colour}" fill-opacity="{opacity}"/>'
        )

    def line(self, x: float, y: float, to_x: float, to_y: float, opacity: float) -> None:
        self.shapes.append(
            f'<path d="M{x:g} {y:g}L{to_x:g} {to_y:g}" stroke="{INK}" stroke-opacity="{opacity}"/>'
        )

    def paragraph(self, x: float, y: float, text: str, size: float, room: float) -> float:
        """Gives the height below it."""
        for line in wrapped(text.split(), size, room):
            y += 1.4 * size
            self.text(x, y, line, size, FAINT)
        return y

    def svg(self, top: float, title: str, credit: str) -> bytes:
        foot = f"{credit} Drawn by rotcore.".strip()
        height = math.ceil(
            self.paragraph(MARGIN, top + GAP, foot, 12, self.width - 2 * MARGIN) + 28
        )
        size = f'width="{self.width}" height="{height}"'
        return "\n".join(
            [
                f'<svg xmlns="http://www.w3.org/2000/svg" {size} '
                f'viewBox="0 0 {self.width} {height}" font-family="{SANS}">',
                f'<title>{_xml(title)}</title><rect {size} fill="{PAPER}"/>',
                *self.shapes,
                "</svg>\n",
            ]
        ).encode()


def _xml(text: str) -> Markup:
    """XML has no way to write a control character or a noncharacter."""
    return escape(
        "".join(each if each.isprintable() or each in "\u200c\u200d" else " " for each in text)
    )
