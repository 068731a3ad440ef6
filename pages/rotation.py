"""Rotate: the spectrum, interpretability before and after, and the methods side by side."""

import streamlit as st

from rotcore import charts
from rotcore.errors import counted
from rotcore.rotations.methods import METHODS
from rotcore.ui import controls, exports, markup, methods
from rotcore.ui.app import main
from rotcore.ui.link import CARRIED, Link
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
        f"{method.title}: {counted(len(view.rotation), 'component')}",
        f"{method.good_for} {view.rotation.stopped}",
        level=1,
    )
    plots(view)
    methods.side_by_side(view)


def plots(view: View) -> None:
    rotation, source = view.rotation, result(view.tasks.source_scores())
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
                source["interpretability"],
                rotation.method,
                rotation.interpretability,
                log=True,
            )
            controls.plot(figure, "interpretability", leads_to)
            markup.caption(
                "High when similar words have similar coordinates; on a log scale. A rotation "
                "moves it between components, but over all dimensions the total stays the same."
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
            source["normalized_interpretability"],
            rotation.method,
            rotation.normalized_interpretability,
            log=log,
        )
        controls.plot(figure, "normalized", leads_to)
        markup.caption(
            "How far the 50 words at each end point one way, from 0 to 1. Click any plot to read "
            "that component."
        )


if __name__ == "__main__":
    main()
