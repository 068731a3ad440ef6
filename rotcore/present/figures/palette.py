"""The colours of poles, methods and themes, which are the same on the screen and in print."""

import colorsys
import zlib

from rotcore.naming.concepts import THEMES
from rotcore.naming.overview import OWN, UNNAMED

# Blue and orange stay apart for colour-blind readers, so the poles have them.
NEGATIVE, POSITIVE = "#3583c9", "#dd7a1c"
GREY, ACCENT, GREEN, PINK = "#8d929b", "#7565d8", "#1b9e77", "#d1477a"
INK, FAINT = "#22232a", "#666a73"
SERIES = (ACCENT, GREEN, PINK, POSITIVE, NEGATIVE, GREY)
"""The colours of curves or lists that have none of their own, in the order of their use."""
TURNS = 2
"""The themes go twice round the colour wheel, so that neighbours are akin but still differ."""


def theme_colour(theme: str, lightness: float = 0.5) -> str:
    """Return a theme's colour. A theme that is not built in gets one from a hash of its name."""
    if theme in ("", OWN, UNNAMED):
        return GREY
    place = THEMES.index(theme) if theme in THEMES else zlib.crc32(theme.encode(errors="replace"))
    hue = (0.58 + TURNS * place / len(THEMES)) % 1
    return "#" + bytes(round(255 * part) for part in colorsys.hls_to_rgb(hue, lightness, 0.6)).hex()
