"""What to erase from a model or, for a cleaned one, what remains and what it cost."""

import streamlit as st
from markupsafe import Markup

from rotcore.base.errors import RotcoreError
from rotcore.base.wording import counted, quoted, some_of
from rotcore.models.embedding import Embedding
from rotcore.present.html import tags
from rotcore.present.html.displays import display_of
from rotcore.present.html.erasure import summary
from rotcore.present.html.tags import bar, number, tag
from rotcore.questions.erasing import ONLY_LINEAR, Cleaned, Erasure, Leaning, Report
from rotcore.questions.finders import finder_of
from rotcore.sources.asking import typed_lists
from rotcore.sources.erased import Erased, Recipe, Sealed
from rotcore.store.results import Model
from rotcore.ui import asking, columns, controls, exports, following, markup
from rotcore.ui.address import Address
from rotcore.ui.annotating import Annotated
from rotcore.ui.app import main
from rotcore.ui.component_table import picked
from rotcore.ui.links import CARRIED, href
from rotcore.ui.opening import View, open_model, settle
from rotcore.ui.waiting import result

LEANINGS = 30
"""The check lists so many of the words that leaned most. Its mean covers all of them."""
LISTED_ROWS = 8
"""Rows that are listed on lines of their own take more room than words, so fewer are shown."""
COLUMNS_OFFERED = 3
"""So many columns get a card each. The rest share one, so that cards cannot fill the screen."""


def render() -> None:
    link = Address("erase", [*CARRIED, "pick", "lists", "list"])
    source, model = open_model(link, "model")
    if not isinstance(source, Erased):
        choices(following.open_view(link))
        return
    settle(link, model)
    assert isinstance(model.embedding, Cleaned)
    erasure = model.embedding.erasure
    # The notes after the first quote the lists, which are as private as the original.
    notes = erasure.notes if source.shows_parent else erasure.notes[:1]
    title = tag(
        "div",
        tag("h1", tag("bdi", source.about.title)),
        tag("p.muted", " ".join([*notes, extent(model.embedding), reach(source)])),
        listing(source) if source.shows_parent else "",
    )
    with controls.row("pair"):
        st.html(tag("div.title", title))
        export(link, source, model.embedding)
        st.html(controls.copy_link(link.to()), width="content")
    report = result(source.report(erasure), st.empty())
    st.html(summary(report))
    markup.info(ONLY_LINEAR)
    st.html(ways_on(link, source, model.embedding))
    if not source.shows_parent:  # the two sections below would reveal the original rows
        return
    left, right = st.columns(2, gap="large")
    with left:
        moved(link, erasure.applied_to, report)
    with right:
        own_check(link, source, erasure)


def extent(model: Embedding) -> str:
    """Return a sentence on how many rows the erasure is applied to."""
    which = "all" if model.left_out == 0 else "these"
    return f"It is applied to {which} {counted(len(model), model.noun)}."


def reach(source: Erased) -> str:
    """Return a sentence on what a link to a person's own cleaned upload gives away, or ""."""
    if isinstance(source, Sealed) and source.shows_parent:
        return (
            "Anyone else who opens its link gets the cleaned model alone, but a link to its "
            "comparison with the original opens both."
        )
    return ""


def listing(source: Erased) -> Markup:
    """Return the erased lists in a fold, or nothing if no lists were erased."""
    lines = [
        tag("p.muted", tag("b", tags.word(name)), ": ", tags.listed(words))
        for name, words in source.recipe.named_lists.items()
    ]
    return tag("details", tag("summary.muted", "The lists"), *lines) if lines else Markup()


def choices(view: View) -> None:
    """Draw the things that can be erased from a model: a contrast, a column or components."""
    link, model = view.link, view.model.embedding
    with controls.row():
        controls.model_name(view)
        controls.rotation(link, view.model)
    markup.heading(
        "What should be erased?",
        "You get a new model with the same rows, and a report on what remains and what it cost. "
        "This one is not changed.",
        level=1,
    )
    usable = sorted(columns.usable(view), key=lambda name: name != link["by"])
    lists = "" if not model.columns else asking.BLANK_LISTS
    ways = [
        tags.way(
            "A contrast",
            f"Between lists of {model.noun}s, such as female and male.",
            link.to("explain", lists=lists),
        )
    ]
    ways += [
        tags.way(
            f"The column {quoted(name, 30)}",
            "See what carries it, and erase it there.",
            link.to("explain", by=name),
        )
        for name in usable[:COLUMNS_OFFERED]
    ]
    if others := usable[COLUMNS_OFFERED:]:
        about = f"Choose among {counted(len(others), 'other')} on Explain."
        ways.append(tags.way("Another column", about, link.to("explain", by=others[0])))
    st.html(tag("div.cards.ways", *ways))
    following.tell()
    descriptions, chosen = result(view.overview, st.empty()).descriptions, picked(view)
    st.multiselect(
        "Or some components. One seldom holds the whole of a concept.",
        range(len(descriptions)),
        format_func=Annotated.of(view).titles.__getitem__,
        placeholder="Type a name or a number",
        **link.bound("pick", chosen, lambda picks: ",".join(map(str, picks))),
    )
    if chosen:
        recipe = Recipe.of_components(link["words"], view.rotation, chosen)
        text = f"Erase {counted(len(chosen), 'component')}"
        st.html(asking.erase_link(link, view.source, recipe, "a.button.primary", text))


def ways_on(link: Address, source: Erased, model: Embedding) -> Markup:
    """Return the buttons that lead from a cleaned model to the other screens."""
    explore = tag("a.button.primary", "Explore the cleaned model", href=link.to("overview"))
    more = tag("a.button", "Erase more", href=link.to("explain"))
    if not source.shows_parent:
        return tag("div.actions", explore, more, whole_link(link, model))
    parent, words = source.parent.pinned().about.name, link["words"]
    compare = href("compare", {"a": parent, "b": link["model"], "words": words, "k": 1})
    back = link.to("erase", model=parent, words=words, lists="", list="")
    return tag(
        "div.actions",
        explore,
        tag("a.button", "Compare with the original", href=compare),
        more,
        tag("a.button", "Back to the original", href=back),
        whole_link(link, model),
    )


def whole_link(link: Address, model: Embedding) -> Markup:
    """Return a button that cleans all the model's rows, or nothing if all are loaded."""
    size = f"{model.total:,}" if model.total else "the"
    whole = tag("a.button", f"Clean all {size} {model.noun}s", href=link.to(words=None))
    return whole if model.left_out != 0 else Markup()


def moved(link: Address, model: Embedding, report: Report) -> None:
    """Draw the rows that the erasure moved most."""
    markup.heading(
        f"The {model.noun}s that moved most",
        "With the cosine between the old vector and the new.",
    )

    def address(word: str) -> str:
        return link.to("word", word=word)

    shown = report.moved if model.kind.is_clustered else report.moved[:LISTED_ROWS]
    rows, cosines = [model.index[label] for label, _ in shown], [number(each) for _, each in shown]
    st.html(display_of(model).rows(rows, address, cosines))


def own_check(link: Address, source: Erased, erasure: Erasure) -> None:
    """Draw the boxes in which a person checks the erasure with other words, and the answer."""
    model = erasure.applied_to
    if not finder_of(model).entry_is_one_row:
        return
    for example in asking.examples(Model(source.store, source.origin, model)):
        if list(example.lists) == list(source.recipe.named_lists) and not (
            link["lists"] or link["list"]
        ):
            link.settle(lists=asking.typed(example.others), list=", ".join(example.probes.split()))
    markup.heading(
        "Check it with other words",
        "How far some words lean between two lists: their mean cosine with one, less the other.",
    )
    answer = st.container()
    asking.box(
        link,
        "lists",
        "Two lists that the erasure has not seen",
        120,
        "female: mom, aunt\nmale: dad, uncle",
    )
    asking.box(link, "list", "Words that should not lean", 90, "nurse, engineer")
    st.button("Check them")  # it needs no action, since leaving a box sends its text
    if link["lists"] and link["list"]:
        with answer:
            try:
                leanings(
                    erasure.check(
                        typed_lists(model, link["lists"]), finder_of(model).entries(link["list"])
                    )
                )
            except RotcoreError as error:
                markup.info(error)


def leanings(found: Leaning) -> None:
    """Draw how far each word leans between two lists, before and after the erasure."""
    before, after = found.bias
    markup.figures(
        (f"{number(before, 3)} → {number(after, 3)}", "The mean size of their leanings.")
    )
    longest = float(max(abs(found.before).max(), abs(found.after).max())) or 1

    def cell(value: float) -> Markup:
        towards = found.groups[1] if value < 0 else found.groups[0]
        return tag(
            "td.lean",
            tag("span", tags.word(towards), " ", number(abs(value), 3)),
            bar(value / longest, value),
        )

    rows = sorted(range(len(found.words)), key=lambda row: -abs(found.before[row]))
    lines = [
        tags.row(
            tag("td", tags.word(found.words[row])),
            cell(found.before[row]),
            cell(found.after[row]),
        )
        for row in rows[:LEANINGS]
    ]
    st.html(tag("div.members", tags.table(lines, "", "Before", "After")))
    if found.missing:
        markup.info(f"Not found: {some_of(found.missing)}")
    markup.caption(" ".join(found.notes))


def export(link: Address, source: Erased, model: Embedding) -> None:
    if not (menu := exports.menu()).open:
        return
    with menu:
        if model.left_out != 0:
            markup.caption(f"For a drop-in model, first clean all the {model.noun}s.")
            st.html(whole_link(link, model))
        exports.of_model(source, model)
        if source.shows_parent:
            exports.python(
                f"cleaned = {source.python(link['words'])}",
                "print(cleaned.erasure.report)",
                '# rotcore.save(cleaned, "cleaned.vec")',
            )


if __name__ == "__main__":
    main()
