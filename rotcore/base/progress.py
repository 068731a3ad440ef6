"""Slow calls report the share of their work that is done, from 0 to 1.

An exception raised by the callback stops the work.
"""

from collections.abc import Callable

from rotcore.base.errors import RotcoreError

Progress = Callable[[float], object]


def silent(done: float) -> None:
    """Ignore a report of progress."""


def checked(progress: Progress | None) -> Progress:
    """Return the callback that a person gave, or else the silent one."""
    if not (progress is None or callable(progress)):
        raise RotcoreError(f"progress must be a function, not {type(progress).__name__}.")
    return progress or silent


def part(progress: Progress, start: float, end: float) -> Progress:
    """Return the callback for one step, whose 0 to 1 is `start` to `end` of the whole work."""
    return lambda done: progress(start + (end - start) * done)
