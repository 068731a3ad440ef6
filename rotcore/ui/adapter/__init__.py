"""All that leans on Streamlit's internals: this file, frame.js and frame.css.

The browser tests cover them, so run those before allowing another version in requirements.txt.
"""

import json
import mmap
from collections.abc import Callable
from pathlib import Path
from typing import Any

import streamlit as st
from starlette.datastructures import UploadFile
from streamlit.runtime import get_instance
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile

from rotcore.base.limits import MB

HERE = Path(__file__).parent
KEY = "rotcore-frame"


def _joined(*paths: Path) -> str:
    return "\n".join(path.read_text(encoding="utf-8") for path in paths)


STYLES = HERE / "frame.css", HERE.parents[1] / "present" / "html" / "style.css"
STYLE = f"<style>{_joined(*STYLES)}</style>"
_script = st.components.v2.component(
    "rotcore",
    js=_joined(HERE.parent / "browser.js", HERE.parent / "app.js", HERE / "frame.js"),
    isolate_styles=False,
)


def mount(data: dict[str, Any], hear: Callable[[Any], None]) -> None:
    """The styles and the scripts. `data` goes to browser.js, and `hear` gets what that sends."""
    st.html(STYLE)
    # For anything but bytes, Streamlit would import pandas before the first word is drawn.
    encoded = json.dumps(data).encode()
    _script(key=KEY, data=encoded, on_told_change=lambda: hear(st.session_state[KEY]["told"]))


def is_browsers_rerun() -> bool:
    """Such a rerun can come before the widgets have caught up with a new address.

    Streamlit then takes their old values for changes.
    """
    return bool(st.session_state.get(KEY, {}).get("told"))


def drop_departed() -> None:
    """Streamlit holds a closed tab's results for two minutes, and then until another tab closes."""
    sessions: Any = get_instance()._session_mgr
    with sessions._storage_lock:
        sessions._session_storage._cache.clear()


def when_stopped(tidy: Callable[[], object]) -> None:
    """Have `tidy` called once the server has stopped, before Python waits for its threads."""
    stopped: Any = get_instance().stopped
    stopped.add_done_callback(lambda _: tidy())


class _OnDisk(bytes):
    """Empty, in place of an upload's bytes."""

    content: mmap.mmap


async def _leave_on_disk(upload: UploadFile, size: int = -1) -> bytes:
    """Starlette has a large upload in a temporary file, which Streamlit would read into memory."""
    if size >= 0 or (upload.size or 0) <= MB:
        return await _read(upload, size)
    upload.file.flush()
    stand_in = _OnDisk()
    stand_in.content = mmap.mmap(upload.file.fileno(), 0, access=mmap.ACCESS_READ)
    return stand_in


_read, UploadFile.read = UploadFile.read, _leave_on_disk  # type: ignore[method-assign, assignment]


def take(sent: UploadedFile) -> bytes | mmap.mmap:
    """An upload's content. Streamlit would hold on to it until the visitor leaves."""
    context = get_script_run_ctx()
    assert context
    records = context.uploaded_file_mgr.get_files(context.session_id, [sent.file_id])
    context.uploaded_file_mgr.remove_file(context.session_id, sent.file_id)  # type: ignore[attr-defined]
    on_disk = (each.data.content for each in records if isinstance(each.data, _OnDisk))
    return next(on_disk, None) or sent.getvalue()
