"""Placed words, in HTML so that they take the theme's colours and are links."""

import math
from collections.abc import Iterator

from markupsafe import Markup

from rotcore.present.figures.canvas import FAINT, INK
from rotcore.present.figures.placed import drawing as laid_out
from rotcore.present.html.tags import Lead, number, tag
from rotcore.questions.placing import Placement

WIDTHS = {"wide": 880, "narrow": 358}


def figure(placed: Placement, address: Lead) -> Markup:
    """The styles show whichever width fits."""
    return tag("div.placed", *(_drawn(placed, address, *each) for each in WIDTHS.items()))


def _drawn(placed: Placement, address: Lead, name: str, width: int) -> Markup:
    drawing = laid_out(placed, width)

    def at(x: float, y: float, more: str) -> str:
        return f"--x:{x:.1f};--y:{y:.1f};{more}"

    def shapes() -> Iterator[Markup]:
        for x, y, to_x, to_y, strength in drawing.lines:
            length, angle = math.hypot(to_x - x, to_y - y), math.atan2(to_y - y, to_x - x)
            yield tag(
                "i", style=at(x, y, f"--long:{length:.1f};rotate:{angle:.4f}rad;opacity:{strength}")
            )
        for x, y, colour in drawing.dots:
            yield tag("b", style=at(x, y, f"background:{colour}"))
        for each in drawing.texts:
            colour = {INK: "", FAINT: "opacity:0.72"}.get(each.colour, f"color:{each.colour}")
            style = at(each.x, each.y, f"--size:{each.size};{colour}")
            if each.item is None:
                yield tag(f"span.{each.align}", each.text, style=style)
                continue
            label = placed.labels[each.item]
            values = ", ".join(number(value, 3) for value in placed.coordinates[each.item])
            yield tag(
                f"a.{each.align}",
                tag("bdi", each.text),
                style=style,
                href=address(label),
                title=f"{label}: {values}",
            )

    return tag(f"div.{name}", *shapes(), style=f"--width:{width};--height:{drawing.height:.0f}")
