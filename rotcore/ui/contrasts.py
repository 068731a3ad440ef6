"""The Explain screen for lists of words."""

from collections.abc import Callable

import streamlit as st

from rotcore.base.errors import RotcoreError
from rotcore.formats import named_lists
from rotcore.present.files import tables
from rotcore.present.html import findings
from rotcore.present.html.tags import tag
from rotcore.questions.contrast import Contrast
from rotcore.questions.finders import finder_of
from rotcore.questions.lists import Lists
from rotcore.sources.asking import typed_lists
from rotcore.sources.catalogue import TEXTS_TO_TRY
from rotcore.sources.erased import Recipe
from rotcore.sources.python import Code, call
from rotcore.ui import asking, controls, exports, markup
from rotcore.ui.opening import View
from rotcore.ui.waiting import result


def render(view: View, switch: Callable[[], None]) -> None:
    """Draw the screen. `switch` draws the control that chooses between a column and lists."""
    link, model = view.link, view.model.embedding
    if not link["lists"]:
        examples = asking.examples(view.model)
        link.settle(
            lists=asking.typed(asking.unerased(view.model, examples[0]))
            if examples
            else asking.BLANK_LISTS
        )
    with controls.row():
        controls.model_name(view)
        switch()
        controls.rotation(link, view.model)
        menu = exports.menu()
        st.html(controls.copy_link(link.to()), width="content")
    question, answer = st.columns([1, 2], gap="large")
    with question:
        asking.box(link, "lists", "Lists, each after its name and a colon", 200)
        st.button("Contrast them")  # it needs no action, since leaving the box sends the text
        if meaning := finder_of(model).entries_mean:
            markup.caption(meaning)
        asking.example_links(view.model, lambda each: link.to(lists=asking.typed(each.lists)))
        asking.upload(link, "lists")
        if not model.columns:
            sample = tag("a", "Banking77", href=link.to(model=TEXTS_TO_TRY, lists=""))
            markup.caption(
                "This model has no columns to explain. A table such as ", sample, " has."
            )
    with answer:
        try:
            lists = typed_lists(model, link["lists"])
            found = result(view.model.contrast(view.rotation, lists), st.empty())
        except RotcoreError as error:
            markup.heading("Which components separate your lists?", level=1)
            is_blank = link["lists"] == asking.BLANK_LISTS
            hint = RotcoreError("Give each list a name, and about ten entries after its colon.")
            asking.cannot(link, model, hint if is_blank else error)
            return
        titles = exports.report_of(view).titles
        show(view, lists, found, titles)
    if menu.open:
        with menu:
            exports.findings(view, "contrast", tables.contrast(found, titles))
            exports.python(
                *exports.rotation_code(view),
                f"found = {call('rotcore.explain', Code('rotation'), lists)}",
                "print(found.groups, found.effect, found.significant, found.share)",
            )


def show(view: View, lists: Lists, found: Contrast, titles: list[list[str]]) -> None:
    """Draw a contrast's findings, and the links to place rows along it and to erase it."""
    link, is_pair = view.link, len(found.groups) == 2
    st.html(findings.contrast_summary(found))
    absent = [item for items in found.missing.values() for item in items]
    asking.missing(link, view.model.embedding, absent)
    recipe = Recipe.of_lists(link["words"], lists)
    erase = asking.erase_link(link, view.source, recipe, "a.button", "Erase this contrast")
    place = tag(
        "a.button",
        f"Place {view.model.embedding.noun}s along it",
        href=link.to("place", x=named_lists.written(lists)),
        data_redrawn="place",
    )
    st.html(findings.by_share(found, view.rotation.descriptions, titles, link.to))
    st.html(tag("div.actions", place if is_pair else "", erase))
    markup.caption(asking.MAKES_A_COPY)
