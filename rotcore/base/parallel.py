"""Matrix work in parts, on threads of our own, while BLAS keeps to one.

BLAS's threads spin while they wait for one another, so on a busy machine two are far slower than
one. Ours sleep. The parts depend on the data alone, so the sums do not depend on the machine.
"""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from functools import cache
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np

from rotcore.base.arrays import Floats

T = TypeVar("T")
R = TypeVar("R")

MOST_THREADS = 8
LEAST_WORK = 20_000_000
"""Multiplications in a part. Handing over less would cost more than it saves."""
PART_ROWS = 2560
LARGEST_ALONE = 1024


@cache
def _blas() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


class _Crew:
    """BLAS's setting is the whole process's, so the last to leave puts it back."""

    def __init__(self) -> None:
        self._guard, self._users, self._resources = threading.Lock(), 0, ExitStack()
        self.pool: ThreadPoolExecutor | None = None
        self.size = 1

    @contextmanager
    def at_work(self) -> Iterator[None]:
        with self._guard:
            if not self._users:
                threads = max((each["num_threads"] for each in _blas().info()), default=1)
                self.size, self.pool = min(threads, MOST_THREADS), None
                if self.size > 1:
                    self._resources.enter_context(_blas().limit(limits=1))
                    self.pool = self._resources.enter_context(ThreadPoolExecutor(self.size))
            self._users += 1
        try:
            yield
        finally:
            with self._guard:
                self._users -= 1
                if not self._users:
                    self._resources.close()


_crew = _Crew()
own_threads = _crew.at_work


def threads_for(size: int) -> AbstractContextManager[None]:
    """Decomposing a very large square matrix is worth BLAS's threads, even on a busy machine."""
    return own_threads() if size <= LARGEST_ALONE else nullcontext()


def each(work: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """In order, with only a few results held at once. `work` must not call this."""
    items = list(items)
    with own_threads():
        if not (_crew.pool and items[1:]):
            yield from map(work, items)
            return
        if len(items) == 2:  # waking one thread is quicker than waking two, and then this one
            second = _crew.pool.submit(work, items[1])
            yield work(items[0])
            yield second.result()
            return
        pending: deque[Future[R]] = deque()
        for item in items:
            pending.append(_crew.pool.submit(work, item))
            if len(pending) > _crew.size:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def side_by_side(work: Callable[[T], R], items: Iterable[T]) -> list[R]:
    """For long work that has parts of its own, and gaps between them that other work can fill."""
    with own_threads(), ThreadPoolExecutor(min(_crew.size, 3)) as pool:
        return list(pool.map(work, items))


def in_background(work: Callable[[], R]) -> Future[R]:
    """Start `work` on a thread that, unlike a pool's, Python does not wait for when it exits."""
    future: Future[R] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


def parts(rows: int, work_a_row: int) -> list[slice]:
    """Equal runs of rows, an even number of them if there are several."""
    count = 2 * -(-rows // (2 * PART_ROWS))
    count = max(min(count, rows * work_a_row // (2 * LEAST_WORK) * 2), 1)
    return [slice(*ends) for ends in pairwise(rows * at // count for at in range(count + 1))]


def total(work: Callable[[slice], Floats], runs: Iterable[slice], precision: Any = None) -> Floats:
    """The sum of what each run gives."""
    results = each(work, runs)
    found = next(results)
    found = found.astype(precision or found.dtype, copy=False)
    for result in results:
        found += result
    return found


def product(left: Floats, right: Floats) -> Floats:
    found = np.empty((len(left), right.shape[1]), np.result_type(left, right))
    runs = parts(len(left), right.size)
    deque(each(lambda run: np.matmul(left[run], right, out=found[run]), runs), 0)
    return found


def gram(rows: Floats, precision: Any = None) -> Floats:
    """rowsᵀ · rows."""
    runs = parts(len(rows), rows.shape[1] ** 2 // 2)
    if len(runs) == 2 and precision is None:
        return _gram_by_quarters(rows)
    return total(lambda run: rows[run].T @ rows[run], runs, precision)


def _gram_by_quarters(rows: Floats) -> Floats:
    """With few rows, mirroring and adding two whole results would be a quarter of the work."""
    size = rows.shape[1]
    found = np.empty((size, size), rows.dtype)
    left, right = slice(size // 2), slice(size // 2, size)

    def diagonal() -> None:
        for half in (left, right):
            np.matmul(rows[:, half].T, rows[:, half], out=found[half, half])

    def corners() -> None:
        found[right, left] = np.matmul(rows[:, left].T, rows[:, right], out=found[left, right]).T

    deque(each(lambda work: work(), [diagonal, corners]), 0)
    return found
