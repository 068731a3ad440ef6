"""Texts cut or broken into lines, so that they fit a width in the fonts that print them."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator

from rotcore.present.figures.fonts import width_of

LONGEST_LINE = 400
"""No line has room for more characters, so the rest of a long text is never measured."""


def _fitting(text: str, size: float, room: float, bold: bool = False, ending: str = "") -> int:
    """Return how many of a text's first characters fit, when `ending` follows them."""
    lengths = range(1, len(text[:LONGEST_LINE]) + 1)
    return bisect_right(lengths, room, key=lambda n: width_of(text[:n] + ending, size, bold))


def fitted(text: str, size: float, room: float, bold: bool = False) -> str:
    """Return the text, cut short with an ellipsis if it is wider than `room`."""
    if len(text) <= LONGEST_LINE and width_of(text, size, bold) <= room:
        return text
    return text[: _fitting(text, size, room, bold, "…")] + "…"


def wrapped(items: Iterable[str], size: float, room: float, bold: bool = False) -> list[str]:
    """Return lines of items with spaces between them. An item too long for a line is cut short."""
    lines: list[str] = []
    for item in (fitted(item, size, room, bold) for item in items):
        if lines and width_of(f"{lines[-1]} {item}", size, bold) <= room:
            lines[-1] += f" {item}"
        else:
            lines.append(item)
    return lines


def paragraph(text: str, size: float, room: float, bold: bool = False) -> list[str]:
    """Return a whole text, broken into lines.

    A word that is too long for a line is broken too, since some scripts have no spaces.
    """

    def pieces(word: str) -> Iterator[str]:
        while len(word) > LONGEST_LINE or width_of(word, size, bold) > room:
            length = max(_fitting(word, size, room, bold), 1)
            yield word[:length]
            word = word[length:]
        yield word

    return wrapped((piece for word in text.split() for piece in pieces(word)), size, room, bold)
