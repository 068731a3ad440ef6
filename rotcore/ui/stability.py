"""Stability is measured on request, after the words are on the screen."""

from rotcore.methods.table import METHODS
from rotcore.present.html.tags import number, tag
from rotcore.ui import waiting
from rotcore.ui.opening import View


def is_measured(view: View) -> bool:
    """Return whether the link asks for stability, and the rotation has it at hand."""
    return bool(view.link["stability"] and waiting.known(view.model.refits(view.rotation)))


def can_be_measured(view: View) -> bool:
    return METHODS[view.rotation.method].is_fitted


def meaning(view: View) -> str:
    """Return the phrase that explains stability to the visitor."""
    if not can_be_measured(view):
        return "always 1, since these axes are not fitted; they do not survive a retraining"
    rows = f"{view.model.embedding.noun}s"
    return (
        f"how well its axis agrees with refits on half the {rows}. Apart from that, it is called "
        f"stable (✓) if its top {rows} would likely survive a retraining"
    )


def verdict(view: View, is_at_hand: bool, k: int) -> str:
    """Return a component's stability, or a word that it is coming, or a link to measure it."""
    rotation, top = view.rotation, f"top {view.model.embedding.noun}s"
    if is_at_hand:
        forecast = f" ✓ stable {top}" if rotation.is_stable[k] else f" {top} may change"
        return number(rotation.stability[k], 3) + tag("span.muted", forecast)
    if view.link["stability"]:
        return "measuring…"
    return tag("a", "Measure", href=view.link.to(stability="on"))


def finish(view: View, was_at_hand: bool) -> None:
    """Measure stability now if the page was drawn without it, and then draw the page again."""
    if view.link["stability"] and not was_at_hand:
        waiting.finish(view.model.refits(view.rotation))
