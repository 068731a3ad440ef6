import pytest
from playwright.sync_api import expect

from tools.browser import ROOT, shared_server

FAULTY = f"""
import sys

import streamlit as st

sys.path.append({str(ROOT)!r})
from pages import choose
from rotcore.ui.app import main


def fail_inside(where):
    raise ValueError("fault in the " + where)


@st.fragment
def part():
    if st.button("fragment"):
        fail_inside("fragment")


def render():
    st.download_button("download", lambda: fail_inside("download"), on_click="ignore")
    st.button("callback", on_click=fail_inside, args=("callback",))
    part()
    if st.button("page"):
        fail_inside("page")


choose.render = render
main()
"""


@pytest.mark.parametrize("details", ["false", "full"])
def test_a_traceback_goes_only_to_the_log(visit, home, save, monkeypatch, capfd, details):
    monkeypatch.setenv("STREAMLIT_CLIENT_SHOW_ERROR_DETAILS", details)
    monkeypatch.setenv("STREAMLIT_LOGGER_ENABLE_RICH", "false")
    places, frames = ("download", "page", "fragment", "callback"), []
    with shared_server(home, save(FAULTY, "faulty.py")) as server:
        page = visit("about:blank", wait=False).context.new_page()
        page.on("websocket", lambda socket: socket.on("framereceived", frames.append))
        for place in places:
            page.goto(server.url)
            page.get_by_role("button", name=place, exact=True).click()
            expect(
                page.get_by_text("Failed to generate").or_(page.get_by_role("alert"))
            ).to_be_visible()
    received, log = b"".join(frames), capfd.readouterr().err
    assert b"callback" in received
    assert b"fail_inside" not in received
    assert b"fault in the" not in received
    assert all(f"ValueError: fault in the {place}" in log for place in places)
