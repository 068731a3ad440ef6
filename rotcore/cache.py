"""Results that can be computed again: on disk for every process, and a few kept open in memory."""

import hashlib
import json
import os
import shutil
import tempfile
import threading
import time
import zlib
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock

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


class DiskCache:
    def __init__(self, root: Path, most_bytes: int) -> None:
        self.root = root
        self.most_bytes = most_bytes

    def has(self, group: str, key: str) -> bool:
        return (self.root / f"{group}-{key}").exists()

    def get(self, group: str, key: str) -> Bundle | None:
        folder = self.root / f"{group}-{key}"
        bundle = read_bundle(folder)
        mark_used(folder)
        return bundle

    def fetch(self, group: str, key: str, compute: Callable[[], Bundle]) -> Bundle:
        """The stored result, computed first if no process has it. `group` is what it came from."""
        if bundle := self.get(group, key):
            return bundle
        with self._lock(key):
            if bundle := self.get(group, key):
                return bundle
            bundle = compute()
            folder = self.root / f"{group}-{key}"
            size = sum(getattr(value, "nbytes", 0) for value in bundle.values())
            # A full disk costs only time: the result is served from memory.
            with suppress(OSError):
                if size <= self.most_bytes:
                    evict(folders(self.root), self.most_bytes - size)
                    with new_folder(folder) as unfinished:
                        write_bundle(unfinished, bundle)
            return self.get(group, key) or bundle

    def forget(self, group: str) -> None:
        for folder in self.root.glob(f"{group}-*"):
            remove_folder(folder)

    @contextmanager
    def _lock(self, key: str) -> Iterator[None]:
        lock = FileLock(self.root / ".locks" / key)
        with suppress(OSError):
            lock.acquire()
        try:
            yield
        finally:
            with suppress(OSError):  # at worst, a race here computes one result twice
                Path(lock.lock_file).unlink()
            lock.release()


class MemoryCache:
    """The most recently used results, up to a total size."""

    def __init__(self, most_bytes: int, most_entries: int = 256) -> None:
        self._most_bytes, self._most_entries = most_bytes, most_entries
        self._entries: OrderedDict[Hashable, tuple[Any, int]] = OrderedDict()
        self._guard = threading.Lock()

    def get(self, key: Hashable) -> Any:
        with self._guard:
            if key not in self._entries:
                return None
            self._entries.move_to_end(key)
            return self._entries[key][0]

    def put(self, key: Hashable, value: object, size: int) -> None:
        with self._guard:
            self._entries[key] = (value, size)
            self._entries.move_to_end(key)
            # A view needs a model and its rotation at once, however large they are.
            while len(self._entries) > self._most_entries or (
                len(self._entries) > 4
                and sum(size for _, size in self._entries.values()) > self._most_bytes
            ):
                self._entries.popitem(last=False)

    def clear(self) -> None:
        with self._guard:
            self._entries.clear()
