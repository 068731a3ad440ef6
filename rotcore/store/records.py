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
"""No format changes the meaning of a field or a file, so formats 1 and 2 read as they are."""


class DamagedError(RotcoreError):
    """A record is there, but cannot be read."""


class NewerError(RotcoreError):
    """A record must be left alone."""


def write(path: Path, record: Mapping[str, Any]) -> None:
    with disk.whole(path) as unfinished:
        unfinished.write_text(json.dumps({"format": FORMAT, **record}, indent=1))


def read(path: Path) -> dict[str, Any]:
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
    """A dataclass, if the record has just its fields, with values of their types."""
    types = {each.name: each.type for each in fields(kind)}  # type: ignore[arg-type]
    try:
        if all(_has_type(value, types[name]) for name, value in record.items()):
            return kind(**record)
    except (AttributeError, KeyError, TypeError):
        pass
    raise DamagedError(f"A record of {kind.__name__} is damaged.")


def _has_type(value: object, kind: Any) -> bool:
    if get_origin(kind) is list:
        return isinstance(value, list) and all(_has_type(each, get_args(kind)[0]) for each in value)
    if isinstance(value, str):
        return issubclass(str, kind) and value == value.encode(errors="replace").decode()
    return isinstance(value, kind if isinstance(kind, UnionType) else get_origin(kind) or kind)


@contextmanager
def changing(root: Path, size: int = 0, room: int = 0, verb: str = "saved") -> Iterator[None]:
    """Read, then write, in here. With `room`, old uploads and downloads give way to `size`."""
    try:
        root.mkdir(parents=True, exist_ok=True, mode=0o700)
        with FileLock(root / "lock"):
            disk.sweep(root)
            if size and shutil.disk_usage(root).free < size + 16 * MB:
                disk.evict(0, root / "cache")
            yield
    except OSError as error:
        raise RotcoreError(f"This could not be {verb}: {error.strerror}.") from error
    # Only after the write, so that a failed one costs no one else their model.
    if size and room:
        disk.evict(max(room, size + MB), root / "uploads", root / "downloads")
