"""Plotly figures, shared by the pages and the exports."""

import html
import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from rotcore.base.arrays import Floats
from rotcore.base.wording import shortened, visible
from rotcore.components.rotation import Rotation
from rotcore.methods.table import METHODS

Figure = Any

# Blue and orange stay apart for colour-blind readers, and are kept for the poles alone.
NEGATIVE, POSITIVE = "#3583c9", "#dd7a1c"
GREY, ACCENT = "#8d929b", "#7565d8"
COLOURS = {"Source": GREY, "SVD": ACCENT, "Varimax": "#1b9e77", "ICA": "#d1477a"}
LEFT_OUT = "Left out"
NARROW_LABELS = 20
SHARES = (0, 0.01, 0.1, 0.25, 0.5, 1)
SHADES = [[0, "rgba(117,101,216,0.05)"], [1, "rgba(117,101,216,1)"]]


def config(drawn: Figure) -> dict[str, Any]:
    """Its toolbar saves an SVG of a size for print."""
    name = "-".join(re.findall(r"\w+", drawn.layout.title.text.lower()))
    image = {
        "format": "svg",
        "filename": name,
        "width": 720,
        "height": max(drawn.layout.height, 440),
    }
    return {
        "displaylogo": False,
        "modeBarButtons": [["toImage", "zoom2d", "resetScale2d"]],
        "toImageButtonOptions": image,
    }


def label(words: str) -> str:
    """Plotly reads some HTML in its labels."""
    return html.escape(visible(words), quote=False)


def figure(traces: list[dict[str, Any]], title: str, height: int, **layout: Any) -> Figure:
    has_legend = len(traces) > 1 or any("name" in shape for shape in layout["shapes"])
    top = 32 + 20 * math.ceil(len(traces) / 3) if has_legend else 32  # a phone fits three a line
    base = {
        "title": {
            "text": title,
            "font": {"size": 14},
            "x": 0,
            "xref": "container",
            "y": 1,
            "yanchor": "top",
            "pad": {"t": 6},
        },
        "height": height,
        "margin": {"l": 44, "r": 8, "t": top, "b": 44},
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "font": {"size": 12}},
        "dragmode": False,
    }
    return go.Figure({"data": traces, "layout": base | layout})


def curves(
    title: str,
    series: Mapping[str, Any],
    *,
    log: bool = False,
    dots: bool = False,
    level: tuple[str, float] | None = None,
    x: Sequence[float] | None = None,
    x_title: str = "component",
    height: int = 300,
) -> Figure:
    """One value per component for each series."""
    traces = []
    for index, (name, values) in enumerate(series.items()):
        colour = COLOURS.get(
            name, ACCENT if index == len(series) - 1 and name != LEFT_OUT else GREY
        )
        traces.append(
            {
                "type": "scatter",
                "name": label(name),
                "x": list(x or range(len(values))),
                "y": np.asarray(values, np.float64),
                "mode": "markers" if dots else "lines+markers" if len(values) <= 30 else "lines",
                "marker": {"size": 5, "color": colour, "opacity": 0.85},
                "line": {"width": 1.6, "color": colour},
                "hovertemplate": f"{x_title} %{{x}}: %{{y:.4~g}}",
            }
        )
    # A curve that has ended would otherwise offer its last point everywhere.
    is_aligned = len({len(values) for values in series.values()}) == 1
    shapes = []
    if level:
        line = {"color": GREY, "width": 1.5, "dash": "dot"}
        shapes.append(
            {
                "type": "line",
                "x0": 0,
                "x1": 1,
                "xref": "paper",
                "y0": level[1],
                "y1": level[1],
                "line": line,
                "name": level[0],
                "showlegend": True,
            }
        )
    return figure(
        traces,
        title,
        height,
        shapes=shapes,
        hovermode="closest" if dots else "x",
        hoverdistance=-1 if dots or is_aligned else 15,
        xaxis={
            "title": {"text": x_title, "standoff": 4, "font": {"size": 12}},
            "zeroline": False,
            "dtick": 1 if not x and max(map(len, series.values())) <= 12 else None,
        },
        yaxis={
            "type": "log",
            "dtick": "D2" if _span(series) < 1000 else 1,
            "exponentformat": "SI",
            "minorloglabels": "complete",
        }
        if log
        else {"rangemode": "tozero"},
    )


def _span(series: Mapping[str, Any]) -> float:
    values = np.concatenate(list(series.values()))
    return float(np.nanmax(values) / max(np.nanmin(values), 1e-12))


def singular_values(rotation: Rotation, with_left_out: bool = True, **settings: Any) -> Figure:
    """The paper's Figure 1. Other methods' components are measured on the same scale."""
    values, method = rotation.singular_values, rotation.method
    kept = len(values[: rotation.dims])
    series = {"SVD": values[:kept]}
    if with_left_out and kept < len(values):
        series[LEFT_OUT] = np.where(np.arange(len(values)) < kept, np.nan, values)
    if method != "svd":
        series[METHODS[method].title] = rotation.norms
    title = "Singular values, and component lengths" if method != "svd" else "Singular values"
    return curves(title, series, **settings)


def against_source(title: str, source: Any, method: str, rotated: Any, **settings: Any) -> Figure:
    """The paper's Figures 2 to 4."""
    return curves(title, {"Source": source, METHODS[method].title: rotated}, **settings)


def heat_map(
    title: str,
    values: Floats,
    rows: Sequence[str],
    columns: Sequence[str],
    *,
    chosen: tuple[int, int] | None = None,
    height: int = 560,
) -> Figure:
    """Shaded by the square root, so that small probabilities stay visible."""
    narrow: dict[str, Any] = {"xaxis.tickangle": -90}
    for side, names in (("xaxis", columns), ("yaxis", rows)):
        ticks = range(0, len(names), math.ceil(len(names) / NARROW_LABELS))
        narrow[f"{side}.tickvals"] = list(ticks)
        narrow[f"{side}.ticktext"] = [label(shortened(names[tick], 10)) for tick in ticks]
        narrow[f"{side}.tickfont.size"] = 9
    rows, columns = ([label(shortened(name, 40)) for name in names] for names in (rows, columns))
    hover = [
        [f"{row} → {column}: {values[i, j]:.3f}" for j, column in enumerate(columns)]
        for i, row in enumerate(rows)
    ]
    cells = {
        "type": "heatmap",
        "name": title,
        "z": np.sqrt(values),
        "colorscale": SHADES,
        "colorbar": {
            "tickvals": np.sqrt(SHARES),
            "ticktext": [f"{share:.0%}" for share in SHARES],
            "thickness": 8,
            "outlinewidth": 0,
        },
        "zmin": 0,
    }
    gap = int(len(rows) <= 45)
    cells |= {
        "hovertext": hover,
        "hovertemplate": "%{hovertext}<extra></extra>",
        "xgap": gap,
        "ygap": gap,
    }
    shapes = []
    if chosen:
        row, column = chosen
        corners = {"x0": column - 0.5, "x1": column + 0.5, "y0": row - 0.5, "y1": row + 0.5}
        shapes.append({"type": "rect", "line": {"color": COLOURS["ICA"], "width": 2.5}, **corners})

    def axis(names: Sequence[str]) -> dict[str, Any]:
        ticks = {"tickvals": list(range(len(names))), "ticktext": names, "tickfont": {"size": 11}}
        return ticks | {"showticklabels": len(names) <= 45, "showgrid": False, "zeroline": False}

    return figure(
        [cells],
        title,
        height,
        shapes=shapes,
        showlegend=False,
        meta={"narrow": narrow},  # app.js applies it on a phone
        margin={"l": 0, "r": 0, "t": 32, "b": 0},
        xaxis=axis(columns) | {"range": [-0.5, len(columns) - 0.5], "tickangle": -50},
        yaxis=axis(rows) | {"range": [len(rows) - 0.5, -0.5]},
    )
