"""Plotly figures of how components go with a column."""

from collections.abc import Mapping, Sequence

import numpy as np

from rotcore.base.wording import shortened
from rotcore.present.figures.charts import COLOURS, GREY, NEGATIVE, POSITIVE, Figure, figure, label
from rotcore.questions.explanation import Explanation

MOST_GROUPS, FEWEST_COMPONENTS = 80, 16
ROW_HEIGHT, LABELS_HEIGHT = 15, 170
LINES = (COLOURS["SVD"], COLOURS["Varimax"], COLOURS["ICA"], POSITIVE, NEGATIVE, GREY)
HEAT_MAP = "Groups against components"


def _diagonal(found: Explanation, order: Sequence[int]) -> tuple[list[int], list[int]]:
    """The groups in the order of their own components, with related components side by side."""
    groups = [
        group for group in range(len(found.groups))[:MOST_GROUPS] if found.significant[group].any()
    ]
    strength = np.where(found.significant, np.abs(found.effect), 0)
    best = strength.argmax(axis=1)
    components = {int(best[group]) for group in groups}
    for each in found.findings:
        if len(components) < FEWEST_COMPONENTS and each.group in groups:
            components.add(each.k)
    if len(components) > 2 * len(groups):  # with few groups, each one's components go together
        owners = found.effect[groups].argmax(axis=0)
        return groups, sorted(
            components, key=lambda k: (owners[k], -strength[groups[owners[k]], k])
        )
    place = {k: at for at, k in enumerate(order)}
    columns = sorted(components, key=lambda k: place.get(k, len(place) + k))
    return sorted(groups, key=lambda g: (columns.index(best[g]), -strength[g].max())), columns


def groups_map(found: Explanation, titles: Sequence[str], order: Sequence[int]) -> Figure:
    """Only what is significant is shaded."""
    groups, components = _diagonal(found, order)
    cells = np.ix_(groups, components)
    effect = np.where(found.significant[cells], found.effect[cells], 0)
    reach = float(np.quantile(np.abs(effect).max(axis=1), 0.8))
    names = [label(shortened(found.groups[group], 38)) for group in groups]
    hover = [
        [
            f"{name}<br>{k}: {label(titles[k])}<br>d = {found.effect[group, k]:.2f}"
            + ("" if found.significant[group, k] else ", not significant")
            for k in components
        ]
        for name, group in zip(names, groups, strict=True)
    ]
    shades = {
        "type": "heatmap",
        "name": HEAT_MAP,
        "z": effect,
        "customdata": [components] * len(groups),
        "colorscale": [[0, NEGATIVE], [0.5, "rgba(141,146,155,0.1)"], [1, POSITIVE]],
        "zmin": -reach,
        "zmax": reach,
        "colorbar": {
            "title": {"text": "d"},
            "thickness": 8,
            "outlinewidth": 0,
            "lenmode": "pixels",
            "len": 130,
            "y": 1,
            "yanchor": "top",
        },
        "hovertext": hover,
        "hovertemplate": "%{hovertext}<extra></extra>",
        "xgap": 1,
        "ygap": 1,
    }
    plain = {"tickfont": {"size": 11}, "showgrid": False, "zeroline": False, "automargin": True}
    across = [label(shortened(f"{k} {titles[k]}", 30)) for k in components]
    narrow = {
        "xaxis.tickangle": -90,
        "xaxis.showticklabels": len(components) <= 20,
        "yaxis.tickfont.size": 9,
        "yaxis.ticktext": [label(shortened(found.groups[group], 20)) for group in groups],
    }
    return figure(
        [shades],
        HEAT_MAP,
        LABELS_HEIGHT + 40 + max(ROW_HEIGHT * len(groups), min(45 * len(groups), 400), 140),
        shapes=[],
        showlegend=False,
        meta={"narrow": narrow},
        margin={"l": 0, "r": 0, "t": 32, "b": 0},
        xaxis=plain
        | {
            "side": "top",
            "domain": [0, min(len(components) / 12, 1)],
            "tickangle": -55,
            "tickvals": list(range(len(components))),
            "ticktext": across,
        },
        yaxis=plain
        | {
            "range": [len(groups) - 0.5, -0.5],
            "tickvals": list(range(len(groups))),
            "ticktext": names,
        },
    )


def curve_name(k: int, title: str) -> str:
    return label(shortened(f"{k}: {title}", 44))


def curves(title: str, found: Explanation, shown: Mapping[int, str]) -> Figure:
    """`shown` has each component's title."""
    traces = [
        {
            "type": "scatter",
            "name": curve_name(k, name),
            "x": list(range(len(found.curves))),
            "text": list(map(label, found.target.steps)),
            "y": found.curves[:, k],
            "mode": "lines+markers",
            "line": {"color": colour, "width": 2},
            "marker": {"size": 6},
            "hovertemplate": "%{fullData.name}<br>%{text}: %{y:.2f} σ<extra></extra>",
        }
        for (k, name), colour in zip(shown.items(), LINES, strict=False)
    ]
    starts = [label(step.partition(" to ")[0]) for step in found.target.steps]
    return figure(
        traces,
        title,
        340 + 20 * len(traces),
        shapes=[],
        showlegend=True,
        hovermode="closest",
        margin={"l": 44, "r": 8, "t": 36 + 20 * len(traces), "b": 44},
        legend={"x": 0, "y": 1, "yanchor": "bottom", "font": {"size": 12}},
        xaxis={
            "zeroline": False,
            "title": {"text": label(found.target.name)},
            "tickvals": traces[0]["x"],
            "ticktext": starts,
        },
        yaxis={"title": {"text": "mean, in standard deviations"}},
    )
