"""Compact choices of a model, or of counts, for screens that have their own."""

from collections import Counter
from contextlib import suppress

import streamlit as st

from rotcore.errors import RotcoreError
from rotcore.library import models
from rotcore.sources.about import About
from rotcore.sources.catalogue import CATALOGUE
from rotcore.sources.samples import BIGRAMS, SAMPLES
from rotcore.store import Kind
from rotcore.ui import session, uploading
from rotcore.ui.chooser import delete_button, kept_models
from rotcore.ui.link import Link


def model(link: Link, setting: str, label: str) -> None:
    """Any model by name, in one box."""
    library = session.library()
    known: dict[str, About] = {**SAMPLES, **kept_models()}
    recent = st.session_state.get("carried", {}).get("model", [])
    for model_id in [*recent, link[setting]]:
        with suppress(RotcoreError):
            known.setdefault(model_id, models.about(library, model_id, session.visitor()))
    titles = {name: about.title for name, about in (known | CATALOGUE).items()}
    titles.setdefault(link[setting], link[setting])
    repeats = Counter(titles.values())
    labels = {
        name: title + f" ({name[-8:]})" * (repeats[title] > 1) for name, title in titles.items()
    }
    meaning = (
        "To compare a file, open it on the Model screen first. You can type hf:owner/name here."
    )
    st.selectbox(
        label,
        list(labels),
        format_func=lambda name: labels.get(name, name),
        accept_new_options=True,
        help=meaning,
        **link.bound(setting),
    )


def counts(link: Link, about: About) -> None:
    """The sample, or a person's own text or table."""
    library = session.library()
    sent = {
        upload.id: title
        for upload, title in library.store.uploads(session.visitor())
        if upload.kind != "model"
    }
    titles = {BIGRAMS.name: BIGRAMS.title, **sent, about.name: about.title}

    def show(data_id: str) -> None:
        st.query_params.from_dict({"data": data_id})

    st.session_state["counts"] = about.name
    st.selectbox(
        "Counts",
        list(titles),
        format_func=titles.__getitem__,
        key="counts",
        on_change=lambda: show(st.session_state["counts"]),
    )
    with st.popover("Use your own"):
        labels: dict[Kind, str] = {
            "corpus": "Plain text, in any language that separates its words",
            "table": "CSV or TSV: wide, or lines of row, column and count",
        }
        for tab, (kind, label) in zip(st.tabs(["Text", "Table"]), labels.items(), strict=True):
            with tab:
                if taken := uploading.upload(kind, label):
                    show(taken[0])
                    st.rerun()
        uploading.privacy()
    if about.name in sent:
        delete_button(link, "data", about.name)
