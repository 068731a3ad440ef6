"""Downloads of a view, and the Python that reproduces it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from rotcore.errors import RotcoreError
from rotcore.export import EXPORTS
from rotcore.export.report import UNANNOTATED, Report
from rotcore.export.spreadsheet import poles_csv
from rotcore.sources.python import Code, call
from rotcore.ui import markup, session, waiting
from rotcore.ui.annotations import Annotated
from rotcore.ui.opening import View


def menu() -> Any:
    """Its content is made only while it is open."""
    return st.popover("Export", key="export", on_change="rerun")


def download(title: str, write: Callable[[], bytes], name: str, mime: str) -> None:
    lock = session.store().cache.lock("export")

    def one_at_a_time() -> bytes:
        with lock:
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
    imports = ["import numpy as np"] if any("np." in line for line in lines) else []
    markup.caption("Each plot saves as SVG from its own toolbar. In Python, this view is:")
    st.code("\n".join([*imports, "import rotcore", "", *lines]), wrap_lines=True)


def rotation_code(view: View) -> list[str]:
    link = view.link
    rotate = call("rotcore.rotate", Code("model"), method=link["method"], dims=link["dims"])
    return [f"model = {view.source.python(link['words'])}", f"rotation = {rotate}"]


def of_rotation(view: View, *code: str, shown: Sequence[int] | None = None) -> None:
    popover = menu()
    if not popover.open:
        return
    link, rotation, written = view.link, view.rotation, dict(Annotated.of(view).attached)
    stem = f"{view.source.about.title}-{link['method']}".lower()
    if shown and len(shown) == 1:
        stem += f"-{shown[0]}"
        if link.values.get("title"):
            written.setdefault(shown[0], replace(UNANNOTATED, name=link["title"]))
    descriptions = waiting.at_hand(view.model.descriptions(rotation))
    stability = waiting.at_hand(view.model.stability(rotation)) if link["stability"] else None
    settings = link["top"], link["threshold"]
    report = Report(view.source.about, rotation, descriptions, *settings, written, stability, shown)
    with popover:
        count = len(rotation if shown is None else shown)
        held = "this component" if count == 1 else f"{count:,} components"
        markup.caption(f"Tables hold {held}, with your notes.")
        for extension, export in EXPORTS.items():
            try:
                if export.is_vectors:
                    session.store().limits.check_export(rotation.coordinates.size)
                caveats = export.caveats(report)
            except RotcoreError as error:
                markup.caption(f"{export.title}: {error}")
                continue
            name = f"{stem}.{extension}"
            download(export.title, partial(export.write, report), name, export.mime)
            if extension == "csv":
                local = partial(poles_csv, report, decimal_comma=True)
                download("CSV for Excel with decimal commas", local, name, export.mime)
            for caveat in caveats:
                markup.caption(caveat)
        python(
            *rotation_code(view),
            *code,
            *(["print(rotation.stability)"] if link["stability"] else []),
        )
