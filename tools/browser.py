"""A real server and a real Chromium, for the browser tests, benchmarks and screenshots."""

import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

from playwright.sync_api import Browser, Page, sync_playwright

ROOT = Path(__file__).resolve().parent.parent
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
LIGHT_CHROMIUM = shutil.which("chromium-headless-shell") or CHROMIUM
DESKTOP = {"width": 1440, "height": 900}
PHONE = {"width": 390, "height": 844}
PATIENCE = 60
"""Seconds that any one wait may take before it fails."""
OWN = (sys.executable, "-c", "from rotcore.cli import main; raise SystemExit(main())")


@dataclass(frozen=True)
class Server:
    url: str
    pid: int


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def _running(command: Sequence[object], port: int, home: Path, cwd: Path) -> Iterator[Server]:
    """Start a server, yield it once it listens on the port, and kill it afterwards."""
    environment = os.environ | {"ROTCORE_HOME": str(home)}
    process = subprocess.Popen(
        list(map(str, command)), cwd=cwd, env=environment, stdout=subprocess.DEVNULL
    )
    try:
        deadline = time.monotonic() + PATIENCE
        while True:
            with socket.socket() as probe:
                probe.settimeout(PATIENCE)
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"{command} did not start")
            time.sleep(0.02)
        yield Server(f"http://127.0.0.1:{port}", process.pid)
    finally:
        process.kill()
        process.wait(PATIENCE)


def own_machine(home: Path, *arguments: object, command: Sequence[object] = OWN, cwd: Path = ROOT):
    """Return a context manager that runs the `rotcore` command, with its store in `home`."""
    port = free_port()
    return _running([*command, *arguments, "--no-browser", "--port", port], port, home, cwd)


def preceded_by(code: str) -> Sequence[str]:
    """Return the `rotcore` command, for a process that first runs `code`."""
    return (*OWN[:-1], f"{code}; {OWN[-1]}")


def shared_server(
    home: Path, script: Path = ROOT / "app.py", python: Sequence[object] = (sys.executable,)
):
    """Return a context manager that runs a script with `streamlit run`, as a host does."""
    port = free_port()
    flags = ["--server.address=127.0.0.1", f"--server.port={port}", "--server.headless=true"]
    command = [
        *python,
        "-m",
        "streamlit",
        "run",
        script,
        *flags,
        "--browser.gatherUsageStats=false",
    ]
    return _running(command, port, home, script.parent)


@contextmanager
def chromium(light: bool = False) -> Iterator[Browser]:
    """Yield a running Chromium.

    A `light` one loads a page in half the time, and so is no guide to how long a visitor waits.
    """
    program, flags = (LIGHT_CHROMIUM, ["--js-flags=--no-opt"]) if light else (CHROMIUM, [])
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=program, args=flags, timeout=1000 * PATIENCE
        )
        yield browser
        browser.close()


def visitor(browser: Browser, viewport: dict[str, int] = DESKTOP, dark: bool = False) -> Page:
    """Return a page in a browser profile of its own."""
    context = browser.new_context(
        viewport=viewport,
        color_scheme="dark" if dark else "light",
        permissions=["clipboard-read", "clipboard-write"],
    )
    context.set_default_timeout(1000 * PATIENCE)
    return context.new_page()


def settle(page: Page) -> None:
    """Wait until the server has answered every request, and the page is drawn and still.

    It must be so for two frames, since a widget tells Streamlit of a change one frame late.
    """
    page.wait_for_function(
        """(seen) => {
            const isMoving = (each) =>
                each.playState === "running" && each.effect.getComputedTiming().endTime < Infinity;
            const isStill = window.isRotcoreIdle?.()
                && document.fonts.status === "loaded"
                && !document.getAnimations().some(isMoving);
            seen.frames = isStill ? seen.frames + 1 : 0;
            return seen.frames > 2;
        }""",
        arg={"frames": 0},
    )


def query(page: Page) -> dict[str, str]:
    """Return the settings in the page's current address."""
    return dict(parse_qsl(urlsplit(page.evaluate("location.href")).query))


def upload(page: Page, *paths: Path) -> str:
    """Choose files on the first screen, and return the id that they get."""
    settle(page)
    before = query(page).get("model")
    page.set_input_files("input[type=file]", paths)
    page.wait_for_function(
        "before => new URLSearchParams(location.search).get('model') !== before", arg=before
    )
    settle(page)
    return query(page)["model"]
