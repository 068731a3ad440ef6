"""Who is looking, at which store, and what they have been told."""

from dataclasses import replace

import streamlit as st

from rotcore import launch, sources
from rotcore.base import limits
from rotcore.sources.erased import Sealed
from rotcore.sources.source import Source
from rotcore.store import Store, allocator
from rotcore.store.modes import SHARED
from rotcore.ui import adapter, markup
from rotcore.ui.browser import Browser
from rotcore.ui.links import Trail


@st.cache_resource(show_spinner=False)
def _shared() -> launch.Launched:
    """Return the store of a shared server, which is set up once for the whole process."""
    limits.process_defaults = SHARED.limits
    allocator.be_frugal()
    store = Store(SHARED)
    adapter.when_stopped(store.jobs.close)
    return launch.Launched(store)


def launched() -> launch.Launched:
    """Return what the `rotcore` command started the app with, or else a shared server's store."""
    return launch.current or _shared()


def store() -> Store:
    return launched().store


def browser() -> Browser:
    if "browser" not in st.session_state:
        st.session_state["browser"] = Browser(store())
    found: Browser = st.session_state["browser"]
    return found


def trail() -> Trail:
    found: Trail = st.session_state.setdefault("trail", Trail())
    return found


def visitor() -> str:
    """Return the name under which this visitor's uploads are listed."""
    return store().mode.visitor or browser().visitor


def source(model_id: str) -> Source:
    """Return the source that a model's id names, as this visitor may see it."""
    found = sources.by_id(store(), model_id, visitor())
    # A visitor who has used an upload's own id can open that upload anyway. So its cleaned models
    # need not hide their original from them.
    known = st.session_state.setdefault("known uploads", set())
    if found.origin in model_id:
        known.add(found.origin)
    if isinstance(found, Sealed) and found.origin in known:
        return replace(found, knows_parent=True)
    return found


def report(place: str, message: object, is_error: bool = False) -> None:
    """Keep a message for `show_report` to draw at `place`, since a callback cannot draw there."""
    st.session_state[f"report at {place}"] = {"text": markup.said(message), "is_error": is_error}


def show_report(place: str) -> None:
    """Draw the message that was kept for this place, until the address changes."""
    slot = st.empty()
    if found := st.session_state.get(f"report at {place}"):
        if found.setdefault("address", st.query_params.to_dict()) != st.query_params.to_dict():
            del st.session_state[f"report at {place}"]
            return
        with slot:
            show = markup.error if found["is_error"] else markup.info
            show(found["text"])
