"""The frame around every screen."""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path

import streamlit as st

from rotcore.errors import RotcoreError
from rotcore.ui import markup, session
from rotcore.ui.link import CARRIED, BadSettingError, href
from rotcore.ui.markup import Html, tag

SCREENS = {
    "choose": "Model",
    "rotation": "Rotation",
    "components": "Components",
    "component": "Component",
    "word": "Word",
    "compare": "Compare",
    "coclusters": "Co-clusters",
}
STANDALONE = ("compare", "coclusters")
"""They have models of their own, so the open model is not carried into them."""

HERE = Path(__file__).parent
STYLE = f"<style>{(HERE / 'app.css').read_text(encoding='utf-8')}</style>"
SCRIPT = f"<script>{(HERE / 'app.js').read_text(encoding='utf-8')}</script>"


def main() -> None:
    pages = [
        st.Page(
            _renderer(name),
            title=title,
            url_path=name,
            default=name == "choose",
        )
        for name, title in SCREENS.items()
    ]
    page = st.navigation(pages, position="hidden")
    screen = page.url_path or "choose"
    st.set_page_config(f"{SCREENS[screen]} · rotcore", layout="wide")
    st.html(STYLE)
    st.html(_navigation(screen) + SCRIPT, unsafe_allow_javascript=True)
    try:
        page.run()
    except BadSettingError as error:
        markup.error(error)
        mended = {
            name: st.query_params.get_all(name) for name in st.query_params if name != error.name
        }
        st.html(tag("a", f"Open this view without that {error.name}", href=href(screen, mended)))
    except RotcoreError as error:
        markup.error(error)
        st.html(tag("a", "Start again from a sample", href=href(screen, {})))


def _renderer(screen: str) -> Callable[[], None]:
    return lambda: import_module(f"pages.{screen}").render()  # only the open screen is imported


def _navigation(screen: str) -> Html:
    # Each screen's last address, so that coming back finds the same view.
    visited = st.session_state.setdefault("visited", {})
    visited[screen] = {name: st.query_params.get_all(name) for name in st.query_params}
    if screen not in STANDALONE:
        st.session_state["carried"] = {n: v for n, v in visited[screen].items() if n in CARRIED}
    carried = st.session_state.get("carried", {})

    def address(name: str) -> str:
        last = visited.get(name, {})
        if name in STANDALONE:
            return href(name, last)
        is_same = all(
            last.get(key) == carried.get(key) for key in ("model", "words", "method", "dims")
        )
        return href(name, (last if is_same else {}) | carried)

    links = [
        tag("a", title, href=address(name), aria_current="page" if name == screen else None)
        for name, title in SCREENS.items()
    ]
    brand = tag("a.brand", tag("i"), "rotcore", href=address("choose"))
    visitor = session.visitor() if session.library().shared else None
    return tag("nav.top", brand, tag("div", *links), data_visitor=visitor)
