"""One component: its two poles, beside the plots."""

from functools import partial

import streamlit as st

from rotcore import charts
from rotcore.components import Component, scores
from rotcore.components.anchors import anchor, locate
from rotcore.components.descriptions import Description
from rotcore.components.words import along_axis
from rotcore.rotations.methods import METHODS
from rotcore.ui import controls, exports, markup, notes, poles, trust
from rotcore.ui.app import main
from rotcore.ui.link import CARRIED, Link
from rotcore.ui.markup import Html, number, tag
from rotcore.ui.opening import View, open_view
from rotcore.ui.table import MEANINGS
from rotcore.ui.waiting import result


def render() -> None:
    view = open_view(Link("component", [*CARRIED, "k", "title"]))
    link = view.link
    k, message = find_again(view)
    component = view.rotation.component(k, link["top"], link["threshold"])
    note = notes.attached(view).get(k)
    settings, title = controls.row(), st.container()
    words, plots = st.columns([2, 1], gap="large")

    # The words go first. Labels take a second the first time, and join them when they are ready.
    descriptions = view.tasks.descriptions().ready
    description = descriptions[k] if descriptions else None
    with title:
        st.html(heading(view, k, (note.name if note else "") or link["title"], description))
        if message:
            markup.info(message)
    with words:
        st.html(poles.both(component, partial(word_address, link), description))
        figures(view, component)
        notes.editor(view, k, note)
        distribution(view, component)
    with settings:
        controls.model_name(view)
        controls.rotation(link, view.model)
        controls.poles(link)
        st.number_input("Component", 0, len(view.rotation) - 1, width=130, **link.bound("k", k))
        code = (
            f"component = rotation.component({k}, top={link['top']}, threshold={link['threshold']})"
        )
        exports.of_rotation(view, code, "print(component)", shown=[k])
    with plots:
        beside(view)
    if descriptions is None:
        result(view.tasks.descriptions())
        st.rerun()
    trust.finish(view)


def word_address(link: Link, word: str) -> str:
    return link.to("word", word=word)


def find_again(view: View) -> tuple[int, str]:
    """The component that the link's top words belong to, and what to say about it."""
    link, words = view.link, view.link["anchor"]
    if not words:
        return link.below("k", len(view.rotation)), ""
    shared = f"The link's words ({', '.join(words)})"
    if found := locate(view.rotation, words, link["k"]):
        moved = f"{shared} are on component {found[0]} here, not {link['k']}."
        return found[0], moved * (found[0] != link["k"])
    link.values["title"] = ""
    lost = f"{shared} top no component here. The one below is not the one that was shared."
    return link.below("k", len(view.rotation)), lost


def heading(view: View, k: int, name: str, description: Description | None) -> Html:
    link, count = view.link, len(view.rotation)
    place = f"{METHODS[link['method']].title} · component {k} of 0–{count - 1}"
    automatic = description.title if description else f"Component {k}"
    names = tag(
        "div",
        tag("p.muted", place),
        tag("h1", tag("bdi", name or automatic)),
        tag("p.muted", automatic) if name else "",
    )
    share = controls.copy_link(link.to(k=k, title=name, anchor=anchor(view.rotation, k)))
    return tag("div.title", names, controls.stepper(link, k, count, share))


def figures(view: View, component: Component) -> None:
    model, column = view.model.embedding, component.coordinates[:, None]
    coherence = scores.coherence(model, column)[0]
    normalized = scores.normalized_interpretability(model, column)[0]
    markup.figures(
        (number(coherence), f"Coherence: {MEANINGS['coherence']}."),
        (number(normalized), f"Normalized interpretability: {MEANINGS['interpretability']}."),
        (trust.verdict(view, component.k), f"Stability: {trust.meaning(view)}."),
    )
    markup.caption(
        "A shaded box is a cluster of similar words. Click a word to look it up, and use ← and → "
        "to step.",
        "" if view.rotation.orthogonal else " ICA's axes are not orthogonal, so cosines change.",
    )


def beside(view: View) -> None:
    link, rotation = view.link, view.rotation
    leads_to = link.to(k="{x}")
    figure = charts.singular_values(
        rotation.singular_values[: len(rotation)], rotation.method, rotation.norms, height=270
    )
    controls.plot(figure, "singular", leads_to, marked=True)
    source = result(view.tasks.source_scores())
    figure = charts.against_source(
        "Normalized interpretability",
        source["normalized_interpretability"],
        rotation.method,
        rotation.normalized_interpretability,
        height=290,
    )
    controls.plot(figure, "normalized", leads_to, marked=True)


def distribution(view: View, component: Component) -> None:
    markup.heading(
        "Along the axis",
        "All the words by their coordinate, and frequent words from between the two poles.",
    )
    column, words = component.coordinates, view.model.embedding.words
    st.html(markup.histogram(column))
    lines = []
    for rows in filter(len, along_axis(column)):
        chips = (poles.chip(words[row], word_address(view.link, words[row])) for row in rows)
        sample = tag("td", tag("div.clusters.small", *chips))
        lines.append(markup.row(tag("th", number(column[rows].mean())), sample))
    st.html(markup.table(lines))


if __name__ == "__main__":
    main()
