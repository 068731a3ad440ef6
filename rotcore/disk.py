"""Folders that appear and vanish whole, and arrays stored in them with checksums."""

import hashlib
import json
import os
import shutil
import tempfile
import time
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np

from rotcore.limits import MB

Bundle = Mapping[str, Any]
"""Arrays and JSON values, by name."""

UNFINISHED = ".unfinished-"
STALE_SECONDS = 3600


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]


@contextmanager
def new_folder(target: Path) -> Iterator[Path]:
    """A folder to fill, which takes the place of `target` whole or not at all."""
    target.parent.mkdir(parents=True, exist_ok=True)
    for left in target.parent.glob(f"{UNFINISHED}*"):  # by a process that was killed
        with suppress(OSError):
            if time.time() - left.stat().st_mtime > STALE_SECONDS:
                shutil.rmtree(left)
    folder = Path(tempfile.mkdtemp(prefix=UNFINISHED, dir=target.parent))
    try:
        yield folder
        remove_folder(target)
        folder.rename(target)
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def remove_folder(folder: Path) -> None:
    """Renamed first, so that no reader finds half of it."""
    with suppress(OSError):
        hidden = folder.rename(folder.with_name(UNFINISHED + os.urandom(8).hex()))
        shutil.rmtree(hidden)


def folders(parent: Path) -> list[Path]:
    return sorted(path for path in parent.glob("*") if not path.name.startswith("."))


def size_of(folder: Path) -> int:
    with suppress(OSError):
        return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
    return 0


def mark_used(folder: Path) -> None:
    with suppress(OSError):
        os.utime(folder)


def by_age(entries: list[Path]) -> list[Path]:
    """The least recently used first."""
    used = {}
    for entry in entries:
        with suppress(OSError):
            used[entry] = entry.stat().st_mtime_ns
    return sorted(used, key=used.__getitem__)


def evict(entries: list[Path], room: int) -> None:
    """Remove the least recently used until the rest fit in `room` bytes."""
    for entry in reversed(by_age(entries)):
        room -= size_of(entry)
        if room < 0:
            remove_folder(entry)


def _checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while chunk := file.read(MB):
            checksum = zlib.crc32(chunk, checksum)
    return checksum


def write_bundle(folder: Path, bundle: Bundle) -> None:
    arrays = {name: value for name, value in bundle.items() if isinstance(value, np.ndarray)}
    for name, array in arrays.items():
        np.save(folder / f"{name}.npy", array, allow_pickle=False)
    values = {name: value for name, value in bundle.items() if name not in arrays}
    (folder / "values.json").write_text(json.dumps(values))
    checksums = {path.name: _checksum(path) for path in folder.iterdir()}
    (folder / "checksums.json").write_text(json.dumps(checksums))


def read_bundle(folder: Path) -> Bundle | None:
    """With its arrays mapped; None if it is missing or damaged."""
    try:
        present = [path for path in folder.iterdir() if path.suffix == ".npy"]
        checksums = {path.name: _checksum(path) for path in [*present, folder / "values.json"]}
        if checksums != json.loads((folder / "checksums.json").read_text()):
            return None
        arrays = {path.stem: np.asarray(np.load(path, mmap_mode="r")) for path in present}
        return {**json.loads((folder / "values.json").read_text()), **arrays}
    except (OSError, ValueError):
        return None
