"""The store's JSON records, and the lock under which the store changes."""

import json
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path
from types import UnionType
from typing import Any, TypeVar, get_args, get_origin

from filelock import FileLock

from rotcore.base.errors import RotcoreError
from rotcore.base.limits import MB
from rotcore.store import disk

T = TypeVar("T")

FORMAT = 3
"""The version that each record carries. Any change to the records needs a new one.

No format changes the meaning of a field or a file, so formats 1 and 2 read as they are.
"""
SPARE_DISK_BYTES = 16 * MB
"""If a write would leave less of the disk free than this, the cache is emptied to make way."""


class DamagedError(RotcoreError):
    """A record is there, but cannot be read."""


class NewerError(RotcoreError):
    """A newer rotcore wrote this record, so it must be left alone."""


def write(path: Path, record: Mapping[str, Any]) -> None:
    with disk.whole(path) as unfinished:
        unfinished.write_text(json.dumps({"format": FORMAT, **record}, indent=1))


def read(path: Path) -> dict[str, Any]:
    """Return a record, or raise an error if it is damaged or of a newer format."""
    try:
        record = json.loads(path.read_bytes())
    except (OSError, ValueError, RecursionError) as error:
        raise DamagedError(f"{path.name} cannot be read.") from error
    if not isinstance(record, dict) or not isinstance(record.get("format"), int):
        raise DamagedError(f"{path.name} is not a record.")
    if record["format"] > FORMAT:
        raise NewerError("This was stored by a newer rotcore. Upgrade to open it.")
    return record


def build(kind: type[T], record: Any) -> T:
    """Return a record as a dataclass, or raise an error if a field or its type does not fit."""
    types = {each.name: each.type for each in fields(kind)}  # type: ignore[arg-type]
    try:
        if all(_has_type(value, types[name]) for name, value in record.items()):
            return kind(**record)
    except (AttributeError, KeyError, TypeError):
        pass
    raise DamagedError(f"A record of {kind.__name__} is damaged.")


def _has_type(value: object, kind: Any) -> bool:
    """Return whether a JSON value is of this type. A string must hold no lone surrogate."""
    if get_origin(kind) is list:
        return isinstance(value, list) and all(_has_type(each, get_args(kind)[0]) for each in value)
    if isinstance(value, str):
        return issubclass(str, kind) and value == value.encode(errors="replace").decode()
    return isinstance(value, kind if isinstance(kind, UnionType) else get_origin(kind) or kind)


@contextmanager
def changing(root: Path, size: int = 0, room: int = 0, verb: str = "saved") -> Iterator[None]:
    """Hold the store's lock while a block reads and then changes it.

    `size` is how many bytes the block adds. With `room`, the least recently used uploads and
    downloads are then removed until the rest fit in it. `verb` words the error if the disk fails.
    """
    try:
        root.mkdir(parents=True, exist_ok=True, mode=0o700)
        with FileLock(root / "lock"):
            disk.sweep(root)
            if size and shutil.disk_usage(root).free < size + SPARE_DISK_BYTES:
                disk.evict(0, root / "cache")
            yield
    except OSError as error:
        raise RotcoreError(f"This could not be {verb}: {error.strerror}.") from error
    # Others' models are evicted only after the write, so that a failed write costs them nothing.
    if size and room:
        disk.evict(max(room, size + MB), root / "uploads", root / "downloads")
