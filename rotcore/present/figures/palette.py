"""A colour for each theme, the same on the screen and in a picture."""

import colorsys
import zlib

from rotcore.naming.concepts import THEMES
from rotcore.naming.overview import OWN, UNNAMED
from rotcore.present.figures.charts import GREY

TURNS = 2
"""Round the colour wheel, so that neighbouring themes are akin but can be told apart."""


def theme_colour(theme: str, lightness: float = 0.5) -> str:
    """A group of texts takes one by its name."""
    if theme in ("", OWN, UNNAMED):
        return GREY
    place = THEMES.index(theme) if theme in THEMES else zlib.crc32(theme.encode(errors="replace"))
    hue = (0.58 + TURNS * place / len(THEMES)) % 1
    return "#" + bytes(round(255 * part) for part in colorsys.hls_to_rgb(hue, lightness, 0.6)).hex()
