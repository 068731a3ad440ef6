from playwright.sync_api import expect

from tools.browser import shared_server

HOLDER = """
import gc
import tracemalloc

import streamlit as st
from starlette.datastructures import UploadFile

from rotcore.ui.uploading import Uploader


def copies():
    return sum(trace.size > 4_000_000 for trace in tracemalloc.take_snapshot().traces)


tracemalloc.start()
uploader = Uploader("here", "A file", 50, at_once=True)
if uploader.chosen:
    st.session_state["copies"] = copies()
    st.session_state["waiting"] = uploader.take()
    st.rerun()
st.button("Count")
gc.collect()
sizes = [len(file.open().read()) for file in st.session_state.get("waiting", [])]
st.text(f"{sizes} waiting; copies: {st.session_state.get('copies')}, then {copies()}")
st.caption(UploadFile.read.__module__)
"""


def test_an_upload_is_in_memory_once_and_then_waits_on_disk(visit, home, save):
    with shared_server(home, save(HOLDER, "holder.py")) as server:
        page = visit(server.url, wait=False)
        said = page.get_by_test_id("stText")
        expect(said).to_contain_text("[] waiting", timeout=60_000)
        page.set_input_files("input[type=file]", save(b"x" * 5_000_000, "large.bin"))
        expect(said).to_contain_text("[5000000] waiting", timeout=60_000)
        page.get_by_role("button", name="Count").click()
        expect(said).to_have_text("[5000000] waiting; copies: 1, then 0")
        expect(page.get_by_text("starlette.datastructures")).to_be_visible()
