"""The methods side by side."""

from dataclasses import replace

import numpy as np
import streamlit as st

from rotcore import charts
from rotcore.errors import RotcoreError
from rotcore.library.rotations import chance
from rotcore.rotations.methods import METHODS
from rotcore.ui import controls, markup
from rotcore.ui.markup import bar, number, row, table, tag
from rotcore.ui.opening import View
from rotcore.ui.table import fewest_clusters
from rotcore.ui.waiting import result


def side_by_side(view: View) -> None:
    link = view.link
    markup.heading(
        "The methods side by side",
        "Coherence is the mean cosine among the top 15 words of a component's better pole. Fewer "
        "clusters in a pole make it easier to read.",
    )
    asked = st.session_state.setdefault("compared methods", set())
    if view.model.is_large and view.model.id not in asked:
        st.button("Run every method on this large model", on_click=asked.add, args=(view.model.id,))
        return
    coherence, clusters = {}, {}
    for name, method in METHODS.items():
        tasks = replace(view.tasks, method=name)
        try:
            coherence[method.title] = result(tasks.rotation()).coherence
        except RotcoreError as error:
            markup.info(error)
            continue
        poles = result(tasks.clusters(link["top"], link["threshold"]))
        clusters[method.title] = np.array(list(map(fewest_clusters, poles)))
    baseline = result(chance(view.model))
    best = max(baseline, *(each.mean() for each in coherence.values()), 0.01)

    def line(name: str, score: float, count: str, sentence: str, current: bool = False) -> str:
        scores = tag("td.score", number(score), bar(score / best)), tag("td.score", count)
        return row(tag("th", name), *scores, tag("td", sentence), current=current)

    lines = [
        line(
            tag("a.row", method.title, href=link.to(method=name)),
            coherence[method.title].mean(),
            number(clusters[method.title].mean(), 1),
            method.good_for,
            name == link["method"],
        )
        for name, method in METHODS.items()
        if method.title in coherence
    ]
    lines.append(line("Random", baseline, "—", "A random rotation: what chance alone gives."))
    st.html(table(lines, "", "Coherence", "Clusters", "Good for"))

    left, right = st.columns([3, 2], gap="medium")
    with left:
        figure = charts.curves(
            "Coherence of each component",
            coherence,
            dots=True,
            level=("Random", baseline),
            height=340,
        )
        controls.plot(figure, "coherence")
    with right:
        sizes = range(1, link["top"] + 1)
        few = {title: [np.sum(each <= size) for size in sizes] for title, each in clusters.items()}
        figure = charts.curves(
            "Components with a pole of this few clusters",
            few,
            x=sizes,
            x_title="clusters, at most",
            height=340,
        )
        controls.plot(figure, "clusters")
