"""Slow calls report the share of their work that is done, from 0 to 1.

An exception raised by the callback stops the work.
"""

from collections.abc import Callable

Progress = Callable[[float], object]


def silent(done: float) -> None:
    """Report to no one."""


def part(progress: Progress, start: float, end: float) -> Progress:
    """The callback for a step that takes the whole from `start` to `end`."""
    return lambda done: progress(start + (end - start) * done)
