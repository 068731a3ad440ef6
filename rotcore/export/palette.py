"""A colour for each theme, the same on the screen and in a picture."""

import colorsys

from rotcore.export.charts import GREY
from rotcore.naming.concepts import THEMES

TURNS = 2
"""Round the colour wheel, so that neighbouring themes are akin but can be told apart."""


def theme_colour(theme: str, lightness: float = 0.5) -> str:
    if theme not in THEMES:
        return GREY
    hue = (0.58 + TURNS * THEMES.index(theme) / len(THEMES)) % 1
    return "#" + bytes(round(255 * part) for part in colorsys.hls_to_rgb(hue, lightness, 0.6)).hex()
