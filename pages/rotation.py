"""Rotate: the spectrum, interpretability before and after, and the methods side by side."""

from dataclasses import replace

import streamlit as st

from rotcore import charts
from rotcore.errors import RotcoreError
from rotcore.library.rotations import Scores, chance
from rotcore.rotations.methods import METHODS
from rotcore.ui import controls, exports, markup
from rotcore.ui.app import main
from rotcore.ui.link import CARRIED, Link
from rotcore.ui.markup import bar, number, tag
from rotcore.ui.opening import View, open_view
from rotcore.ui.waiting import result


def render() -> None:
    view = open_view(Link("rotation", [*CARRIED, "scale"]))
    link = view.link
    with controls.row():
        controls.model_name(view)
        controls.rotation(link, view.model)
        st.segmented_control("Scale", ["linear", "log"], required=True, **link.bound("scale"))
        exports.of_rotation(view, "rotation.singular_values, rotation.interpretability")
        st.html(controls.copy_link(link.to()), width="content")
    method = METHODS[link["method"]]
    markup.heading(
        f"{method.title}: {len(view.rotation):,} components",
        f"{method.good_for} {view.rotation.stopped}",
        level=1,
    )
    plots(view)
    side_by_side(view)


def scores_of(view: View, method: str) -> Scores:
    return result(
        replace(view.tasks, method=method).scores(view.link["top"], view.link["threshold"])
    )


def plots(view: View) -> None:
    rotation, source = view.rotation, scores_of(view, "source")
    log, leads_to = view.link["scale"] == "log", view.link.to("component", k="{x}")
    first, second, third = st.columns(3, gap="medium")
    with first:
        figure = charts.singular_values(
            rotation.singular_values, rotation.method, rotation.norms, log=log
        )
        controls.plot(figure, "singular", leads_to)
        markup.caption(
            "How much of the model lies along each direction. Where neighbours are nearly equal, "
            "their directions are arbitrary."
        )
    with second:
        if rotation.orthogonal:
            figure = charts.against_source(
                "Interpretability",
                source.interpretability,
                rotation.method,
                rotation.interpretability,
                log=True,
            )
            controls.plot(figure, "interpretability", leads_to)
            markup.caption(
                "High when similar words have similar coordinates; on a log scale. A rotation "
                "moves it between components, but the total stays the same."
            )
        else:
            markup.info(
                "ICA centres the words and its axes are not orthogonal, so cosines change. "
                "Compare it with the other methods by normalized interpretability and coherence "
                "only."
            )
    with third:
        figure = charts.against_source(
            "Normalized interpretability",
            source.normalized_interpretability,
            rotation.method,
            rotation.normalized_interpretability,
            log=log,
        )
        controls.plot(figure, "normalized", leads_to)
        markup.caption(
            "How far the 50 words at each end point one way, from 0 to 1. Click any plot to read "
            "that component."
        )


def side_by_side(view: View) -> None:
    markup.heading(
        "The methods side by side",
        "Coherence is the mean cosine among the top 15 words of a component's better pole. Fewer "
        "clusters in a pole make it easier to read.",
    )
    is_ready = not any(
        replace(view.tasks, method=name).rotation().is_heavy for name in ("varimax", "ica")
    )
    asked = st.session_state.setdefault("compared methods", set())
    if view.model.is_large and not is_ready and view.model.id not in asked:
        st.button(
            "Run varimax and ICA on this large model", on_click=asked.add, args=(view.model.id,)
        )
        return
    scores = {}
    for name in METHODS:
        try:
            scores[name] = scores_of(view, name)
        except RotcoreError as error:
            markup.info(error)
    baseline = result(chance(view.model))
    best = max(baseline, *(each.coherence.mean() for each in scores.values())) or 1

    def line(
        name: str, coherence: float, clusters: str, sentence: str, current: bool = False
    ) -> str:
        cells = (
            tag("td.score", number(coherence), bar(coherence / best)),
            tag("td.score", clusters),
            tag("td", sentence),
        )
        return tag(
            "tbody", tag("tr", tag("th", name), *cells), aria_current="true" if current else None
        )

    lines = [
        line(
            tag("a.row", METHODS[name].title, href=view.link.to(method=name)),
            each.coherence.mean(),
            number(each.clusters.mean(), 1),
            METHODS[name].good_for,
            name == view.link["method"],
        )
        for name, each in scores.items()
    ]
    headings = tag(
        "thead", tag("tr", *(tag("th", name) for name in ("", "Coherence", "Clusters", "Good for")))
    )
    st.html(
        tag(
            "table",
            headings,
            *lines,
            line("Random", baseline, "", "A random rotation: what chance alone gives."),
        )
    )
    coherence, clusters = st.columns([3, 2], gap="medium")
    titled = {METHODS[name].title: each for name, each in scores.items()}
    with coherence:
        series = {title: each.coherence for title, each in titled.items()}
        controls.plot(
            charts.curves(
                "Coherence of each component",
                series,
                dots=True,
                level=("Random", baseline),
                height=340,
            ),
            "coherence",
        )
    with clusters:
        sizes = range(1, view.link["top"] + 1)
        few = {
            title: [(each.clusters <= size).sum() for size in sizes]
            for title, each in titled.items()
        }
        controls.plot(
            charts.curves(
                "Components with a pole of this few clusters",
                few,
                x=sizes,
                x_title="clusters, at most",
                height=340,
            ),
            "clusters",
        )


if __name__ == "__main__":
    main()
