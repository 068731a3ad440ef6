"""Classes of the rows and columns of a matrix of counts, and which follows which."""

from typing import TYPE_CHECKING

import streamlit as st

from rotcore.errors import GoneError
from rotcore.export.code import Name, call
from rotcore.export.spreadsheet import classes_csv
from rotcore.ui import classes, controls, exports, markup, pickers, session, uploading
from rotcore.ui.app import main
from rotcore.ui.link import Link, href
from rotcore.ui.markup import tag
from rotcore.ui.waiting import result

if TYPE_CHECKING:
    from rotcore.coclusters.result import Coclustering

ROW_DIMENSIONS = 50


def render() -> None:
    from rotcore.library import counts  # brings SciPy, which the other screens start without

    library = session.library()
    names = ["data", "vocabulary", "rows", "columns", "shares", "row", "column", "word"]
    link = Link("coclusters", names)
    try:
        about = counts.about(library, link["data"], session.visitor())
        source = counts.counts(library, link["data"], link["vocabulary"])
        found = result(source)
    except GoneError as error:
        uploading.ask_again(error, link, "data", "corpus", "table")
        return
    # A small table starts with fewer classes than it has rows.
    sizes = {"rows": len(found.rows), "columns": len(found.columns)}
    link.settle(
        **{
            name: min(link[name], max(round(size**0.5), min(size, 2)))
            for name, size in sizes.items()
            if name not in st.query_params
        }
    )
    with controls.row():
        pickers.counts(link, about)
        if not counts.is_table(library, link["data"]):
            st.number_input("Commonest words", 2, step=500, width=150, **link.bound("vocabulary"))
        for name, size in sizes.items():
            st.number_input(
                f"{name[:-1].title()} classes",
                1,
                max(min(size, library.limits.classes), link[name]),
                width=130,
                **link.bound(name),
            )
        actions = st.container(horizontal=True, width="content")
    model = result(counts.coclustering(source, link["data"], link["rows"], link["columns"]))
    with actions:
        export(link, model)
        rows_model = counts.rows_id(link["data"], link["vocabulary"], ROW_DIMENSIONS)
        browse = tag(
            "a.button",
            "Open the row vectors as a model",
            href=href("components", {"model": rows_model}),
        )
        st.html(tag("div.actions", controls.copy_link(link.to()), browse), width="content")

    shape = f"{len(found.rows):,} rows × {len(found.columns):,} columns."
    markup.heading(
        "Which class follows which",
        " ".join(
            [
                "Factoring P(next | this) into three small matrices sorts rows and columns into "
                "classes, without being told of any.",
                shape,
                about.acknowledgement,
                *found.notes,
            ]
        ),
        level=1,
    )
    classes.transitions(link, model)
    classes.members(model, link)
    classes.one_row(link, model)
    classes.sorting(model)
    classes.fit(model, counts.perplexities(source, link["data"]), link)


def export(link: Link, model: "Coclustering") -> None:
    if (menu := exports.menu()).open:
        with menu:
            exports.download(
                "CSV of classes", lambda: classes_csv(model), "classes.csv", "text/csv"
            )
            fit = call(
                "rotcore.cocluster",
                Name("counts"),
                row_clusters=link["rows"],
                column_clusters=link["columns"],
            )
            exports.python(
                f"counts = {exports.counts_code(link['data'], link['vocabulary'])}",
                f"result = {fit}",
            )


if __name__ == "__main__":
    main()
