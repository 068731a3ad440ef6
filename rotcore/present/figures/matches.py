"""Translation pairs against matched components: a heat map for each model, as in Yamagiwa et al."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from rotcore.base.arrays import Floats
from rotcore.base.wording import shortened, visible
from rotcore.comparison.pair import Pair
from rotcore.comparison.pairing import LEXICON
from rotcore.naming.descriptions import Description
from rotcore.naming.lexicon import NAMES
from rotcore.naming.vocabulary import vocabulary_of
from rotcore.present.figures.canvas import FAINT, MARGIN, Canvas, fitted, width_of
from rotcore.present.figures.charts import GREY, NEGATIVE, POSITIVE, Figure, figure, label
from rotcore.present.files.spreadsheet import Row

COMPONENTS, ROWS_EACH = 12, 3
REACH = 8
"""In standard deviations: where the colour is full."""
CELL, LINE, SIZE = 24, 17, 13

Descriptions = tuple[Sequence[Description], Sequence[Description]]
OwnNames = tuple[Mapping[int, str], Mapping[int, str]]
"""A person's names for the components of each model."""


@dataclass(frozen=True, eq=False)
class HeatMap:
    title: str
    rows: list[str]
    components: list[int]
    names: list[str]
    values: Floats


def titles_of(pair: Pair) -> list[str]:
    """For models that have none."""
    if pair.pairing.kind != LEXICON:
        return ["First model", "Second model"]
    return [NAMES[vocabulary_of(each.model).language] for each in (pair.a, pair.b)]


def heat_maps(
    pair: Pair, descriptions: Descriptions, titles: Sequence[str], own_names: OwnNames = ({}, {})
) -> list[HeatMap]:
    """The first model alone chooses the rows, so that the second's diagonal is a finding."""
    pairing = pair.pairing
    real = [(k, j) for k, j in pair.matches if not descriptions[0][k].is_noise][:COMPONENTS]
    if not real:
        return []
    signs = np.array([descriptions[0][k].sign for k, _ in real])
    rows: list[int] = []
    for (k, _), sign in zip(real, signs, strict=True):
        order = np.argsort(
            -sign * pairing.a.averaged(pair.a.coordinates[:, k][:, None])[:, 0], kind="stable"
        )
        wanted = len(rows) + ROWS_EACH
        for row in order[pairing.is_first[order]][:200].tolist():
            names = pairing.names[row]
            is_new = all(
                names[side] != pairing.names[each][side] for each in rows for side in (0, 1)
            )
            rows += [row] if is_new and len(rows) < wanted else []
    maps = []
    for side, (rotation, forms) in enumerate(((pair.a, pairing.a), (pair.b, pairing.b))):
        shown = [each[side] for each in real]
        facing = signs * (pair.sign[[k for k, _ in real]] if side else 1)
        means, deviations = rotation.moments
        values = np.array(
            [rotation.coordinates[list(forms.forms[row])].mean(axis=0) for row in rows]
        )
        maps.append(
            HeatMap(
                titles[side],
                [" ".join(pairing.names[row][side][:200].split()) for row in rows],
                shown,
                [
                    own_names[side].get(k) or descriptions[side][k].of(sign).short
                    for k, sign in zip(shown, facing, strict=True)
                ],
                ((values - means) / deviations)[:, shown] * facing,
            )
        )
    return maps


def plot(heat: HeatMap, leads_to: Sequence[int]) -> Figure:
    """`leads_to` has a number for each column, for a click."""
    rows = [label(shortened(row, 44)) for row in heat.rows]
    names = [
        label(shortened(f"{k} {name}", 24))
        for k, name in zip(heat.components, heat.names, strict=True)
    ]
    cells = {
        "type": "heatmap",
        "name": label(heat.title),
        "z": heat.values,
        "zmin": -REACH,
        "zmax": REACH,
        "colorscale": [[0, NEGATIVE], [0.5, "rgba(141,146,155,0.1)"], [1, POSITIVE]],
        "colorbar": {"title": {"text": "σ"}, "thickness": 8, "outlinewidth": 0, "len": 0.3},
        "customdata": [list(leads_to)] * len(rows),
        "hovertext": [[f"{label(row)}<br>{name}" for name in names] for row in heat.rows],
        "hovertemplate": "%{hovertext}: %{z:.1f} σ<extra></extra>",
        "xgap": 1,
        "ygap": 1,
    }

    def axis(ticks: list[str]) -> dict[str, object]:
        plain = {"showgrid": False, "zeroline": False, "automargin": True, "tickfont": {"size": 11}}
        return plain | {"tickvals": list(range(len(ticks))), "ticktext": ticks}

    return figure(
        [cells],
        label(heat.title),
        170 + 15 * len(rows),
        shapes=[],
        meta={
            "narrow": {
                "xaxis.tickangle": -90,
                "yaxis.ticktext": [label(shortened(row, 16)) for row in heat.rows],
            }
        },
        margin={"l": 110, "r": 0, "t": 32, "b": 130},
        xaxis=axis(names) | {"tickangle": -55},
        yaxis=axis(rows) | {"range": [len(rows) - 0.5, -0.5]},
    )


def svg(maps: list[HeatMap], caption: str) -> bytes:
    texts = [[fitted(visible(row), SIZE, 280) for row in each.rows] for each in maps]
    margins = [max(width_of(row, SIZE) for row in rows) + 10 for rows in texts]
    width = CELL * len(maps[0].components)
    canvas = Canvas(round(2 * MARGIN + sum(margins) + 2 * (width + 100)))
    top, left = 210, float(MARGIN)
    for heat, rows, margin in zip(maps, texts, margins, strict=True):
        canvas.text(left, 50, fitted(visible(heat.title), 20, margin + width + 80), 20, bold=True)
        left += margin
        for column, (k, name) in enumerate(zip(heat.components, heat.names, strict=True)):
            heading = fitted(visible(f"{k} {name}"), SIZE, 165)
            canvas.text(left + CELL * (column + 0.6), top - 6, heading, SIZE, turn=-55)
        for row, (text, values) in enumerate(zip(rows, heat.values.tolist(), strict=True)):
            canvas.text(left - 8, top + LINE * (row + 0.75), text, SIZE, align="end")
            for column, value in enumerate(values):
                _cell(canvas, left + CELL * column, top + LINE * row, value)
        left += width + 100
    bottom = top + LINE * (len(texts[0]) + 1)
    for at, value in enumerate(range(-REACH, REACH + 1, 2)):
        _cell(canvas, MARGIN + CELL * at, bottom, value)
    scale = f"from −{REACH} to {REACH} standard deviations"
    canvas.text(MARGIN + CELL * (REACH + 1) + 8, bottom + 0.75 * LINE, scale, 12, FAINT)
    return canvas.svg(bottom + LINE, visible(" and ".join(each.title for each in maps)), caption)


def _cell(canvas: Canvas, x: float, y: float, value: float) -> None:
    canvas.box(x, y, CELL - 1, LINE - 1, GREY, 0.08, radius=0)
    colour, strength = POSITIVE if value > 0 else NEGATIVE, min(abs(value) / REACH, 1)
    canvas.box(x, y, CELL - 1, LINE - 1, colour, round(strength, 3), radius=0)


def caption(pair: Pair) -> str:
    return (
        f"The strongest matches. Each has the {ROWS_EACH} rows that lie furthest out in the first "
        f"model, and the second model had no say in them. {pair.pairing.note}"
    ).strip()


def listing(pair: Pair, descriptions: Descriptions, own_names: OwnNames = ({}, {})) -> list[Row]:
    rows: list[Row] = [
        [
            *("component", "match", "overlap", "shift", "correlation", "sign"),
            *("p", "significant", "title", "match_title"),
        ]
    ]
    columns = (pair.match, pair.overlap, pair.shift, pair.correlation, pair.sign, pair.p)
    for k, values in enumerate(zip(*(column.tolist() for column in columns), strict=True)):
        ours, j = descriptions[0][k], int(pair.match[k])
        theirs = descriptions[1][j].towards(ours.sign * pair.sign[k]) if j >= 0 else ""
        titles = own_names[0].get(k, ours.title), own_names[1].get(j, theirs)
        rows.append([k, *values, "yes" if pair.significant[k] else "no", *titles])
    return rows
