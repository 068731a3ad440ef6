"""Heavy work, taken in turn and off the threads that draw pages."""

import queue
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from rotcore.errors import RotcoreError
from rotcore.progress import Progress

ABANDONED_SECONDS = 5.0


class CancelledError(RotcoreError):
    """The job was stopped, or no one was waiting for it any more."""


class Job:
    def __init__(self, key: str, work: Callable[[Progress], Any], patient: bool) -> None:
        self.key, self._work = key, work
        self.future: Future[Any] = Future()
        self.done = 0.0
        self.is_cancelled = False
        self._patient = patient
        self._watched = time.monotonic()

    def watch(self) -> None:
        """Say that someone still wants the result."""
        self._watched = time.monotonic()

    def _report(self, done: float) -> None:
        unwatched = time.monotonic() - self._watched > ABANDONED_SECONDS
        if self.is_cancelled or (unwatched and not self._patient):
            raise CancelledError("The work was stopped before it finished.")
        self.done = max(self.done, min(done, 1))

    def run(self, finishing: Callable[[], None]) -> None:
        try:
            self._report(0)
            result = self._work(self._report)
        except Exception as error:
            finishing()
            self.future.set_exception(error)
        else:
            finishing()
            self.future.set_result(result)
        del self._work  # which may hold a whole upload


class Jobs:
    def __init__(self, workers: int, longest_queue: int) -> None:
        self._workers, self._longest_queue = max(workers, 1), longest_queue
        self._unfinished: dict[str, Job] = {}
        self._waiting: queue.SimpleQueue[Job] = queue.SimpleQueue()
        self._guard = threading.Lock()
        for _ in range(self._workers):
            threading.Thread(target=self._serve, daemon=True).start()

    def submit(self, key: str, work: Callable[[Progress], Any], patient: bool = False) -> Job:
        """Requests with one key share one job. A patient job goes on when no one is watching."""
        with self._guard:
            if key not in self._unfinished:
                if len(self._unfinished) >= self._workers + self._longest_queue:
                    raise RotcoreError("The server is busy with other work. Try again in a minute.")
                self._unfinished[key] = Job(key, work, patient)
                self._waiting.put(self._unfinished[key])
            return self._unfinished[key]

    def find(self, key: str) -> Job | None:
        return self._unfinished.get(key)

    def ahead_of(self, job: Job) -> int:
        """How many must finish before it starts."""
        with self._guard:
            line = list(self._unfinished.values())
        return max(line.index(job) - self._workers + 1, 0) if job in line else 0

    def _serve(self) -> None:
        while True:
            self._run(self._waiting.get())

    def _run(self, job: Job) -> None:
        def finishing() -> None:
            with self._guard:
                del self._unfinished[job.key]

        job.run(finishing)
