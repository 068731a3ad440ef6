"""The fonts that a text is printed in, and how wide it is in them.

DejaVu Sans comes with matplotlib, so Latin, Greek and Cyrillic print the same on every machine.
Other scripts take the first of the system's fonts that has them.
"""

from array import array
from bisect import bisect_left
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path

import matplotlib
from matplotlib import font_manager
from matplotlib.font_manager import FontEntry, FontProperties
from matplotlib.ft2font import FT2Font
from matplotlib.textpath import text_to_path

from rotcore.base.wording import JOINERS

FAMILY = "DejaVu Sans"
LAST_RESORT = "Last Resort High-Efficiency"
"""matplotlib's font of boxes. Asking for it by name spares a warning for each box."""
BUNDLED = Path(matplotlib.get_data_path(), "fonts", "ttf")
REGULAR, BOLD = str(BUNDLED / "DejaVuSans.ttf"), str(BUNDLED / "DejaVuSans-Bold.ttf")


def printable(text: str) -> str:
    """Return the text with a space for each character that XML or a font cannot hold."""
    return "".join(each if each.isprintable() or each in JOINERS else " " for each in text)


def font_for(text: str, size: float, bold: bool = False) -> FontProperties:
    """Return the fonts that a text needs. Only the bundled one is sure to have a bold face."""
    others = dict.fromkeys(filter(None, map(_fallback, text)))
    # An SVG's viewer may have none of the named fonts, and then takes its own sans-serif.
    families = [FAMILY, *(font.name for font in others), "sans-serif"]
    if lacking(text):
        families.append(LAST_RESORT)
    is_bold = bold and all(_has(BOLD, 0, character) for character in set(text))
    weight = "bold" if is_bold else "normal"
    return FontProperties(
        family=families,
        style="normal",
        variant="normal",
        stretch="normal",
        weight=weight,
        size=size,
    )


def width_of(text: str, size: float, bold: bool = False) -> float:
    """Return the width of a text as it is printed, in the unit of `size`."""
    return size * _ems(printable(text), bold)


def lacking(text: str) -> set[str]:
    """Return the characters of a text that no font on this machine has."""
    return {each for each in set(text) if not (_has(REGULAR, 0, each) or _fallback(each))}


def is_truetype(text: str) -> bool:
    """Return whether all the fonts that a text needs have TrueType outlines."""
    others = set(filter(None, map(_fallback, set(text))))
    # Only a font with PostScript outlines has version 0.5 of this table.
    tables = (FT2Font(font.fname, face_index=font.index).get_sfnt_table("maxp") for font in others)
    return all(table and table["version"][0] >= 1 for table in tables)


@lru_cache(4096)
def _ems(text: str, bold: bool) -> float:
    """Return the width of a text at a type size of 1."""
    font = font_for(text, 1, bold)
    return float(text_to_path.get_text_width_height_descent(text, font, ismath=False)[0])


@lru_cache(16_384)
def _fallback(character: str) -> FontEntry | None:
    """Return the system's font for a character that the bundled one lacks, if there is one."""
    if _has(REGULAR, 0, character):
        return None
    return next((font for font in _installed() if _has(font.fname, font.index, character)), None)


@cache
def _installed() -> list[FontEntry]:
    """Return the plainest face of each of the system's families, with the sans-serifs first."""
    manager = font_manager.fontManager
    # matplotlib caches its list of fonts, so it misses any that were installed later.
    for path in sorted({*font_manager.findSystemFonts()} - {f.fname for f in manager.ttflist}):
        with suppress(OSError, RuntimeError, ValueError):  # a damaged or bitmap font is useless
            manager.addfont(path)

    def oddness(font: FontEntry) -> tuple[bool, bool, bool, str]:
        return font.style != "normal", font.weight != 400, font.stretch != "normal", font.fname

    faces: dict[str, FontEntry] = {}
    for font in sorted(manager.ttflist, key=oddness):
        if "lastresort" not in font.name.lower().replace(" ", ""):
            faces.setdefault(font.name, font)
    return sorted(faces.values(), key=lambda font: ("Sans" not in font.name, font.name))


def _has(path: str, face: int, character: str) -> bool:
    """Return whether a face of the font file at `path` has a glyph for the character."""
    codes = _codes(path, face)
    place = bisect_left(codes, ord(character))
    return place < len(codes) and codes[place] == ord(character)


@cache
def _codes(path: str, face: int) -> "array[int]":
    """Return the code points that a font has, in order.

    They are kept in an array because, as sets, a system's fonts would take tens of MB.
    """
    try:
        return array("I", sorted(FT2Font(path, face_index=face).get_charmap()))
    except (OSError, RuntimeError):  # the font has been removed since it was listed
        return array("I")
