"""Classes of the rows and columns of a matrix of counts, and which follows which."""

import numpy as np
import streamlit as st
from markupsafe import Markup

from rotcore.base.arrays import Ints, largest
from rotcore.base.errors import FormatError, GoneError
from rotcore.base.wording import quoted
from rotcore.coclusters.result import Coclustering
from rotcore.components.search import Search
from rotcore.present.figures import charts
from rotcore.present.files import listings
from rotcore.present.html import tags
from rotcore.present.html.displays import chip
from rotcore.present.html.tags import bar, listed, tag
from rotcore.sources.counts import CountsSource
from rotcore.sources.python import Code, call
from rotcore.sources.samples import BIGRAMS
from rotcore.sources.uploaded import listed_uploads
from rotcore.store.cache import Task
from rotcore.ui import controls, exports, markup, removing, session, uploading
from rotcore.ui.address import Address
from rotcore.ui.app import main
from rotcore.ui.links import href
from rotcore.ui.waiting import result

SETTINGS = ("data", "vocabulary", "rows", "columns", "shares", "row", "column", "word")
ROW_DIMENSIONS = 50
"""The row vectors, which are UΣ of the scaled counts, open as a model of so many dimensions."""
TYPICAL, MOST_MEMBERS = 10, 5000
"""A class lists so many members when closed, and when open. More would make the page slow."""
CELL_MEMBERS, ROW_MEMBERS = 6, 5
"""So many members stand for a class beside the heat map, and in the table of one row's classes."""
MOST_CLASSES, MOST_PREDICTED = 6, 8
"""One row's tables list so many of its classes, and of the columns that it predicts."""
LEAST_MEMBERSHIP = 0.005
"""A class with a smaller share of a row says nothing about it, and is not listed."""
AUTOMATIC_SECONDS = 15
"""Other numbers of classes are tried unasked only if that is guessed to take no longer."""
BETWEEN = " · "
"""The separator of a class's members. It is no comma, since a comma can itself be a member."""
EMPTY = "(empty)"
"""The word shown for a class that is no row's or column's likeliest, and so has no members."""


def render() -> None:
    link, store = Address("coclusters", SETTINGS), session.store()
    source = None
    try:
        source = CountsSource.named(store, link["data"], link["vocabulary"], session.visitor())
        counts = result(source.open(), st.empty())
    except GoneError as error:
        return uploading.ask_again(error, link)
    except FormatError as error:
        if not (source and source.files and error.readings):
            raise
        markup.error(error)
        return uploading.reread(source.files, error.readings, link, "data")
    # By default a side has no more classes than the root of its size, to suit small tables.
    sizes = {"rows": len(counts.rows), "columns": len(counts.columns)}
    starts = {
        name: min(link[name], max(round(size**0.5), min(size, 2))) for name, size in sizes.items()
    }
    link.settle(**{name: start for name, start in starts.items() if name not in st.query_params})
    with controls.row():
        picker(link, source)
        if not source.is_table:
            st.number_input("Commonest words", 2, step=500, width=150, **link.bound("vocabulary"))
        for name, size in sizes.items():
            most = max(min(size, store.limits.classes), link[name])
            st.number_input(f"{name[:-1].title()} classes", 1, most, width=130, **link.bound(name))
        actions = st.container(horizontal=True, width="content")
    with st.container():
        session.show_report(removing.PLACE)
        own_data(link)
    model = result(source.coclustering(counts, link["rows"], link["columns"]), st.empty())
    with actions:
        export(link, source, model)
        as_model = href("components", {"model": source.row_vectors(ROW_DIMENSIONS).about.name})
        browse = tag("a.button", "Open the row vectors as a model", href=as_model)
        st.html(tag("div.actions", controls.copy_link(link.to()), browse), width="content")

    purpose = (
        "Factoring P(next | this) into three small matrices sorts rows and columns into classes, "
        f"without being told of any. {sizes['rows']:,} rows × {sizes['columns']:,} columns."
    )
    about = " ".join([purpose, source.about.acknowledgement, *counts.notes])
    markup.heading("Which class follows which", about, level=1)
    if source.files:
        uploading.reread(source.files, counts.readings, link, "data")
    transitions(link, model)
    members(model, link)
    one_row(link, model)
    sorting(model)
    return fit(model, source.perplexities(counts), link)


def picker(link: Address, source: CountsSource) -> None:
    """Draw the box that chooses the counts, and a button to remove them if they were uploaded."""
    listed = listed_uploads(session.store(), session.visitor(), "corpus", "table")
    sent, about = {name: claim.title for name, _, claim in listed}, source.about
    titles = {BIGRAMS.name: BIGRAMS.title, **sent, about.name: about.title}
    st.selectbox(
        "Counts", list(titles), format_func=titles.__getitem__, **link.bound("data", about.name)
    )
    if about.name in sent:
        removing.upload(link, "data", about.name, about.title)


def own_data(link: Address) -> None:
    """Draw the file inputs for a text and for a table of counts."""
    labels = {
        "corpus": "Plain text, in any language that separates its words",
        "table": "CSV, Excel, Parquet or JSON: wide, or lines of row, column and count",
    }
    # The fold is keyed by the data, so that it closes once a file is open.
    with st.expander(
        "Use your own text or table", type="compact", key=f"own-{link['data']}", on_change="rerun"
    ):
        for column, (kind, label) in zip(st.columns(2), labels.items(), strict=True):
            with column:
                if taken := uploading.upload(kind, kind, label):
                    link.go(data=taken[0], vocabulary=taken[1])
                    st.rerun()
        uploading.privacy()


def export(link: Address, source: CountsSource, model: Coclustering) -> None:
    if (menu := exports.menu()).open:
        fitted = call(
            "rotcore.cocluster",
            Code("counts"),
            row_clusters=link["rows"],
            column_clusters=link["columns"],
        )
        with menu:
            exports.listing("Classes", lambda: listings.classes(model), "classes")
            exports.python(
                f"counts = {source.python()}",
                f"result = {fitted}",
                "print(result.observed)"
                if link["shares"] == "observed"
                else "print(result.transition)",
                "print(result.typical_rows(), result.typical_columns())",
            )


def class_names(typical: list[list[str]]) -> list[str]:
    """Return a short name for each class: its number and its two most typical members."""
    return [f"{index}: {' '.join(words[:2])[:24] or EMPTY}" for index, words in enumerate(typical)]


def class_members(words: list[str]) -> Markup:
    return listed(words, BETWEEN) if words else tag("span.muted", EMPTY)


def share_cell(value: float) -> Markup:
    return tag("td.score", f"{value:.1%}", bar(value))


def transitions(link: Address, model: Coclustering) -> None:
    """Draw the heat map of which class follows which, beside the pairs in its chosen cell."""
    row, column = link.below("row", link["rows"]), link.below("column", link["columns"])
    rows, columns = model.typical_rows(CELL_MEMBERS), model.typical_columns(CELL_MEMBERS)
    is_observed = link["shares"] == "observed"
    shares = model.observed if is_observed else model.transition
    grid, cell = st.columns([3, 2], gap="large")
    with cell:
        meaning = (
            "Observed puts each word in its likeliest class. Fitted is the model's own p(d|c), "
            "which can split a word between classes instead."
        )
        st.segmented_control(
            "Shares", ["observed", "fitted"], required=True, help=meaning, **link.bound("shares")
        )
        markup.heading(
            f"Row class {row} → column class {column}: {shares[row, column]:.1%}",
            "Click another cell to see what makes it up.",
        )
        sides = (tag("b", class_members(typical)) for typical in (rows[row], columns[column]))
        st.html(tag("p", Markup(" → ".join(sides))))
        lines = [
            tags.row(tag("td", listed([a, b], " → ")), tag("td.score", f"{round(count, 3):,.12g}"))
            for a, b, count in model.pairs(row, column, is_observed)
        ]
        st.html(
            tags.table(lines, "Real pairs", "Count")
            if lines
            else tag("p.muted", "No pair goes this way.")
        )
    with grid:
        title = "From row class (down) to column class (across)"
        figure = charts.heat_map(
            title, shares, class_names(rows), class_names(columns), chosen=(row, column)
        )
        controls.plot(figure, "transition", {title: link.to(row="{y}", column="{x}")})


def members(model: Coclustering, link: Address) -> None:
    """Draw a table of the classes on each side, with their most typical members."""
    markup.heading(
        "The classes",
        "The most frequent first, each with its most typical members. Rows are alike in what "
        "follows them, and columns in what they follow. Click a class to see all of it.",
    )
    sides = {
        "row": (model.membership, model.typical_rows(MOST_MEMBERS)),
        "column": (model.column_membership, model.typical_columns(MOST_MEMBERS)),
    }
    for place, (name, (membership, typical)) in zip(
        st.columns(2, gap="large"), sides.items(), strict=True
    ):
        sizes = np.bincount(membership.argmax(axis=1), minlength=len(typical))
        lines = []
        for index, (words, size) in enumerate(zip(typical, sizes.tolist(), strict=True)):
            is_open, address = index == link[name], link.to(**{name: index})
            shown = words if is_open else words[:TYPICAL]
            rest = ""
            if size > len(shown):
                more = f"{size - len(shown):,} more"
                rest = f"{more} in the CSV export" if is_open else tag("a", more, href=address)
            cell = tag("div.members", class_members(shown), " ", tag("span.muted", rest))
            number = tag("th", tag("a.row", str(index), href=address))
            lines.append(
                tags.row(number, tag("td", cell), tag("td.score", f"{size:,}"), current=is_open)
            )
        place.html(tags.table(lines, "", f"{name.title()} classes", "Size"))


def one_row(link: Address, model: Coclustering) -> None:
    """Draw the classes that one row belongs to, and the columns that they predict after it."""
    markup.heading("One word", "The classes that a row belongs to, and what they predict after it.")
    names = model.counts.rows
    query = link["word"] or names[0]
    asked, belongs, predicts = st.columns([1, 2, 2], gap="large")
    with asked:
        st.text_input("Word or row name", **link.bound("word", query))
        link.show_refusals("word")
        index = Search(names)
        if not (found := index.matches(query)):
            markup.info(f"There is no row {quoted(query)}.")
            st.html(
                tag(
                    "div.clusters.small",
                    *(chip(word, link.to(word=word)) for word in index.suggestions(query)),
                )
            )
            return
    shares, following, typical = (
        model.membership[found[0]],
        model.next_after(found[0]),
        model.typical_rows(ROW_MEMBERS),
    )
    lines = [
        tags.row(tag("th", str(c)), tag("td", class_members(typical[c])), share_cell(shares[c]))
        for c in largest(shares, MOST_CLASSES)
        if shares[c] >= LEAST_MEMBERSHIP
    ]
    belongs.html(tags.table(lines, "", "Belongs to", ""))
    lines = [
        tags.row(tag("td", listed([model.counts.columns[b]])), share_cell(following[b]))
        for b in largest(following, MOST_PREDICTED)
    ]
    predicts.html(tags.table(lines, "Predicts next", ""))


def sorting(model: Coclustering) -> None:
    """Draw the heaviest part of the matrix as it was given, and sorted by class."""
    counts = model.counts
    rows, columns = model.sorted_by_class()
    markup.heading(
        "The matrix, before and after",
        f"Its {len(rows)} heaviest rows and {len(columns)} heaviest columns. Sorted by class, the "
        "same cells form blocks.",
    )
    orders: dict[str, tuple[Ints, Ints]] = {
        "As given": (np.sort(rows), np.sort(columns)),
        "Sorted by class": (rows, columns),
    }
    for place, (title, (down, across)) in zip(
        st.columns(2, gap="large"), orders.items(), strict=True
    ):
        shares = counts.matrix[down][:, across].toarray() / counts.matrix[down].sum(axis=1)[:, None]
        names = [counts.rows[row] for row in down], [counts.columns[column] for column in across]
        with place:
            controls.plot(charts.heat_map(title, shares, *names, height=420), title)


def fit(model: Coclustering, others: Task[dict[int, float]], link: Address) -> None:
    """Draw the plots that help to choose the number of classes.

    `others` computes the perplexity for other numbers of classes.
    """
    markup.heading(
        "How many classes?",
        "Stop where the singular values level off, or where perplexity stops falling.",
    )
    spectrum, perplexity = st.columns(2, gap="large")
    with spectrum:
        controls.plot(
            charts.curves(
                "Singular values of the scaled matrix",
                {"SVD": model.singular_values},
                x_title="direction",
            ),
            "spectrum",
        )
    with perplexity:
        if model.perplexity is None or model.unigram_perplexity is None:
            markup.info("Perplexity needs whole-number counts, enough to hold some out.")
            return
        curve = st.container()
        markup.figures(
            (
                f"{model.perplexity:,.1f}",
                "Perplexity on a held-out tenth of the counts: the model is as unsure as among "
                "this many columns.",
            ),
            (f"{model.unigram_perplexity:,.1f}", "The unigram baseline, which ignores the row."),
        )
    with curve:
        asked = st.session_state.setdefault("tried classes", set())
        if others.seconds > AUTOMATIC_SECONDS and others.key not in asked:
            st.button("Try other numbers of classes", on_click=asked.add, args=(others.key,))
        elif found := result(others, st.empty()):
            figure = charts.curves(
                "Held-out perplexity",
                {"Classes": list(found.values())},
                x=list(found),
                x_title="classes on each side",
                level=("Unigram", model.unigram_perplexity),
            )
            controls.plot(figure, "perplexity", {"Classes": link.to(rows="{x}", columns="{x}")})


if __name__ == "__main__":
    main()
