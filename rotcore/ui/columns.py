"""The column that a view is by, and how it lies along one component."""

import numpy as np
import streamlit as st
from markupsafe import Markup

from rotcore.arrays import Floats, largest
from rotcore.questions.targets import CATEGORIES, Target
from rotcore.ui import markup
from rotcore.ui.links import BadSettingError
from rotcore.ui.markup import number, tag
from rotcore.ui.opening import View
from rotcore.ui.waiting import result
from rotcore.wording import quoted, shortened

GROUPS = 8


def usable(view: View) -> list[str]:
    return result(view.model.usable_columns()) if view.model.embedding.columns else []


def chosen(view: View) -> str:
    """The link's, or else the first that can be explained; empty if there is none."""
    name, there = view.link["by"], view.model.embedding.columns
    if name and name not in there:
        raise BadSettingError("by", name, "one of the model's columns")
    return name or next(iter(usable(view)), "")


def selector(view: View, names: list[str]) -> None:
    st.selectbox("Column", names, width=200, **view.link.bound("by", chosen(view)))


def along_component(view: View, k: int) -> None:
    if (name := chosen(view)) not in usable(view):
        return
    target = result(view.model.target(name, view.link["as"] or None))
    which = (
        "The groups that lie furthest out"
        if target.kind == CATEGORIES
        else "From lowest to highest"
    )
    explain = tag("a", "Explain this column", href=view.link.to("explain"))
    markup.heading(
        f"{quoted(name)} along the axis",
        f"{which}: the median of each, and its middle half. " + explain,
    )
    st.html(_strips(target, view.rotation.coordinates[:, k]))
    if len(usable(view)) > 1:
        selector(view, usable(view))


def _strips(target: Target, column: Floats) -> Markup:
    values, steps = column[target.rows], list(range(len(target.steps)))
    if target.kind == CATEGORIES:
        means = np.bincount(target.codes + 1, values - values.mean())[1:] / target.sizes
        steps = sorted(
            largest(np.abs(means), GROUPS).tolist(),
            key=lambda step: -np.median(values[target.codes == step]),
        )
    quartiles = np.array(
        [np.quantile(values[target.codes == step], [0.25, 0.5, 0.75]) for step in steps]
    )
    centre = float(np.median(values))
    reach = float(np.abs(quartiles - centre).max()) or 1

    def strip(step: int, low: float, median: float, high: float) -> Markup:
        left, middle, right = (50 + 49 * (each - centre) / reach for each in (low, median, high))
        marks = (
            tag("i", style=f"left:{left:.1f}%;width:{right - left:.1f}%"),
            tag("b", style=f"left:{middle:.1f}%"),
        )
        return markup.row(
            tag(
                "td",
                markup.word(shortened(target.steps[step], 60)),
                tag("span.muted", f" {target.sizes[step]:,}"),
            ),
            tag("td.strip", tag("div.positive" if median > centre else "div.negative", *marks)),
            tag("td.score", number(median)),
        )

    return markup.table(
        strip(step, *three) for step, three in zip(steps, quartiles.tolist(), strict=True)
    )
