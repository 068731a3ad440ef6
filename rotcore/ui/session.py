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
    limits.process_defaults = SHARED.limits
    allocator.be_frugal()
    store = Store(SHARED)
    adapter.when_stopped(store.jobs.close)
    return launch.Launched(store)


def launched() -> launch.Launched:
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
    return store().mode.visitor or browser().visitor


def source(model_id: str) -> Source:
    found = sources.by_id(store(), model_id, visitor())
    # Whoever has come by a link that spells out an upload's id has that upload already.
    known = st.session_state.setdefault("known uploads", set())
    if found.origin in model_id:
        known.add(found.origin)
    if isinstance(found, Sealed) and found.origin in known:
        return replace(found, knows_parent=True)
    return found


def report(place: str, message: object, is_error: bool = False) -> None:
    """From a callback. It is shown at `place` until the address changes."""
    st.session_state[f"report at {place}"] = {"text": markup.said(message), "is_error": is_error}


def show_report(place: str) -> None:
    slot = st.empty()
    if found := st.session_state.get(f"report at {place}"):
        if found.setdefault("address", st.query_params.to_dict()) != st.query_params.to_dict():
            del st.session_state[f"report at {place}"]
            return
        with slot:
            (markup.error if found["is_error"] else markup.info)(found["text"])
