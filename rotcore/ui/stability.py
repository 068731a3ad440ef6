"""Stability is measured on request, after the words are on the screen."""

from rotcore.arrays import Floats
from rotcore.rotations.stability import STABLE
from rotcore.ui import waiting
from rotcore.ui.markup import number, tag
from rotcore.ui.opening import View


def known(view: View) -> Floats | None:
    return waiting.known(view.model.stability(view.rotation)) if view.link["stability"] else None


def meaning(view: View) -> str:
    if view.rotation.method == "source":
        return "always 1, since source axes are not fitted; they do not survive a retraining"
    return f"its likeness to refits on half the words; stable from {STABLE}"


def is_stable(view: View, stability: float) -> bool:
    return view.rotation.method != "source" and stability >= STABLE


def verdict(view: View, stability: Floats | None, k: int) -> str:
    if stability is not None:
        score = number(stability[k], 3)
        return f"{score} stable" if is_stable(view, float(stability[k])) else score
    if view.link["stability"]:
        return "measuring…"
    return tag("a", "Measure", href=view.link.to(stability="on"))


def finish(view: View, drawn: Floats | None) -> None:
    if view.link["stability"] and drawn is None:
        waiting.finish(view.model.stability(view.rotation))
