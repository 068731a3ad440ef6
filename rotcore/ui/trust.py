"""Stability is measured on request, after the words are on the screen."""

from typing import Any

import streamlit as st

from rotcore.arrays import Floats
from rotcore.ui.opening import View
from rotcore.ui.waiting import result


def known(view: View) -> Floats | None:
    return view.tasks.stability().ready if view.link["stability"] else None


def wanted(view: View) -> bool:
    return bool(view.link["stability"]) and known(view) is None


def finish(view: View, place: Any = None) -> None:
    """The last thing that a page does. The job outlives a step to another component."""
    if wanted(view):
        result(view.tasks.stability(), place, patient=True)
        st.rerun()
