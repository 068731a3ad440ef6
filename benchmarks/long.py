"""1,000,000 × 300 in little private memory: in Python, as an export and in the app (Linux)."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.inputs import DATA, kept, navec
from benchmarks.measure import private_peak, report, timed
from tools.browser import OWN, chromium, own_machine, query, settle, visitor

MATRIX_MB = 1.2e9 / 2**20
"""The size of 1,000,000 × 300 float32 values."""
CAP_MB = 1024
"""The memory that the server is allowed, which is less than the matrix takes."""


def files():
    """Return the paths of a matrix of a million rows and of its list of words."""

    def write_vectors(path):
        with path.open("wb") as out:
            np.save(out, np.tile(navec().vectors, (10, 1)))

    def write_words(path):
        words = (f"{word}{copy or ''}\n" for copy in range(10) for word in navec().words)
        path.write_text("".join(words), "utf-8")

    return [str(kept("million.npy", write_vectors)), str(kept("million.txt", write_words))]


def measured(name, *command):
    """Run a command, and report its peak private memory as a share of the matrix."""
    with (
        subprocess.Popen(command, stderr=subprocess.DEVNULL) as process,
        private_peak(process.pid) as memory,
    ):
        seconds, status = timed(process.wait)
    assert status == 0
    detail = f"{memory.peak:.0f} MB, {seconds:.1f} s"
    report(f"{name}: private memory / matrix", memory.peak / MATRIX_MB, detail, at_most=0.5)


def run():
    for method in ("svd", "ica"):
        program = (
            f"import rotcore; model = rotcore.load({files()!r}, words=None); "
            f"rotcore.rotate(model, {method!r}).component(7).positive.clusters"
        )
        measured(f"load, {method} and a component", sys.executable, "-c", program)
    with tempfile.TemporaryDirectory(dir=DATA) as folder:
        for kind in ("npz", "vec"):
            out = f"{folder}/out.{kind}"
            measured(f"export as {kind}", *OWN, "export", *files(), "--words", "all", "-o", out)
        with chromium() as browser:
            for when in ("from the file", "from its cache"):
                app(browser, Path(folder), when)


def app(browser, home, when):
    """Report the server's peak private memory while it shows the model under a cap.

    The system refuses the server more than the cap, and counts even what it only reserves.
    """
    capped = ["prlimit", f"--data={CAP_MB << 20}", *OWN]
    with own_machine(home, *files(), command=capped) as server, private_peak(server.pid) as memory:
        page = visitor(browser)
        page.context.set_default_timeout(600_000)
        page.goto(server.url)
        page.wait_for_url(lambda address: "words=" in address)
        model = query(page)["model"]
        for screen in ("component", "overview", "word"):
            page.goto(f"{server.url}/{screen}?model={model}&words=all&method=ica&k=7")
            settle(page)
            alerts = page.locator("[data-testid=stException], .stAlert").all_inner_texts()
            assert not alerts, f"{screen}: {alerts}"
            assert "1,000,000 words" in page.inner_text("a.model")
    detail = f"{memory.peak:.0f} MB, under a cap of {CAP_MB:,}"
    report(
        f"the app, {when}: private memory / matrix", memory.peak / MATRIX_MB, detail, at_most=0.5
    )
