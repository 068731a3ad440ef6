"""Timing, memory, and a line of results."""

import re
import statistics
import subprocess
import sys
import textwrap
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

missed = []


def report(name, value, detail="", at_least=None, at_most=None):
    """Print a figure beside its target, and add its name to `missed` if it falls short."""
    target = ""
    if at_least is not None:
        target = f"≥ {at_least:g}"
    elif at_most is not None:
        target = f"≤ {at_most:g}"
    is_met = (at_least is None or value >= at_least) and (at_most is None or value <= at_most)
    if not is_met:
        missed.append(name)
    print(
        f"  {name:<58}{value:>9.4g}  {target:<9}{'' if is_met else 'MISSED':<7}{detail}", flush=True
    )


def timed(call):
    """Return the seconds that a call takes, and its result."""
    start = time.perf_counter()
    result = call()
    return time.perf_counter() - start, result


def race(*calls, rounds=5):
    """Return each call's median time. They take turns, so that a slow spell hits all alike."""
    times = [[timed(call)[0] for call in calls] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*times, strict=True)]


def in_new_process(code, setup="import rotcore"):
    """Return the seconds that the code takes in a new process, and its peak MB (Linux)."""
    program = "\n".join(
        [
            textwrap.dedent(setup),
            "import time; start = time.perf_counter()",
            textwrap.dedent(code),
            "peak = open('/proc/self/status').read().split('VmHWM:')[1].split()[0]",
            "print(time.perf_counter() - start, int(peak) / 1024)",
        ]
    )
    printed = subprocess.check_output([sys.executable, "-c", program], text=True)
    seconds, peak = map(float, printed.split()[-2:])
    return seconds, peak


@contextmanager
def private_peak(pid):
    """Yield an object whose `peak` and `last` follow a process's memory in MB (Linux).

    Mapped files are not counted, since the system can drop them.
    """
    memory, stop = SimpleNamespace(peak=0, last=0), threading.Event()

    def watch():
        while not stop.wait(0.005):
            status = Path(f"/proc/{pid}/status").read_text()
            if found := re.findall(r"Rss(?:Anon|Shmem):\s+(\d+)", status):
                memory.last = sum(map(int, found)) / 1024
                memory.peak = max(memory.peak, memory.last)

    with ThreadPoolExecutor(1) as pool:
        pool.submit(watch)
        try:
            yield memory
        finally:
            stop.set()
