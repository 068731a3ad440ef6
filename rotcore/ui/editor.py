"""The boxes for a component's names and notes. They are drawn empty, and browser.js fills them."""

import json
import secrets
from dataclasses import asdict

import streamlit as st

from rotcore.base.wording import shortened, visible
from rotcore.components.annotations import Annotation, blank
from rotcore.methods.table import METHODS
from rotcore.present.html.tags import tag
from rotcore.ui import session
from rotcore.ui.annotating import Annotated, loose, tied_to, where_kept
from rotcore.ui.links import ROTATION

LONGEST_ORIGIN = 120
"""The line on where a note was written is cut to so many characters, to stay one line."""
BOXES = tag(
    "div.editor",
    tag("label", "Your name for it", tag("input", type="text", disabled="", autocomplete="off")),
    tag("label", "Your note", tag("textarea", rows=3, disabled="")),
    tag("p.muted", data_origin=""),
    data_boxes="",
)
EDITOR = tag(
    "div",
    BOXES,
    tag(
        "div.editor",
        tag("button.button", type="button", data_download="", hidden=""),
        tag(
            "p.warning",
            "This browser will not store your notes. Download them before you leave.",
            data_unstored="",
            hidden="",
        ),
    ),
    data_editor="",
)


def editor(annotated: Annotated, k: int) -> None:
    """Draw the editor for component `k`. The controls that choose it must have been drawn."""
    view, here = annotated.view, annotated.at(k)
    shown = {
        "place": f"{annotated.rotation_key} {k}",
        "model": view.source.annotations_key,
        "annotations": list(map(asdict, here)),
        "origins": [_origin(annotated, each) for each in here] if len(here) > 1 else [],
        "blank": asdict(blank(view.rotation, k)) | {"id": ""},
        "elsewhere": len(annotated.every) - len(here),
        "heard": session.browser().heard,
        # If the address or a control differs from these, browser.js waits for another component.
        "address": {name: st.query_params.get_all(name) for name in (*ROTATION, "k", "anchor")},
        "controls": {
            "k": str(k),
            "method": METHODS[view.rotation.method].title,
            "words": st.session_state["setting-words"],
            "dims": st.session_state["setting-dims"],
        },
        # This differs in every run, so browser.js notices even an answer that changes nothing.
        "run": secrets.token_hex(4),
    }
    # The page's sanitiser drops an attribute in which it sees a tag.
    data = json.dumps(shown).replace("<", r"\u003c").replace(">", r"\u003e")
    several = f"{len(here)} notes meet on this component, and the first name is its title. "
    about = (several if len(here) > 1 else "") + ("" if annotated.fault else where_kept())
    st.html(EDITOR)
    st.html(tag("p.muted", about, data_annotation=data))
    with st.container():
        loose(annotated, k)


def _origin(annotated: Annotated, annotation: Annotation) -> str:
    """Return a line that tells an annotation from the others on its component."""
    words = ", ".join(tied_to(annotated.view.rotation.model, annotation))
    return visible(shortened(f"Written on {annotation.k}: {words}", LONGEST_ORIGIN))
