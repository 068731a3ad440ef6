"""Slow calls report the share of their work that is done, from 0 to 1.

An exception raised by the callback stops the work.
"""

from collections.abc import Callable

from rotcore.base.errors import RotcoreError

Progress = Callable[[float], object]


def silent(done: float) -> None:
    """Report to no one."""


def checked(progress: Progress | None) -> Progress:
    """Return the callback that a person gave, or else the silent one."""
    if not (progress is None or callable(progress)):
        raise RotcoreError(f"progress must be a function, not {type(progress).__name__}.")
    return progress or silent


def part(progress: Progress, start: float, end: float) -> Progress:
    """The callback for a step that takes the whole from `start` to `end`."""
    return lambda done: progress(start + (end - start) * done)
