"""Stability is measured on request, after the words are on the screen."""

import streamlit as st

from rotcore.arrays import Floats
from rotcore.rotations.stability import STABLE
from rotcore.ui.markup import number, tag
from rotcore.ui.opening import View
from rotcore.ui.waiting import result


def known(view: View) -> Floats | None:
    return view.tasks.stability().ready if view.link["stability"] else None


def wanted(view: View) -> bool:
    return bool(view.link["stability"]) and known(view) is None


def meaning(view: View) -> str:
    if view.rotation.method == "source":
        return "always 1, since source axes are not fitted; they do not survive a retraining"
    return f"its likeness to refits on half the words; stable from {STABLE}"


def is_stable(view: View, stability: float) -> bool:
    return view.rotation.method != "source" and stability >= STABLE


def verdict(view: View, k: int) -> str:
    if (stability := known(view)) is not None:
        return number(stability[k], 3) + " stable" * is_stable(view, float(stability[k]))
    return "measuring…" if wanted(view) else tag("a", "Measure", href=view.link.to(stability="on"))


def finish(view: View) -> None:
    """The last thing that a page does. The job outlives a step to another component."""
    if wanted(view):
        result(view.tasks.stability(), patient=True)
        st.rerun()
