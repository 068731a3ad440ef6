"""All that leans on Streamlit's internals: this file, frame.js and frame.css.

The browser tests cover them, so run those before allowing another version in requirements.txt.
"""

import json
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

HERE = Path(__file__).parent
KEY = "rotcore-frame"


def _joined(*paths: Path) -> str:
    return "\n".join(path.read_text(encoding="utf-8") for path in paths)


STYLE = f"<style>{_joined(HERE / 'frame.css', HERE.parent / 'app.css')}</style>"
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


def release(file_ids: Iterable[str]) -> None:
    """Streamlit would hold an upload's bytes until the visitor leaves."""
    if context := get_script_run_ctx():
        for file_id in file_ids:
            context.uploaded_file_mgr.remove_file(context.session_id, file_id)  # type: ignore[attr-defined]
