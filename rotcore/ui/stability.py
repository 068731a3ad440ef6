"""Stability is measured on request, after the words are on the screen."""

from rotcore.methods.stability import Refits
from rotcore.present.html.tags import number, tag
from rotcore.ui import waiting
from rotcore.ui.opening import View


def known(view: View) -> Refits | None:
    return waiting.known(view.model.refits(view.rotation)) if view.link["stability"] else None


def meaning(view: View) -> str:
    if view.rotation.method == "source":
        return "always 1, since source axes are not fitted; they do not survive a retraining"
    return view.model.embedding.reworded(
        "how well its axis agrees with refits on half the words. Apart from that, it is called "
        "stable (✓) if its top words would likely survive a retraining"
    )


def verdict(view: View, refits: Refits | None, k: int) -> str:
    if refits is not None:
        forecast = " ✓ stable top words" if refits.is_stable[k] else " top words may change"
        return number(refits.stability[k], 3) + tag(
            "span.muted", view.model.embedding.reworded(forecast)
        )
    if view.link["stability"]:
        return "measuring…"
    return tag("a", "Measure", href=view.link.to(stability="on"))


def finish(view: View, drawn: Refits | None) -> None:
    if view.link["stability"] and drawn is None:
        waiting.finish(view.model.refits(view.rotation))
