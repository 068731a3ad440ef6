"""Headings, captions and messages on the screen, in which users' text stays text."""

import re

import streamlit as st

from rotcore.base.errors import RotcoreError
from rotcore.present.html import tags


def heading(title: str, explanation: str = "", level: int = 2) -> None:
    st.html(tags.heading(title, explanation, level))


def caption(*parts: str) -> None:
    st.html(tags.tag("p.muted", *parts))


def figures(*items: tuple[str, str]) -> None:
    st.html(tags.figures(*items))


def plain(text: object) -> str:
    """Return Markdown that Streamlit shows as exactly this text.

    Each line becomes a code span, in which nothing is markup. frame.css styles those as prose.
    """
    fence = "`" * (1 + max(map(len, re.findall("`+", str(text))), default=0))
    return "  \n".join(f"{fence} {line} {fence}" for line in str(text).splitlines() if line.strip())


def said(message: object) -> str:
    """Return a message, or an error without its advice for Python and the command."""
    return message.cause if isinstance(message, RotcoreError) else str(message)


def error(message: object) -> None:
    st.error(plain(said(message)))


def info(message: object) -> None:
    st.info(plain(said(message)))
