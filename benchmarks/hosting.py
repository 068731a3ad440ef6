"""A rehearsal of Community Cloud, and then a crowd (Linux).

It uses a clean Python 3.12 environment from requirements.txt alone, a read-only checkout, an empty
store, and a deep link as the first request. Set PYTHON_312 if the interpreter is not python3.12.
"""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import psutil

import rotcore
from benchmarks.inputs import kept, navec
from benchmarks.measure import report
from rotcore.base.limits import SHARED_SERVER
from tools.browser import ROOT, chromium, settle, shared_server, upload, visitor

VISITORS, VIEWS = 20, 1000
UPLOAD_BYTES = SHARED_SERVER.upload_mb * 10**6
"""The browser counts the limit in millions of bytes."""
WORD_BYTES = 30
"""More than a Russian word takes on average, with the separators of its row."""
BROWSE = """async (steps) => {
    const text = () => document.querySelector(".poles")?.textContent;
    for (let step = 0; step < steps; step++) {
        const before = text();
        document.querySelector('a[data-step="1"]').click();
        while (text() === before) await new Promise((wake) => setTimeout(wake, 100));
        window.views = (window.views ?? 0) + 1;
        await new Promise((wake) => setTimeout(wake, 1000 * Math.random()));
    }
}"""


def rows_within_the_upload_limit(dimensions):
    """Return about the most rows of a binary word2vec file that a shared server takes."""
    return UPLOAD_BYTES // (4 * dimensions + WORD_BYTES)


def deploy(folder):
    """Install a read-only checkout, and return its app.py and the command of its Python.

    That Python cannot write into the checkout, even as root.
    """
    checkout = folder / "checkout"
    tracked = subprocess.check_output(["git", "ls-files"], cwd=ROOT, text=True).splitlines()
    for name in tracked:
        (checkout / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, checkout / name)
    subprocess.run(
        [os.environ.get("PYTHON_312", "python3.12"), "-m", "venv", folder / "env"], check=True
    )
    python = [folder / "env/bin/python"]
    subprocess.run(
        [*python, "-m", "pip", "install", "-q", "-r", checkout / "requirements.txt"], check=True
    )
    subprocess.run(["chmod", "-R", "a-w", checkout], check=True)
    if os.geteuid() == 0:  # root would ignore the permissions
        python = ["setpriv", "--bounding-set=-dac_override", *python]
    return checkout / "app.py", python


def run():
    with tempfile.TemporaryDirectory() as name, chromium() as browser:
        script, python = deploy(Path(name))
        with shared_server(Path(name, "store"), script, python) as server:
            crowd(browser, server)
        report(
            "files written into the checkout",
            len(list(script.parent.rglob("__pycache__"))),
            at_most=0,
        )


def crowd(browser, server):
    """Report errors and memory while many visitors browse and one sends the largest upload."""
    process, pages = psutil.Process(server.pid), []
    for index in range(VISITORS):
        pages.append(visitor(browser))
        model = ("navec-news-10k", "spacy-en-10k")[index % 2]
        pages[-1].goto(f"{server.url}/component?model={model}&k={index}")
        settle(pages[-1])

    def start_browsing(steps):
        for page in pages:
            page.evaluate(f"() => {{ window.browsing = ({BROWSE})({steps}); }}")

    def finish_browsing():
        for page in pages:
            page.evaluate("window.browsing")
        return process.memory_info().rss / 2**20

    def views():
        return sum(page.evaluate("window.views ?? 0") for page in pages)

    rows = rows_within_the_upload_limit(300)
    path = kept(f"navec-first-{rows}.bin", lambda path: rotcore.save(navec().first(rows), path))
    sender = visitor(browser)
    sender.context.set_default_timeout(300_000)
    sender.goto(server.url)
    settle(sender)
    start_browsing(25)
    model = upload(sender, path)
    sender.goto(f"{server.url}/component?model={model}&words=all")
    settle(sender)
    report(f"page views by 20 others during a {rows:,} × 300 upload", views(), at_least=VISITORS)
    before, counted = finish_browsing(), views()
    start_browsing(VIEWS // VISITORS)
    growth = finish_browsing() - before
    errors = sum(
        page.locator('[data-testid="stException"], .stAlert').count() for page in [*pages, sender]
    )
    peak = int(Path(f"/proc/{server.pid}/status").read_text().split("VmHWM:")[1].split()[0]) / 1024
    report("errors on any screen", errors, at_most=0)
    report("peak memory, MB", peak, "mapped files included", at_most=1000)
    report(
        f"growth over {views() - counted:,} more page views, MB",
        growth,
        f"from {before:.0f} MB",
        at_most=10,
    )
