"""The sections of the co-clusters screen."""

from typing import TYPE_CHECKING

import numpy as np
import streamlit as st

from rotcore import charts
from rotcore.arrays import Ints, largest
from rotcore.components.search import Search
from rotcore.errors import quoted
from rotcore.library import Task
from rotcore.ui import controls, markup, poles
from rotcore.ui.link import Link
from rotcore.ui.markup import Html, bar, listed, tag
from rotcore.ui.waiting import result

if TYPE_CHECKING:
    from rotcore.coclusters.result import Coclustering

BETWEEN = " · "
"""A comma can be a member of a class."""
AUTOMATIC_CELLS = 300_000


def _names(typical: list[list[str]]) -> list[str]:
    return [f"{index}: {' '.join(members[:2])[:24]}" for index, members in enumerate(typical)]


def _share(value: float) -> Html:
    return tag("td.score", f"{value:.1%}", bar(value))


def transitions(link: Link, model: "Coclustering") -> None:
    row, column = link.below("row", link["rows"]), link.below("column", link["columns"])
    rows, columns = model.typical_rows(6), model.typical_columns(6)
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
        sides = (tag("b", listed(typical, BETWEEN)) for typical in (rows[row], columns[column]))
        st.html(tag("p", Html(" → ".join(sides))))
        lines = [
            markup.row(
                tag("td", listed([a, b], " → ")), tag("td.score", f"{round(count, 3):,.12g}")
            )
            for a, b, count in model.pairs(row, column, is_observed)
        ]
        st.html(
            markup.table(lines, "Real pairs", "Count")
            if lines
            else tag("p.muted", "No pair goes this way.")
        )
    with grid:
        title = "From row class (down) to column class (across)"
        figure = charts.heat_map(title, shares, _names(rows), _names(columns), chosen=(row, column))
        controls.plot(figure, "transition", link.to(row="{y}", column="{x}"))


def members(model: "Coclustering", link: Link) -> None:
    markup.heading(
        "The classes",
        "The largest first, each with its most typical members. Rows are alike in what follows "
        "them, and columns in what they follow.",
    )
    sides = {"row": model.typical_rows(), "column": model.typical_columns()}
    for place, (name, typical) in zip(st.columns(2, gap="large"), sides.items(), strict=True):
        lines = (
            markup.row(
                tag("th", tag("a.row", str(index), href=link.to(**{name: index}))),
                tag("td", listed(words, BETWEEN)),
                current=index == link[name],
            )
            for index, words in enumerate(typical)
        )
        place.html(markup.table(lines, "", f"{name.title()} classes"))


def one_row(link: Link, model: "Coclustering") -> None:
    markup.heading("One word", "The classes that a row belongs to, and what they predict after it.")
    names = model.counts.rows
    query = link["word"] or names[0]
    asked, belongs, predicts = st.columns([1, 2, 2], gap="large")
    with asked:
        st.text_input("Word or row name", **link.bound("word", query))
        index = Search(names)
        if not (found := index.matches(query)):
            markup.info(f"There is no row {quoted(query)}.")
            st.html(
                tag(
                    "div.clusters.small",
                    *(poles.chip(word, link.to(word=word)) for word in index.suggestions(query)),
                )
            )
            return
    shares, following, typical = (
        model.membership[found[0]],
        model.next_after(found[0]),
        model.typical_rows(5),
    )
    lines = [
        markup.row(tag("th", str(c)), tag("td", listed(typical[c], BETWEEN)), _share(shares[c]))
        for c in largest(shares, 6)
        if shares[c] >= 0.005
    ]
    belongs.html(markup.table(lines, "", "Belongs to", ""))
    lines = [
        markup.row(tag("td", listed([model.counts.columns[b]])), _share(following[b]))
        for b in largest(following, 8)
    ]
    predicts.html(markup.table(lines, "Predicts next", ""))


def sorting(model: "Coclustering") -> None:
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


def fit(model: "Coclustering", others: Task[dict[int, float]], link: Link) -> None:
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
        is_slow = (
            others.is_heavy and others.ready is None and model.counts.matrix.nnz > AUTOMATIC_CELLS
        )
        if is_slow and not st.button("Try other numbers of classes"):
            return
        if found := result(others, st.container()):
            figure = charts.curves(
                "Held-out perplexity",
                {"Classes": list(found.values())},
                x=list(found),
                x_title="classes on each side",
                level=("Unigram", model.unigram_perplexity),
            )
            controls.plot(figure, "perplexity", link.to(rows="{x}", columns="{x}"))
