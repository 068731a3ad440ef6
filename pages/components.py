"""Every component in one table, as in the paper's appendix."""

import math
from collections import Counter

import streamlit as st

from rotcore.base.wording import counted, quoted
from rotcore.naming.concepts import THEMES
from rotcore.present.html.tags import number, tag
from rotcore.sources.erased import Recipe
from rotcore.ui import annotating, asking, controls, exports, following, markup, stability
from rotcore.ui.address import Address
from rotcore.ui.annotating import Annotated
from rotcore.ui.app import main
from rotcore.ui.component_table import TITLES, ComponentTable, labels, meaning, picked
from rotcore.ui.links import CARRIED, SORTS, BadSettingError
from rotcore.ui.opening import View
from rotcore.ui.waiting import result

PAGE = 400
"""A page has so many components, so that a model of 300 dimensions needs only one."""


def render() -> None:
    link = Address("components", [*CARRIED, "sort", "q", "label", "pick", "page"])
    view = following.open_view(link)
    model, query = view.model, link["q"].strip()
    if link["sort"] == "stability":
        link.settle(stability="on")
    with controls.row():
        controls.model_name(view)
        controls.rotation(link, model, with_poles=True)
    following.tell()
    descriptions, chosen = result(view.overview, st.empty()).descriptions, picked(view)
    components = view.rotation.components(link["top"], link["threshold"])
    annotated, is_measured = Annotated.of(view), stability.is_measured(view)
    table = ComponentTable(view, components, True, annotated.attached, is_measured, query)
    shown = table.matching(link["label"], link["sort"])

    with controls.row("settings-filters"):
        filters(view, Counter(name for each in descriptions for name in labels(each)))
        if stability.can_be_measured(view) and not link["stability"]:
            st.button("Measure stability", on_click=link.go, kwargs={"stability": "on"})
        annotating.exchange(annotated)
        exported = chosen or shown
        numbers = "range(len(rotation))" if exported == list(range(len(components))) else exported
        code = f"rotation.component(k, top={link['top']}, threshold={link['threshold']})"
        code = f"components = [{code} for k in {numbers}]"
        exports.of_rotation(
            view, code, 'print(*components, sep="\\n")', shown=exported, is_picked=bool(chosen)
        )
        st.html(controls.copy_link(link.to()), width="content")
    link.show_refusals("q")
    annotating.loose(annotated)
    meanings = (f" {TITLES[name]}: {meaning(name, view)}." for name in table.columns)
    chance = result(model.chance())
    markup.caption(
        tag("b", f"{len(shown):,} of {len(components):,} components."),
        *meanings,
        f" Random directions have a coherence of {number(chance['coherence'])} and a normalized "
        f"interpretability of {number(chance['normalized_interpretability'])}. Noise is muted.",
    )
    markup.caption(*picks(view, chosen))

    pages = max(math.ceil(len(shown) / PAGE), 1)
    if link["page"] > pages:
        raise BadSettingError("page", link["page"], f"at most {pages}")
    st.html(table.html(shown[(link["page"] - 1) * PAGE :][:PAGE]))
    if pages > 1:
        turns = (
            tag(
                "a.button.primary" if page == link["page"] else "a.button",
                str(page),
                href=link.to(page=page),
            )
            for page in range(1, pages + 1)
        )
        st.html(tag("div.actions", *turns))
    if query and not shown:
        nothing_found(view, query, len(table.matching("", "number")))
    stability.finish(view, is_measured)


def picks(view: View, chosen: list[int]) -> list[str]:
    """Return the parts of the caption that says what can be done with picked components."""
    link = view.link
    if not chosen:
        return ["Pick rows with + to erase them, or to export only those."]
    numbers = ", ".join(map(str, chosen))
    recipe = Recipe.of_components(link["words"], view.rotation, chosen)
    return [
        tag("b", f"Export now holds only no. {numbers}. "),
        asking.erase_link(link, view.source, recipe, "a", "Erase them"),
        " · ",
        tag("a", "Clear", href=link.to(pick="")),
    ]


def nothing_found(view: View, query: str, unfiltered: int) -> None:
    """Say why a search shows nothing. `unfiltered` counts its results without the label."""
    link, noun = view.link, view.model.embedding.noun
    if unfiltered:
        markup.caption(
            f"{quoted(query)} is in {counted(unfiltered, 'component')}, but in none with the label "
            f"{quoted(link['label'])}. ",
            tag("a", "Search without the label", href=link.to(label="")),
        )
    else:
        markup.caption(
            f"No component here is about {quoted(query)}, or has it among its top {noun}s. ",
            tag("a", "Look it up", href=link.to("word", word=query)),
        )


def filters(view: View, counts: Counter[str]) -> None:
    """Draw the search box, the choice of a label, and the choice of an order."""
    link = view.link
    st.text_input("Search", placeholder="A topic, a word, or your own note", **link.bound("q"))
    names = sorted(
        {*counts, link["label"]} - {""}, key=lambda name: (name not in THEMES, -counts[name], name)
    )
    if names:
        st.selectbox(
            "Theme or label",
            names,
            index=None,
            placeholder="Any",
            format_func=lambda name: f"{name} ({counts[name]})",
            width=230,
            **link.bound("label", link["label"] or None, lambda name: name or ""),
        )
    applies = {
        "clusters": view.model.embedding.kind.is_clustered,
        "stability": stability.can_be_measured(view),
    }
    first = "best match" if link["q"].strip() else "number"
    st.selectbox(
        "Sort by",
        [name for name in SORTS if applies.get(name, True) or name == link["sort"]],
        format_func=lambda name: first if name == "number" else name,
        width=160,
        **link.bound("sort"),
    )


if __name__ == "__main__":
    main()
