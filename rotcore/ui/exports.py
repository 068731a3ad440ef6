"""Downloads of a view, and the Python that reproduces it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from rotcore.export import EXPORTS
from rotcore.export.code import Name, call, script
from rotcore.export.report import NO_NOTE, Report
from rotcore.export.spreadsheet import poles_csv
from rotcore.library import models
from rotcore.store import UPLOAD_ID
from rotcore.ui import markup, notes, session, trust
from rotcore.ui.link import Link
from rotcore.ui.opening import View

SHARED_VECTOR_VALUES = 10_000_000
"""A download is built in memory, which a shared server has little of."""


def menu() -> Any:
    """Its content is made only while it is open."""
    return st.popover("Export", key="export", on_change="rerun")


def download(title: str, write: Callable[[], bytes], name: str, mime: str) -> None:
    library = session.library()

    def one_at_a_time() -> bytes:
        with library.lock_for("export"):
            return write()

    st.download_button(
        title,
        one_at_a_time,
        re.sub(r"[^\w.-]+", "-", name),
        mime,
        on_click="ignore",
        width="stretch",
    )


def python(*lines: str) -> None:
    markup.caption("Each plot saves as SVG from its own toolbar. In Python, this view is:")
    st.code(script(*lines), wrap_lines=True)


def source_of(upload_id: str) -> tuple[Any, dict[str, Any]]:
    """What to pass to Python for a link's model or data, and the choices that go with it."""
    if not UPLOAD_ID.fullmatch(upload_id):
        return upload_id, {}
    upload = session.library().store.upload(upload_id)
    names = upload.paths or upload.names
    if session.library().shared:  # the files' names are known only to their sender
        title = session.library().store.title(upload_id, session.visitor())
        names = title.partition(" › ")[0].split(" + ") if title else ["path/to/the/uploaded/file"]
    choices = {"member": upload.member, "encoding": upload.encoding}
    return names[0] if len(names) == 1 else names, choices


def counts_code(data_id: str, vocabulary: int) -> str:
    from rotcore.library.counts import is_table

    source, choices = source_of(data_id)
    if is_table(session.library(), data_id):
        return call("rotcore.load_counts", source, **choices)
    return call("rotcore.count_bigrams", source, words=vocabulary, **choices)


def load_code(link: Link, setting: str) -> str:
    if link[setting].startswith(models.ROWS_PREFIX):
        from rotcore.library.counts import parse_rows_id

        data_id, vocabulary, dimensions = parse_rows_id(link[setting])
        return (
            f"{counts_code(data_id, vocabulary)}.row_vectors({dimensions}).first({link['words']})"
        )
    source, choices = source_of(link[setting])
    return call("rotcore.load", source, words=link["words"], **choices)


def rotation_code(view: View) -> list[str]:
    rotate = call(
        "rotcore.rotate", Name("model"), method=view.link["method"], dims=view.link["dims"]
    )
    return [f"model = {load_code(view.link, 'model')}", f"rotation = {rotate}"]


def of_rotation(view: View, *code: str, shown: Sequence[int] | None = None) -> None:
    popover = menu()
    if not popover.open:
        return
    link, written = view.link, dict(notes.attached(view))
    stem = f"{view.about.title}-{link['method']}".lower()
    if shown and len(shown) == 1:
        stem += f"-{shown[0]}"
        if link.values.get("title"):
            written.setdefault(shown[0], replace(NO_NOTE, name=link["title"]))
    descriptions = view.tasks.descriptions().run()
    settings = link["top"], link["threshold"]
    report = Report(
        view.about, view.rotation, descriptions, *settings, written, trust.known(view), shown
    )
    is_too_large = (
        session.library().shared and view.rotation.coordinates.size > SHARED_VECTOR_VALUES
    )
    with popover:
        count = len(view.rotation if shown is None else shown)
        markup.caption(
            f"Tables hold {'this component' if count == 1 else f'{count:,} components'}, with your "
            "notes."
        )
        for extension, export in EXPORTS.items():
            if export.is_vectors and is_too_large:
                markup.caption(f"{export.title}: too large for a shared server. Use fewer words.")
                continue
            name = f"{stem}.{extension}"
            download(export.title, partial(export.write, report), name, export.mime)
            if extension == "csv":
                local = partial(poles_csv, report, decimal_comma=True)
                download("CSV for Excel with decimal commas", local, name, export.mime)
            for caveat in export.caveats(report):
                markup.caption(caveat)
        python(*rotation_code(view), *code)
