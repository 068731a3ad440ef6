"""Matrix work in parts, on threads of our own, while BLAS keeps to one.

BLAS's threads spin while they wait for one another, so on a busy machine two are far slower than
one. Ours sleep while they wait. How the work is split depends on the data alone, and not on the
number of threads, so the sums do not depend on the machine.
"""

import math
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
"""rotcore uses as many threads as BLAS had, up to this. Each holds a part's result in memory."""
LEAST_WORK = 20_000_000
"""The fewest multiplications in a part. Handing a thread less would cost more than it saves."""
PART_ROWS = 2560
"""The most rows in a part, unless it would then hold less than `LEAST_WORK`."""
LARGEST_ALONE = 1024
"""The side of the largest square matrix that BLAS decomposes on one thread: see `threads_for`."""
MOST_LONG_TASKS = 3
"""How many long tasks run at once. A few fill one another's gaps, and each takes its own memory."""


@cache
def _blas() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


class _Crew:
    """The pool of threads that all callers share.

    BLAS's number of threads is set for the whole process, so the last caller to leave restores it.
    """

    def __init__(self) -> None:
        self._guard, self._users, self._resources = threading.Lock(), 0, ExitStack()
        self.pool: ThreadPoolExecutor | None = None
        self.size = 1

    @contextmanager
    def at_work(self) -> Iterator[None]:
        """Keep BLAS to one thread, and keep our own threads ready, until the block ends."""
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
    """Return the context in which to decompose a square matrix with so many rows.

    A very large one keeps BLAS's threads, which are then worth having even on a busy machine.
    """
    return own_threads() if size <= LARGEST_ALONE else nullcontext()


def each(work: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """Yield the result of `work` for each item, in order, computed on our own threads.

    Only a few results are held at once. `work` must not call this function itself.
    """
    items = list(items)
    with own_threads():
        if not (_crew.pool and len(items) > 1):
            yield from map(work, items)
            return
        if len(items) == 2:
            # Doing one item here is quicker than waking two threads and waiting to be woken.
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
    """Return the result of `work` for each item, running a few items at a time.

    This is for long work that calls `each` itself, and leaves gaps that other work can fill.
    """
    with own_threads(), ThreadPoolExecutor(min(_crew.size, MOST_LONG_TASKS)) as pool:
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
    """Return equal runs of rows to share out: either one run, or an even number of them.

    `work_a_row` is the number of multiplications that one row takes.
    """
    pairs_by_rows = math.ceil(rows / (2 * PART_ROWS))
    pairs_by_work = rows * work_a_row // (2 * LEAST_WORK)
    count = max(2 * min(pairs_by_rows, pairs_by_work), 1)
    return [slice(*ends) for ends in pairwise(rows * at // count for at in range(count + 1))]


def total(work: Callable[[slice], Floats], runs: Iterable[slice], precision: Any = None) -> Floats:
    """Return the sum of what `work` gives for each run, in the dtype `precision` if that is set."""
    results = each(work, runs)
    found = next(results)
    found = found.astype(precision or found.dtype, copy=False)
    for result in results:
        found += result
    return found


def product(left: Floats, right: Floats) -> Floats:
    """Return left · right, computed in parts."""
    found = np.empty((len(left), right.shape[1]), np.result_type(left, right))
    runs = parts(len(left), right.size)
    deque(each(lambda run: np.matmul(left[run], right, out=found[run]), runs), 0)
    return found


def gram(rows: Floats, precision: Any = None) -> Floats:
    """Return rowsᵀ · rows, computed in parts and summed in the dtype `precision` if that is set."""
    runs = parts(len(rows), rows.shape[1] ** 2 // 2)
    if len(runs) == 2 and precision is None:
        return _gram_by_quarters(rows)
    return total(lambda run: rows[run].T @ rows[run], runs, precision)


def _gram_by_quarters(rows: Floats) -> Floats:
    """Return rowsᵀ · rows, with two threads that each fill two quarters of the result.

    If each took half of the rows instead, then with few rows a quarter of the work would go on
    mirroring and adding their two results.
    """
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
