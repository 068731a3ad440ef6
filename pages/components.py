"""Every component in one table, as in the paper's appendix."""

import math
from collections import Counter

import streamlit as st

from rotcore.errors import quoted
from rotcore.library.rotations import search
from rotcore.ui import controls, exports, markup, notes, trust
from rotcore.ui.app import main
from rotcore.ui.link import CARRIED, SORTS, BadSettingError, Link
from rotcore.ui.markup import tag
from rotcore.ui.opening import open_view
from rotcore.ui.table import TITLES, Table
from rotcore.ui.waiting import result

PAGE = 400


def render() -> None:
    view = open_view(Link("components", [*CARRIED, "sort", "q", "label", "page"]))
    link, query = view.link, view.link["q"].strip()
    if link["sort"] == "stability":
        link.settle(stability="on")
    with controls.row():
        controls.model_name(view)
        controls.rotation(link, view.model)
        controls.poles(link)
    with st.spinner("Labelling…"):
        descriptions = result(view.tasks.descriptions())
    found = (
        {view.model.embedding.words[row] for row in result(search(view.model)).matches(query)}
        if query
        else set()
    )
    clusters = dict(enumerate(result(view.tasks.clusters(link["top"], link["threshold"]))))
    table = Table(view, clusters, descriptions, notes.attached(view), trust.known(view), found)
    shown = table.matching(link["label"], query, link["sort"])

    with controls.row("settings-filters"):
        filters(link, Counter(name for each in descriptions for name in each.names))
        st.button(
            "Measure stability",
            disabled=bool(link["stability"]),
            on_click=link.go,
            kwargs={"stability": "on"},
        )
        notes.exchange(view)
        code = f"components = [rotation.component(k, {link['top']}, {link['threshold']}) for k in "
        exports.of_rotation(
            view,
            code + ("range(len(rotation))]" if shown == list(clusters) else f"{shown}]"),
            shown=shown,
        )
        st.html(controls.copy_link(link.to()), width="content")
    meanings = (
        f" {TITLES[name]}: {table.meanings[name]}." for name in ["clusters", *table.scores()]
    )
    markup.caption(tag("b", f"{len(shown):,} of {len(clusters):,} components."), *meanings)

    pages = max(math.ceil(len(shown) / PAGE), 1)
    if link["page"] > pages:
        raise BadSettingError("page", link["page"], f"at most {pages}")
    st.html(table.html(shown[(link["page"] - 1) * PAGE :][:PAGE]))
    if pages > 1:
        turns = (
            tag(
                "a.button" + ".primary" * (page == link["page"]), str(page), href=link.to(page=page)
            )
            for page in range(1, pages + 1)
        )
        st.html(tag("div.actions", *turns))
    if query and not shown:
        look_up = tag(
            "a", "See where it stands out, or words like it", href=link.to("word", word=query)
        )
        markup.caption(
            f"No pole here has {quoted(query)} among its top {link['top']} words. ", look_up
        )
    trust.finish(view)


def filters(link: Link, labels: Counter[str]) -> None:
    st.text_input("Search", placeholder="A word, or something in your notes", **link.bound("q"))
    names = sorted({*labels, link["label"]} - {""}, key=lambda name: (-labels[name], name))
    st.selectbox(
        "Label",
        names,
        index=None,
        placeholder="Any",
        format_func=lambda name: f"{name} ({labels[name]})",
        width=230,
        **link.bound("label", link["label"] or None, lambda name: name or ""),
    )
    st.selectbox("Sort by", SORTS, width=160, **link.bound("sort"))


if __name__ == "__main__":
    main()
