"""Who is looking, and at which library."""

import re
import secrets

import streamlit as st

from rotcore import launch
from rotcore.library import Library
from rotcore.library.uploads import OWNER

COOKIE = "rotcore_visitor"


@st.cache_resource(show_spinner=False)
def _shared_library() -> Library:
    return Library(shared=True)


def library() -> Library:
    return launch.own_library or _shared_library()


def visitor() -> str:
    """On a shared server, a random name that a cookie keeps across reloads."""
    if not library().shared:
        return OWNER
    if "visitor" not in st.session_state:
        known = str(st.context.cookies.get(COOKIE))
        is_ours = re.fullmatch("[0-9a-f]{32}", known)
        st.session_state["visitor"] = known if is_ours else secrets.token_hex(16)
    return str(st.session_state["visitor"])
