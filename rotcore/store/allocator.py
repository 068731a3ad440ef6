"""Keeping a long-lived server's memory near what it is really using."""

import ctypes
import gc
import os
import sys
from contextlib import suppress
from pathlib import Path

from rotcore.base.limits import MB

MMAP_THRESHOLD, ARENA_MAX = -3, -8
"""The numbers of two of glibc's settings."""

_glibc = ctypes.CDLL(None) if sys.platform == "linux" else None


def be_frugal() -> None:
    """glibc would keep a heap for each thread, and Arrow one of its own.

    Arrow also reserves far more than it fills, which is free only in a mapping of its own.
    """
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    if hasattr(_glibc, "malloc_trim") and _glibc:
        _glibc.mallopt(ARENA_MAX, 2)
        _glibc.mallopt(MMAP_THRESHOLD, MB)


def give_back() -> None:
    gc.collect()
    if hasattr(_glibc, "malloc_trim") and _glibc:
        _glibc.malloc_trim(0)


def private_mb() -> float:
    """What the system cannot drop; 0 where that is not known."""
    with suppress(OSError):
        _, resident, shared, *_ = map(int, Path("/proc/self/statm").read_text().split())
        return (resident - shared) * os.sysconf("SC_PAGE_SIZE") / MB
    return 0
