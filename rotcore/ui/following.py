"""Keeping to the same components when the method, the words or the dimensions change.

Such a change leaves the old numbers in the address, beside `was`, which names their rotation. The
session remembers their top words, and the next run finds the components that have those now.
"""

from dataclasses import dataclass

import streamlit as st

from rotcore.base.wording import some_of
from rotcore.components.anchors import lasting_anchor, locate
from rotcore.components.rotation import Rotation
from rotcore.methods.table import METHODS
from rotcore.ui import opening, session
from rotcore.ui.address import Address
from rotcore.ui.opening import View

PLACE = "following"
WORDS_TOLD = 3
"""A message names a component by so many of its top words, which keeps it to a line."""
WHEN_LOST = {
    "k": "This is component 0 instead.",
    "x": "The axis across is now another.",
    "y": "The axis up is left out.",
    "pick": "It is no longer picked.",
}


@dataclass(frozen=True)
class Seen:
    """A component as it was seen: its title for a message, and the top words that find it again."""

    title: str
    anchor: list[str]


def open_view(link: Address) -> View:
    """Return the link's view, with its components renumbered if it came from another rotation."""
    view = opening.open_view(link)
    if link["was"]:
        _renumber(view)
    link.numbered_in = f"{link['method']},{link['words'] or 'all'},{link['dims'] or 'all'}"
    remember(view)
    return view


def remember(view: View) -> None:
    """Record the top words of the components that the link names."""
    seen = _seen_in(view.link, view.link.numbered_in)
    for numbers in view.link.numbers().values():
        for k in numbers:
            if k not in seen and k < len(view.rotation):
                seen[k] = _described(view.rotation, k)


def tell() -> None:
    """Show which components moved and which were lost, until the address changes again."""
    session.show_report(PLACE)


def _seen_in(link: Address, rotation: str) -> dict[int, Seen]:
    """Return the session's record of the components seen in a rotation, by their numbers."""
    seen: dict[int, Seen] = st.session_state.setdefault(f"seen in {link['model']} {rotation}", {})
    return seen


def _described(rotation: Rotation, k: int) -> Seen:
    model, anchor = rotation.model, lasting_anchor(rotation, k)
    top = some_of([model.words[model.rows_by_id[each]] for each in anchor[:WORDS_TOLD]])
    return Seen(f"{METHODS[rotation.method].title} component {k} ({top})", anchor)


def _renumber(view: View) -> None:
    """Put the components' new numbers into the address, and report which moved or were lost."""
    link, noun = view.link, view.model.embedding.noun
    seen = _seen_in(link, link["was"])
    changes: dict[str, object] = {}
    news = []
    for name, numbers in link.numbers().items():
        found = []
        for k in numbers:
            if k not in seen:
                news.append(f"Component {k} was chosen in another tab. {WHEN_LOST[name]}")
            elif (now := locate(view.rotation, seen[k].anchor, k)) is None:
                lost = f"No component here has the top {noun}s of {seen[k].title}."
                news.append(f"{lost} {WHEN_LOST[name]}")
            else:
                found.append(now)
                if now != k:
                    news.append(f"The top {noun}s of {seen[k].title} are on component {now} here.")
        written = ",".join(map(str, dict.fromkeys(found)))
        changes[name] = int(written or 0) if name == "k" else written
    link.go(**changes, was="")
    if news:
        session.report(PLACE, "\n".join(news))
