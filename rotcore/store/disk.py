"""Files and folders that appear and vanish whole, and arrays stored in them with checksums."""

import hashlib
import json
import os
import shutil
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np

from rotcore.base import mapped
from rotcore.base.computation import Bundle
from rotcore.base.limits import MB

UNFINISHED = ".unfinished-"
STALE_SECONDS = 3600
"""Anything unfinished that is this old is taken to be abandoned, and not still being written."""


def digest(*parts: object) -> str:
    """Return a stable hash of JSON values, as 32 hexadecimal digits."""
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]


def _aside(path: Path) -> Path:
    """Return a new hidden path beside this one, which `sweep` removes if it is left behind."""
    return path.with_name(UNFINISHED + os.urandom(8).hex())


@contextmanager
def whole(target: Path, durable: bool = True) -> Iterator[Path]:
    """Yield a path at which to make a file or a folder, which then takes the place of `target`.

    With `durable`, the files are flushed to the disk first.
    """
    target.parent.mkdir(parents=True, exist_ok=True)
    unfinished = _aside(target)
    try:
        yield unfinished
        for path in filter(Path.is_file, [unfinished, *unfinished.glob("*")] if durable else []):
            with path.open("r+b") as file:
                os.fsync(file.fileno())
        if unfinished.is_dir() and target.is_dir():
            remove(target)
        unfinished.replace(target)
    finally:
        _discard(unfinished)


def _discard(path: Path) -> None:
    with suppress(OSError):
        shutil.rmtree(path) if path.is_dir() else path.unlink()


def remove(folder: Path) -> None:
    """Remove a folder. It is renamed first, so that no reader finds half of it."""
    with suppress(FileNotFoundError):
        hidden = folder.rename(_aside(folder))
        try:
            shutil.rmtree(hidden)
        except OSError:
            hidden.rename(folder)  # so that what is left can be seen, and removed later
            raise


def sweep(root: Path) -> None:
    """Remove what a process that was killed left unfinished."""
    for left in root.glob(f"*/{UNFINISHED}*"):
        with suppress(OSError):
            if time.time() - left.stat().st_mtime > STALE_SECONDS:
                _discard(left)


def folders(*parents: Path) -> list[Path]:
    """Return the folders in these parents that are not hidden, the least recently used first."""
    used = {}
    for path in (path for parent in parents for path in parent.glob("[!.]*")):
        with suppress(OSError):
            used[path] = path.stat().st_mtime_ns
    return sorted(used, key=used.__getitem__)


def size_of(folder: Path) -> int:
    with suppress(OSError):
        return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
    return 0


def mark_used(folder: Path) -> None:
    with suppress(OSError):
        os.utime(folder)


def evict(room: int, *parents: Path) -> None:
    """Remove the parents' least recently used folders until the rest fit in `room` bytes."""
    for entry in reversed(folders(*parents)):
        room -= size_of(entry)
        if room < 0:
            with suppress(OSError):
                remove(entry)


def _checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while chunk := file.read(MB):
            checksum = zlib.crc32(chunk, checksum)
    return checksum


def write_bundle(folder: Path, bundle: Bundle) -> None:
    """Write a bundle into a new folder: arrays as npy, the rest as JSON, and their checksums."""
    folder.mkdir()
    arrays = {name: value for name, value in bundle.items() if isinstance(value, np.ndarray)}
    for name, array in arrays.items():
        np.save(folder / f"{name}.npy", array, allow_pickle=False)
    values = {name: value for name, value in bundle.items() if name not in arrays}
    (folder / "values.json").write_text(json.dumps(values))
    checksums = {path.name: _checksum(path) for path in folder.iterdir()}
    (folder / "checksums.json").write_text(json.dumps(checksums))


def read_bundle(folder: Path) -> Bundle | None:
    """Return the bundle in a folder, or None if it is missing or damaged."""

    def load(path: Path) -> Any:
        is_large = path.stat().st_size > mapped.most_held()
        return np.asarray(np.load(path, mmap_mode="r" if is_large else None))

    try:
        present = list(folder.glob("*.npy"))
        checksums = {path.name: _checksum(path) for path in [*present, folder / "values.json"]}
        if checksums != json.loads((folder / "checksums.json").read_text()):
            return None
        mark_used(folder)
        arrays = {path.stem: load(path) for path in present}
        return {**json.loads((folder / "values.json").read_text()), **arrays}
    except (OSError, ValueError):
        return None
