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
"""A job stops this long after its last viewer has left, so that a reload does not lose it."""
WORTH_TIDYING = 1.0
"""Memory is handed back after a job of so many seconds, beside which that takes no time."""
SHORTEST_TURN = 1.0
"""Seconds after which a turn passes to a job that has had none. Small work waits no longer."""
LONGEST_TURN = 10.0
"""Seconds after which work counts as large and is stopped. No more is ever done in vain."""
LARGE = math.inf
"""It is given in place of a guess of seconds, for work that cannot finish in one turn."""
STOPPING_SECONDS = 1.0
"""The time that a stopped job gets to store what it has finished and remove temporary files."""
TURN_POLL_SECONDS = SHORTEST_TURN / 4
"""How often a waiting job asks for a turn. Nothing wakes it when another's turn runs out."""
ROOM_POLL_SECONDS = 2
"""How often a waiting job tries to free memory again. It is seldom, because that is slow."""


class CancelledError(RotcoreError):
    """The job was stopped, or no one was waiting for it any more."""


class ClosingError(CancelledError):
    """The job was stopped because rotcore itself is stopping."""


class _TurnIsOver(BaseException):
    """It stops a job's work. It is not an Exception, or a reader of files would report damage."""


class Job:
    def __init__(self, title: str, seconds: float, is_patient: bool) -> None:
        self.title = title
        """The title that its first requester gave. Others who share the job show their own."""
        self.seconds, self.is_large = seconds, seconds == LARGE
        self.is_patient = is_patient
        """Whether it goes on when no one is watching."""
        self.future: futures.Future[Any] = futures.Future()
        self.done = 0.0
        self.is_cancelled = self.has_turn = self.has_had_turn = False
        self.started: float | None = None
        """When its work started, or None while that is not running."""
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
        """Return the job for `work`. Requests with the same key share one job.

        `work` may be stopped at any report of progress, and called again. The guess of `seconds`
        only orders the turns. A job that `goes_on` needs no watcher. A `patient` one needs none
        either, and also stays in `self.patient`, so that its result can be collected later.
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
        """Return the unfinished jobs whose keys start with `prefix`."""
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
        """Return the jobs that must take turns, which are all but the oldest."""
        with self._changed:
            return list(self._unfinished.values())[self._workers :]

    def _check_queue(self, is_large: bool) -> None:
        """Raise an error if a new job's queue is full. Large jobs have a queue of their own."""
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
        """Raise an error if rotcore is stopping, or if no one wants the job any more."""
        if self._is_closing:
            raise ClosingError("rotcore was stopped before the work finished.")
        if not job.is_wanted:
            raise CancelledError("The work was stopped before it finished.")

    def _report(self, job: Job, done: float) -> None:
        """Record a job's progress, or stop its work if it is unwanted or its turn is over."""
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
                self._changed.wait(TURN_POLL_SECONDS)
            job.has_turn = job.has_had_turn = True

    def _wait_for_room(self, job: Job) -> None:
        """Wait until there is memory for the job. Raise an error if no running job can free any."""
        self._check_wanted(job)
        while not self._make_room():
            with self._changed:
                if all(each.started is None for each in self._unfinished.values()):
                    raise RotcoreError("The server's memory is full. Try again in a few minutes.")
                self._changed.wait(ROOM_POLL_SECONDS)
            self._check_wanted(job)

    def _in_turns(self, job: Job, work: Callable[[Progress], Any]) -> Any:
        """Run the work in one turn after another until it finishes, and return its result."""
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
