"""Labelled points as plotly draws them, for the app and notebooks."""

import math
import textwrap
from collections.abc import Sequence

import plotly.graph_objects as go

from rotcore.base.wording import shortened
from rotcore.present.figures.kinds import LabelledPoints
from rotcore.present.figures.palette import GREY, NEGATIVE, POSITIVE
from rotcore.present.figures.screen import (
    LINE,
    PHONE_CHARACTERS,
    Figure,
    Json,
    escaped,
    escaped_lines,
)

WIDE, NARROW = 700, 320
"""The least widths for which labelled points are laid out. style.css chooses between the two."""
LABEL_SIZE = 13
WIDEST_CHARACTER = 18
"""No label averages more pixels a character, so one that is cut by this measure always fits."""


def drawn(
    figure: LabelledPoints, width: int = WIDE, links: Sequence[str | None] = (), caption: str = ""
) -> Figure:
    """Return a plot whose labels do not overlap at `width` pixels or more.

    `links` has the address that a click on each label opens.
    """

    def label(number: int, words: str) -> str:
        # Plotly spoils the escapes in an address. So a label holds only its number, and app.js
        # takes the real address from the layout's `meta`.
        is_link = links and links[number]
        return f'<a href="#{number}">{escaped(words)}</a>' if is_link else escaped(words)

    named = [group for group in figure.colours if group]
    in_a_line = width // 160
    legend_height = LINE * math.ceil(len(named) / in_a_line)
    caption_lines = textwrap.wrap(caption, width // 7)
    below = 3 * LINE + 10
    margin: Json = {"l": 48, "r": 8, "t": legend_height + (54 if figure.up else 34)}
    margin["b"] = below + LINE * len(caption_lines)
    across: Json = {"fixedrange": True, "zerolinecolor": GREY, "showgrid": True, "zeroline": True}
    up: Json = {"fixedrange": True, "zerolinecolor": GREY}
    notes = _ends(figure, width)
    if caption_lines:
        notes.append(_corner_text("\n".join(caption_lines), 0, 0, -below))

    if figure.up:
        from rotcore.present.figures.labels import arranged

        found = arranged(figure, width - margin["l"] - margin["r"], LABEL_SIZE)
        height, lines = found.height, found.leaders
        sides = {"left": "middle right", "center": "middle center", "right": "middle left"}
        texts = {
            "mode": "text",
            "x": [each.x for each in found.labels],
            "y": [each.y for each in found.labels],
            "text": [label(number, each.text) for number, each in enumerate(found.labels)],
            "textposition": [sides[each.anchor] for each in found.labels],
            "textfont": {"size": LABEL_SIZE},
        }
        extras = [texts]
        # One more line at the foot of the plot names the low end.
        low, high = found.y_range
        across["range"], up["range"] = found.x_range, (low - (high - low) * LINE / height, high)
        height += LINE
        margin["autoexpand"] = False  # the labels were placed for a plot of exactly this size
    else:
        height, extras = LINE * len(figure.labels), []
        lines = [((0, y), (x, y)) for x, y in zip(figure.across.values, figure.y, strict=True)]
        longest = (width - 64) // WIDEST_CHARACTER if width < WIDE else 36
        names = [label(at, shortened(name, longest)) for at, name in enumerate(figure.labels)]
        up |= {"tickvals": figure.y, "ticktext": names, "tickfont": {"size": LABEL_SIZE}}
        up |= {"range": [0.5 - len(names), 0.5], "automargin": True, "zeroline": False}
        across["rangemode"] = "tozero"

    strokes = {
        "mode": "lines",
        "x": [x for start, end in lines for x in (start[0], end[0], None)],
        "y": [y for start, end in lines for y in (start[1], end[1], None)],
        "line": {"color": GREY, "width": 0.8},
        "opacity": 0.6,
    }
    quiet = {"type": "scatter", "hoverinfo": "skip", "showlegend": False}
    legend: Json = {"orientation": "h", "x": 0, "y": 1, "yref": "container", "yanchor": "top"}
    legend |= {"xref": "container", "itemclick": False, "itemdoubleclick": False}
    total = max(height, 2 * LINE) + margin["t"] + margin["b"]
    return go.Figure(
        [quiet | strokes, *_dots(figure), *(quiet | each for each in extras)],
        {
            "height": math.ceil(total),
            "margin": margin,
            "dragmode": False,
            "hovermode": "closest",
            "showlegend": bool(named),
            "legend": legend,
            "annotations": notes,
            "meta": {"links": list(links)},
            "xaxis": across,
            "yaxis": up,
        },
    )


def _dots(figure: LabelledPoints) -> list[Json]:
    """Return a trace of dots for each group of points."""
    values = "%{x:.3f}, %{y:.3f}" if figure.up else "%{x:.3f}"
    traces = []
    for group, colour in figure.colours.items():
        members = figure.members(group)
        traces.append(
            {
                "type": "scatter",
                "mode": "markers",
                "name": escaped(shortened(group, PHONE_CHARACTERS)) if group else "",
                "showlegend": bool(group),
                "x": figure.across.values[members],
                "y": figure.y[members],
                "customdata": members,
                "marker": {"size": 8, "color": colour},
                "hovertext": [escaped(shortened(figure.labels[each], 80)) for each in members],
                "hovertemplate": f"%{{hovertext}}: {values}<extra></extra>",
            }
        )
    return traces


def _ends(figure: LabelledPoints, width: int) -> list[Json]:
    """Return the texts around the plot that name its scales and their ends."""
    whole, half = width // 7, width // 16  # so many ordinary characters fit
    low, high = (shortened(end, half) for end in figure.across.ends)
    # A list of rows can be long, so its ends are named where the reader begins.
    edge, shift = (0, -LINE - 4) if figure.up else (1, 4)
    notes = [
        _corner_text(f"← {low}" if low else "", 0, edge, shift, NEGATIVE),
        _corner_text(f"{high} →" if high else "", 1, edge, shift, POSITIVE),
        _corner_text(
            shortened(figure.across.title, whole), 1, 0, -(2 if figure.up else 1) * LINE - 6
        ),
    ]
    if figure.up:
        low, high = (shortened(end, 2 * half - 8) for end in figure.up.ends)
        notes += [
            _corner_text(shortened(figure.up.title, whole), 0, 1, LINE + 4),
            _corner_text(f"↑ {high}" if high else "", 0, 1, 2, POSITIVE),
            _corner_text(f"↓ {low}" if low else "", 0, 0, LINE, NEGATIVE),
        ]
    return [note for note in notes if note["text"]]


def _corner_text(words: str, x: int, y: int, shift: int, colour: str | None = None) -> Json:
    """Return a text to draw `shift` pixels above or below a corner of the plot."""
    return {
        "text": escaped_lines(words),
        "showarrow": False,
        "font": {"size": LABEL_SIZE if colour else 12, "color": colour},
        "align": "left",
        "xref": "paper",
        "yref": "paper",
        "x": x,
        "y": y,
        "xanchor": "right" if x else "left",
        "yanchor": "bottom" if y else "top",
        "yshift": shift,
    }
