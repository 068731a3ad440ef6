"""Keeping a long-lived server's memory near what it is really using."""

import ctypes
import gc
import os
import sys
from contextlib import suppress
from pathlib import Path

from rotcore.base.limits import MB

MMAP_THRESHOLD, ARENA_MAX = -3, -8
"""The numbers by which glibc's `mallopt` knows these two settings."""

_glibc = ctypes.CDLL(None) if sys.platform == "linux" else None


def be_frugal() -> None:
    """Set the allocators so that freed memory goes back to the system.

    Otherwise glibc keeps a heap for each thread, and Arrow keeps one of its own. Arrow also
    reserves far more than it fills. That costs nothing only if the block is mapped separately, so
    every block from 1 MB is.
    """
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    if hasattr(_glibc, "malloc_trim") and _glibc:
        _glibc.mallopt(ARENA_MAX, 2)
        _glibc.mallopt(MMAP_THRESHOLD, MB)


def give_back() -> None:
    """Collect garbage, and hand the freed memory back to the system."""
    gc.collect()
    if hasattr(_glibc, "malloc_trim") and _glibc:
        _glibc.malloc_trim(0)


def private_mb() -> float:
    """Return the MB that this process holds and the system cannot drop, or 0 if that is unknown."""
    with suppress(OSError):
        _, resident, shared, *_ = map(int, Path("/proc/self/statm").read_text().split())
        return (resident - shared) * os.sysconf("SC_PAGE_SIZE") / MB
    return 0
