"""Click to screen and cold start in Chromium, beside a trivial Streamlit app."""

import os
import statistics
import tempfile
import time
from itertools import permutations
from pathlib import Path
from unittest import mock

from benchmarks.inputs import binary_file
from benchmarks.measure import report
from tools.browser import chromium, settle, shared_server, upload, visitor

TRIVIAL = """
import streamlit as st
st.session_state.clicks = st.session_state.get("clicks", 0) + st.button("Next")
st.text(f"clicks: {st.session_state.clicks}")
"""
CLICK_TO_FRAME = """([button, text]) => new Promise((done) => {
    const read = () => document.querySelector(text)?.textContent;
    const before = read(), start = performance.now();
    const watcher = new MutationObserver(() => {
        if (read() === before) return;
        watcher.disconnect();
        requestAnimationFrame(() => done(performance.now() - start));
    });
    watcher.observe(document.body, { childList: true, subtree: true, characterData: true });
    document.querySelector(button).click();
})"""
LARGER_UPLOADS = {"ROTCORE_MAX_UPLOAD_MB": "200", "STREAMLIT_SERVER_MAX_UPLOAD_SIZE": "200"}
NEXT, BUTTON = ['a[data-step="1"]', ".poles"], [".stButton button", '[data-testid="stText"]']


def run():
    with tempfile.TemporaryDirectory() as name, chromium() as browser:
        folder = Path(name)
        trivial = folder / "trivial.py"
        trivial.write_text(TRIVIAL)
        with mock.patch.dict(os.environ, LARGER_UPLOADS):
            steps(browser, folder, trivial)
        times = [
            (
                cold_start(
                    browser, shared_server(folder / f"empty-{i}"), "/component?k=7", "a.word"
                ),
                cold_start(browser, shared_server(folder, trivial), "/", BUTTON[1]),
            )
            for i in range(9)
        ]
    ours, theirs = map(statistics.median, zip(*times, strict=True))
    report(
        "cold start to words / trivial app",
        ours / theirs,
        f"{ours:.2f} s, {theirs:.2f} s",
        at_most=1.5,
    )


def steps(browser, folder, trivial):
    """Report the time to step to the next component, beside a trivial app's rerun."""
    with shared_server(folder) as app, shared_server(folder, trivial) as plain:
        small, large, peer = (visitor(browser) for _ in range(3))
        large.goto(app.url)
        model = upload(large, binary_file())
        large.goto(f"{app.url}/component?model={model}&words=100000")
        small.goto(f"{app.url}/component?model={model}&words=10000")
        peer.goto(plain.url)
        peer.wait_for_selector(BUTTON[0])
        for page in (small, large):
            settle(page)
        turns = [(small, NEXT, []), (large, NEXT, []), (peer, BUTTON, [])]
        for order in [*permutations(turns)] * 8:  # so that none always follows another's work
            for page, selectors, times in order:
                times.append(page.evaluate(CLICK_TO_FRAME, selectors))
                page.wait_for_timeout(350)
    few, many, theirs = (statistics.median(times) for _, _, times in turns)
    report(
        "next component / trivial rerun",
        few / theirs,
        f"{few:.0f} ms, {theirs:.0f} ms",
        at_most=1.5,
    )
    # A frame lasts 17 ms, so smaller differences cannot be seen.
    report("ms slower at 100,000 words than at 10,000", many - few, f"{many:.0f} ms", at_most=8)


def cold_start(browser, starting, path, selector):
    """Return the seconds from starting a server until the page shows `selector`."""
    page = visitor(browser)
    start = time.perf_counter()
    with starting as server:
        page.goto(server.url + path, wait_until="commit")
        page.wait_for_function("selector => document.querySelector(selector)", arg=selector)
        seconds = time.perf_counter() - start
    page.context.close()
    return seconds
