"""Texts that a person types, which may be private, and so stay out of the address.

The session keeps each under a random name, and only that goes into the address. So Back finds the
text again, and a link gives nothing away.
"""

import re
import secrets

import streamlit as st

NAME = re.compile(r"typed-[0-9a-f]{12}")


def name_of(text: str) -> str:
    """Return the name that stands for a text in this session, or "" for a blank text."""
    if not (text := text.strip()):
        return ""
    return _names().setdefault(text, f"typed-{secrets.token_hex(6)}")


def text_of(name: str) -> str:
    """Return the text with this name, or "" if this session has none."""
    return next((text for text, its_name in _names().items() if its_name == name), "")


def _names() -> dict[str, str]:
    names: dict[str, str] = st.session_state.setdefault("typed texts", {})
    return names
