"""Results that can be computed again: on disk for every process, and a few kept open in memory."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock

from rotcore.disk import (
    Bundle,
    evict,
    folders,
    mark_used,
    new_folder,
    read_bundle,
    remove_folder,
    write_bundle,
)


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
