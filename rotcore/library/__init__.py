"""The cached core behind the app: each result is computed once, for all viewers and restarts."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar
from weakref import WeakValueDictionary

from rotcore.cache import MemoryCache
from rotcore.disk import Bundle, digest
from rotcore.library.jobs import Jobs
from rotcore.limits import MB
from rotcore.progress import Progress, silent
from rotcore.store import Store

T = TypeVar("T")

ALGORITHMS = 1
"""Part of every cache key. Raise it with any change to what is parsed or computed."""


@dataclass(frozen=True)
class Task(Generic[T]):
    """A result that may have to be computed."""

    library: "Library"
    title: str
    key: str
    make: Callable[[Progress], T]
    is_heavy: bool
    """It takes its turn in the queue."""
    size: Callable[[T], int]

    @property
    def ready(self) -> T | None:
        found: T | None = self.library.memory.get(self.key)
        return found

    def run(self, progress: Progress = silent) -> T:
        with self.library.lock_for(self.key):
            if (result := self.ready) is None:
                result = self.make(progress)
                self.library.memory.put(self.key, result, self.size(result))
            return result


class Library:
    def __init__(
        self, shared: bool, offered: dict[str, list[Path]] | None = None, trust_pickle: bool = False
    ) -> None:
        self.shared = shared
        self.offered = offered or {}
        """The models named on the command line."""
        self.trust_pickle = trust_pickle
        self.store = Store(shared)
        self.limits = self.store.limits
        self.memory = MemoryCache(self.limits.memory_mb * MB)
        self.jobs = Jobs(self.limits.jobs, self.limits.queue)
        self._locks: WeakValueDictionary[str, Any] = WeakValueDictionary()
        self._guard = threading.Lock()

    def lock_for(self, key: str) -> Any:
        with self._guard:
            return self._locks.setdefault(key, threading.Semaphore())

    def task(
        self,
        title: str,
        settings: Sequence[object],
        make: Callable[[Progress], T],
        heavy: bool = False,
        size: Callable[[T], int] = lambda _: MB // 4,
    ) -> Task[T]:
        """For a result that is kept in memory only."""
        return Task(self, title, digest(ALGORITHMS, *settings), make, heavy, size)

    def stored_task(
        self,
        title: str,
        source: str,
        settings: Sequence[object],
        compute: Callable[[Progress], Bundle],
        restore: Callable[[Bundle], T],
        heavy: bool = False,
        size: Callable[[T], int] = lambda _: MB // 4,
    ) -> Task[T]:
        """For a result that is kept on disk too, until its `source` is deleted."""
        cache, group, key = self.store.cache, digest(source), digest(ALGORITHMS, *settings)

        def make(progress: Progress) -> T:
            return restore(cache.fetch(group, key, lambda: compute(progress)))

        return self.task(
            title, [source, *settings], make, heavy and not cache.has(group, key), size
        )
