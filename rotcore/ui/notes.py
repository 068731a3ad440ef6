"""A person's notes: stored on their own machine, and theirs alone on a shared server."""

from typing import Any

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
    """Each field is saved by itself, as it is typed. app.js does that for the text area."""

    def field(name: str, longest: int) -> dict[str, Any]:
        # Keyed by the component, so that text that is being typed cannot land on another.
        key, saved = f"{name}-{view.tasks.rotation().key}-{k}", getattr(note, name, "")
        st.session_state.setdefault(key, saved)

        def write() -> None:
            try:
                _save(
                    view,
                    notes.write(every(view), view.rotation, k, **{name: st.session_state[key]}),
                )
            except RotcoreError as error:
                st.session_state["unsaved note"] = str(error)

        return {"key": key, "on_change": write, "max_chars": max(longest, len(saved))}

    with st.container(key="notes"):
        name, text = st.columns([1, 2])
        with name:
            st.text_input("Your name for it", live=True, **field("name", LONGEST_NAME))
            _download(view)
        with text:
            st.text_area("Your note", height=92, **field("text", LONGEST_NOTE))
            _where_kept()
    if failure := st.session_state.pop("unsaved note", None):
        markup.error(failure)


def _where_kept() -> None:
    if session.library().shared:
        markup.caption("This server does not keep notes. Download them before you leave.")
    else:
        markup.caption("Saved on this machine, and tied to the component's top words.")


def _download(view: View) -> None:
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
        _where_kept()
        _download(view)
        shown = list(attached(view).values())
        if elsewhere := [note for note in every(view) if note not in shown]:
            markup.caption("These are kept, but belong to no component of this rotation:")
            lines = (
                f"{note.method} ({', '.join(note.words)}): {note.name} {note.text}"
                for note in elsewhere
            )
            st.text("\n".join(lines))
        uploader = Uploader("notes", "Import notes from CSV", NOTES_MB)
        for file in uploader.files:
            try:
                _save(view, notes.merge(every(view), read_notes(file.name, file.open().read())))
            except RotcoreError as error:
                markup.error(error)
            else:
                uploader.clear()
                st.rerun()
