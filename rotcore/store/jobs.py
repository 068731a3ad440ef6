"""Work that takes a while, done in turn and off the threads that draw pages.

The oldest jobs run undisturbed. Beside them, each later job gets a short turn, in which small work
finishes. One that outlasts its turn is stopped, which frees its memory and its locks, and starts
again later. So nothing rests on a guess of how long work will take.
"""

import math
import threading
import time
from collections.abc import Callable
from concurrent import futures
from contextlib import suppress
from functools import partial
from typing import Any

from rotcore.base.errors import RotcoreError
from rotcore.base.progress import Progress
from rotcore.store import allocator

ABANDONED_SECONDS = 5.0
WORTH_TIDYING = 1.0
"""Seconds of work, beside which a collection is nothing."""
SHORTEST_TURN = 1.0
"""Seconds after which a turn passes to a job that has had none. So small work waits no longer."""
LONGEST_TURN = 10.0
"""Seconds after which work has proved large. It is also the most that is done in vain."""
LARGE = math.inf
"""In place of a guess, for work that no turn could be enough for."""
STOPPING_SECONDS = 1.0
"""Enough for a job to store what it has finished, and to remove its temporary files."""


class CancelledError(RotcoreError):
    """The job was stopped, or no one was waiting for it any more."""


class ClosingError(CancelledError):
    """The job was stopped because rotcore itself is stopping."""


class _TurnIsOver(BaseException):
    """It is no Exception, so that no reader of files takes it for damage."""


class Job:
    def __init__(self, title: str, seconds: float, is_patient: bool) -> None:
        self.title = title
        """As its first requester knows it. Whoever shares the job must bring their own."""
        self.seconds, self.is_large = seconds, seconds == LARGE
        self.is_patient = is_patient
        """It goes on when no one is watching."""
        self.future: futures.Future[Any] = futures.Future()
        self.done = 0.0
        self.is_cancelled = self.has_turn = self.has_had_turn = False
        self.started: float | None = None
        """None unless its work is running."""
        self._watched = time.monotonic()

    @property
    def running_seconds(self) -> float:
        started = self.started
        return 0 if started is None else time.monotonic() - started

    @property
    def is_wanted(self) -> bool:
        is_watched = time.monotonic() - self._watched <= ABANDONED_SECONDS
        return not self.is_cancelled and (is_watched or self.is_patient)

    def watch(self) -> None:
        """Say that someone still wants the result."""
        self._watched = time.monotonic()


class Jobs:
    def __init__(
        self,
        workers: int,
        longest_queue: int,
        make_room: Callable[[], bool] = lambda: True,
        has_room: Callable[[], bool] = lambda: True,
    ) -> None:
        self._make_room, self._has_room = make_room, has_room
        """Both say whether there is memory enough. The first frees what it can, which is slow."""
        self._workers, self._longest_queue = max(workers, 1), longest_queue
        self._unfinished: dict[str, Job] = {}
        self.patient: dict[str, Job] = {}
        self._changed = threading.Condition()
        self._is_closing = False

    def submit(
        self,
        key: str,
        title: str,
        work: Callable[[Progress], Any],
        seconds: float,
        patient: bool = False,
        goes_on: bool = False,
    ) -> Job:
        """Return the job for `work`, which requests with one key share.

        `work` may be stopped at any report of progress, and called again. The guess of `seconds`
        only orders the turns. A job that `goes_on` needs no watcher, and a `patient` one also
        keeps its result for them.
        """
        job = Job(title, seconds, patient or goes_on)
        with self._changed:
            if running := self._unfinished.get(key):
                running.watch()
                return running
            if len(self._unfinished) >= self._workers:
                self._check_queue(job.is_large)
            self._unfinished[key] = job
            if patient:
                self.patient[key] = job
        threading.Thread(target=self._run, args=(key, job, work), daemon=True).start()
        return job

    def is_running(self, key: str) -> bool:
        return key in self._unfinished

    def running(self, prefix: str) -> list[Job]:
        with self._changed:
            return [job for key, job in self._unfinished.items() if key.startswith(prefix)]

    def ahead_of(self, job: Job) -> int:
        """Return how many jobs must finish before this one starts."""
        later = self._later()
        return later.index(job) + 1 if job.is_large and job in later else 0

    def close(self) -> list[Job]:
        """Stop every job, give them a moment to tidy up, and return those that were cut short."""
        with self._changed:
            self._is_closing = True
            self._changed.notify_all()
            jobs = list(self._unfinished.values())
        futures.wait([job.future for job in jobs], STOPPING_SECONDS)
        return [job for job in jobs if not job.future.done() or job.future.exception()]

    def _later(self) -> list[Job]:
        """Return all but the oldest jobs."""
        with self._changed:
            return list(self._unfinished.values())[self._workers :]

    def _check_queue(self, is_large: bool) -> None:
        """Refuse one more job if its queue is full. Large work never fills that of the rest."""
        most = self._longest_queue if is_large else self._longest_queue + self._workers
        if sum(each.is_large == is_large for each in self._later()) >= most:
            raise RotcoreError("The server is busy with other work. Try again in a minute.")

    def _take_turn(self, job: Job) -> bool:
        """Return whether the job may start now, and end another's turn if that is what it takes."""
        later = self._later()
        if job not in later:
            return True
        waiting = [each for each in later if not (each.has_turn or each.is_large)]
        waiting.sort(key=lambda each: (each.has_had_turn, each.seconds))
        if job not in waiting[:1]:
            return False
        holders = [each for each in later if each.has_turn]
        if len(holders) < self._workers:
            return True
        longest = max(holders, key=lambda each: each.running_seconds)
        if job.has_had_turn or longest.running_seconds < SHORTEST_TURN:
            return False
        longest.has_turn = False
        return True

    def _check_wanted(self, job: Job) -> None:
        if self._is_closing:
            raise ClosingError("rotcore was stopped before the work finished.")
        if not job.is_wanted:
            raise CancelledError("The work was stopped before it finished.")

    def _report(self, job: Job, done: float) -> None:
        """Take note of progress. This is where work is stopped."""
        self._check_wanted(job)
        if job in self._later():
            if job.running_seconds > LONGEST_TURN or not (self._has_room() or self._make_room()):
                with self._changed:
                    if not job.is_large:
                        self._check_queue(is_large=True)
                    job.is_large, job.has_turn = True, False
            if not job.has_turn:
                raise _TurnIsOver
        job.done = max(job.done, min(done, 1))

    def _wait_for_turn(self, job: Job) -> None:
        with self._changed:
            while not self._take_turn(job):
                self._check_wanted(job)  # so that one that is abandoned gives up its place
                self._changed.wait(SHORTEST_TURN / 4)
            job.has_turn = job.has_had_turn = True

    def _wait_for_room(self, job: Job) -> None:
        self._check_wanted(job)
        while not self._make_room():
            with self._changed:
                if all(each.started is None for each in self._unfinished.values()):
                    raise RotcoreError("The server's memory is full. Try again in a few minutes.")
                self._changed.wait(2)
            self._check_wanted(job)

    def _in_turns(self, job: Job, work: Callable[[Progress], Any]) -> Any:
        """Return the result of the first turn that is long enough."""
        while True:
            self._wait_for_turn(job)
            self._wait_for_room(job)
            job.started = time.monotonic()
            try:
                with suppress(_TurnIsOver):
                    return work(partial(self._report, job))
                job.done = 0
            finally:
                if job.running_seconds > WORTH_TIDYING:
                    allocator.give_back()
            job.started = None

    def _run(self, key: str, job: Job, work: Callable[[Progress], Any]) -> None:
        try:
            try:
                result = self._in_turns(job, work)
            finally:
                with self._changed:
                    del self._unfinished[key]
                    self._changed.notify_all()
        except Exception as error:
            job.future.set_exception(error)
        else:
            job.future.set_result(result)
