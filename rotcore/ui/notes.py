"""A person's notes: stored on their own machine, and theirs alone on a shared server."""

import streamlit as st

from rotcore.cache import MemoryCache
from rotcore.components import notes
from rotcore.components.notes import LONGEST_NAME, LONGEST_NOTE, Note
from rotcore.errors import RotcoreError, counted
from rotcore.export.notes import NOTES_MB, notes_csv, read_notes
from rotcore.library import notebooks
from rotcore.limits import MB
from rotcore.ui import markup, session
from rotcore.ui.opening import View
from rotcore.ui.uploading import Uploader

_recent_visitors = MemoryCache(32 * MB, most_entries=1000)
"""So that a reload on a shared server finds the notes again."""


def _visitors_notes() -> dict[str, list[Note]]:
    kept = _recent_visitors.get(session.visitor()) or st.session_state.get("notes", {})
    st.session_state["notes"] = kept
    return dict(kept)


def every(view: View) -> list[Note]:
    if session.library().shared:
        return _visitors_notes().get(view.model.id, [])
    return notebooks.read(session.library(), view.model.id)


def _save(view: View, changed: list[Note]) -> None:
    if not session.library().shared:
        notebooks.save(session.library(), view.model.id, changed)
        return
    kept = st.session_state["notes"] = _visitors_notes() | {view.model.id: changed}
    _recent_visitors.put(session.visitor(), kept, len(repr(kept)))


def attached(view: View) -> dict[int, Note]:
    written = every(view)
    settings = ["notes", view.tasks.rotation().key, repr(written)]
    task = session.library().task(
        "Placing notes", settings, lambda _: notes.attach(written, view.rotation)
    )
    return task.run() if written else {}


def editor(view: View, k: int, note: Note | None) -> None:
    # Keyed by the component, so that text that is being typed cannot land on another.
    keys = [f"{field}-{view.tasks.rotation().key}-{k}" for field in ("name", "note")]
    saved = [note.name, note.text] if note else ["", ""]
    failure = st.session_state.pop("unsaved note", None)
    if not failure:
        st.session_state.update(dict(zip(keys, saved, strict=True)))

    def write() -> None:
        name, text = (st.session_state[key] for key in keys)
        try:
            _save(view, notes.write(every(view), view.rotation, k, name, text))
        except RotcoreError as error:
            st.session_state["unsaved note"] = str(error)
        if name != saved[0] and st.query_params.get("k") == str(view.link["k"]):
            view.link.go(title=name.strip())

    st.text_input(
        "Your name for it", key=keys[0], on_change=write, max_chars=max(LONGEST_NAME, len(saved[0]))
    )
    st.text_area(
        "Your note", key=keys[1], on_change=write, max_chars=max(LONGEST_NOTE, len(saved[1]))
    )
    if failure:
        markup.error(failure)
    _where_kept(view)


def _where_kept(view: View) -> None:
    if session.library().shared:
        markup.caption("This server does not keep notes. Download them before you leave.")
    else:
        markup.caption("Saved on this machine, and tied to the component's top words.")
    if written := every(view):
        st.download_button(
            f"Download {counted(len(written), 'note')}",
            notes_csv(written),
            "notes.csv",
            "text/csv",
            on_click="ignore",
        )


def exchange(view: View) -> None:
    with st.popover("Notes"):
        _where_kept(view)
        if elsewhere := len(every(view)) - len(attached(view)):
            markup.caption(
                f"Not shown: {counted(elsewhere, 'note')} on other methods, or on words that no "
                "component here has on top."
            )
        uploader = Uploader("notes", "Import notes from CSV", NOTES_MB)
        for file in uploader.files:
            try:
                _save(view, notes.merge(every(view), read_notes(file.name, file.open().read())))
            except RotcoreError as error:
                markup.error(error)
            else:
                uploader.clear()
                st.rerun()
