"""Serving the app to one person, on loopback."""

import os
import runpy
import socket
import sys
import threading
import time
import webbrowser
from dataclasses import dataclass, field
from pathlib import Path

from rotcore.base.errors import RotcoreError
from rotcore.base.wording import visible
from rotcore.store import Store

ADDRESS = "127.0.0.1"
PORTS = range(8501, 8601)
RECONNECT_SECONDS = 120
"""How long a disconnected tab keeps its state. config.toml has less, to spare a shared server."""
TRAINING_IS_KEPT = "The training is kept. Run `rotcore`, and it is offered again."


@dataclass(frozen=True)
class Launched:
    store: Store
    files: dict[str, list[Path]] = field(default_factory=dict)
    """The models that the command line gave by path."""
    names: list[str] = field(default_factory=list)
    """And by name."""


current: Launched | None = None
"""Set only here, so that an app started any other way assumes strangers."""


def app_script() -> Path:
    """In a checkout it lies beside the package, and in a wheel inside it."""
    package = Path(__file__).resolve().parent
    packed = package / "_app" / "app.py"
    return packed if packed.exists() else package.parent / "app.py"


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((ADDRESS, port)) == 0


def _open_when_ready(port: int, view: str) -> None:
    while not is_listening(port):
        time.sleep(0.1)
    webbrowser.open(f"http://{ADDRESS}:{port}/{view}")


def free_port(port: int | None) -> int:
    """The one that is asked for, or else the first that is free."""
    if port is not None and not 0 < port < 65536:
        raise RotcoreError(f"A port is a number from 1 to 65535, not {port}.")
    free = next((each for each in ([port] if port else PORTS) if not is_listening(each)), None)
    if free is None:
        raise RotcoreError(f"Port {port or PORTS[0]} is in use. Choose another with --port.")
    return free


def serve(launched: Launched, port: int | None, browser: bool, view: str = "") -> None:
    global current
    current = launched
    free = free_port(port)
    if browser:
        threading.Thread(target=_open_when_ready, args=(free, view), daemon=True).start()
    sys.argv = [
        *("streamlit", "run", str(app_script())),
        f"--server.address={ADDRESS}",
        f"--server.port={free}",
        f"--server.maxUploadSize={launched.store.limits.upload_mb}",
        f"--server.disconnectedSessionTTL={RECONNECT_SECONDS}",
        # A web page elsewhere must not reach the app by pointing its own name at loopback.
        f"--server.allowedHosts={ADDRESS}",
        "--server.allowedHosts=localhost",
        "--server.headless=true",
    ]
    try:
        runpy.run_module("streamlit", run_name="__main__")
    except SystemExit as ending:
        if ending.code:
            raise
    _leave(launched.store)


def _leave(store: Store) -> None:
    """Stop the work that is under way, say what that was, and end the process."""
    for job in store.jobs.close():
        print(f"Stopped before it finished: {visible(job.title)}.", file=sys.stderr)
    if store.trainings.every():
        print(TRAINING_IS_KEPT, file=sys.stderr)
    sys.stdout.flush()
    # Python would wait for every thread, even one that a silent server keeps for minutes. All that
    # is stored appears whole or not at all, so there is nothing to wait for.
    os._exit(0)
