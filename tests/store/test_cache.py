import threading

import numpy as np
import psutil
import pytest

import rotcore
from rotcore.base.limits import MB
from rotcore.store import Store, disk, jobs
from rotcore.store.cache import Memory
from rotcore.store.modes import OWN
from rotcore.store.results import Model
from tests import made


def test_memory_keeps_to_its_bound_and_drops_the_least_recently_used():
    memory = Memory(3 * MB)
    for key in "abc":
        memory.put(key, [key], MB)
    memory.get("a")
    memory.put("d", ["d"], MB)
    memory.put("too large", ["e"], 4 * MB)
    assert [key for key in [*"abcd", "too large"] if memory.get(key)] == list("acd")


def test_what_is_still_in_use_is_never_opened_twice():
    memory, model = Memory(0), made.random_model()
    memory.put("model", model, MB)
    assert memory.get("model") is model
    del model
    assert memory.get("model") is None


def test_cached_rotations_hold_no_files_open():
    model = Model(Store(OWN), "m", made.random_model(300, 30))
    before = psutil.Process().num_fds()
    rotations = [model.rotation("svd", dims).run() for dims in range(1, 31)]
    reopened = [Model(Store(OWN), "m", model.embedding).rotation("svd", 9).run() for _ in range(9)]
    assert np.array_equal(reopened[0].coordinates, rotations[8].coordinates)
    assert psutil.Process().num_fds() <= before


def test_a_large_result_is_mapped_and_let_go_before_it_is_removed(monkeypatch, home):
    monkeypatch.setenv("ROTCORE_MAX_HELD_MB", "0")
    store = Store(OWN)
    store.cache.memory.last_view = [
        Model(store, "m", made.random_model()).rotation("svd", None).run()
    ]

    def mapped():
        return [each for each in psutil.Process().memory_maps() if str(home) in each.path]

    assert mapped()
    seen = []
    monkeypatch.setattr(disk, "remove", lambda _: seen.append(mapped()))
    store.cache.forget("m")
    assert seen == [[]]


PATIENCE = 30


class Long:
    """Work that reports its progress until it is let go."""

    def __init__(self):
        self.started, self.stopped, self.gate = (threading.Event() for _ in range(3))

    def __call__(self, progress):
        self.started.set()
        try:
            for _ in range(100 * PATIENCE):
                if self.gate.wait(0.01):
                    return "finished"
                progress(0.5)
        finally:
            self.stopped.set()
        raise TimeoutError

    def run_in(self, queue, key, seconds=1):
        job = queue.submit(key, key, self, seconds, goes_on=True)
        assert self.started.wait(PATIENCE)
        return job


class TestJobs:
    @pytest.fixture(autouse=True)
    def short_turns(self, monkeypatch):
        monkeypatch.setattr(jobs, "SHORTEST_TURN", 0.02)
        monkeypatch.setattr(jobs, "LONGEST_TURN", 10 * PATIENCE)

    def test_large_work_goes_one_at_a_time_shared_and_bounded(self):
        queue, long = jobs.Jobs(workers=1, longest_queue=1), Long()
        first = long.run_in(queue, "a", jobs.LARGE)
        second = queue.submit("b", "", lambda _: 2, jobs.LARGE, goes_on=True)
        assert queue.submit("b", "", lambda _: 3, jobs.LARGE) is second
        assert (queue.ahead_of(first), queue.ahead_of(second)) == (0, 1)
        with pytest.raises(rotcore.RotcoreError, match="busy"):
            queue.submit("c", "", print, jobs.LARGE)
        assert queue.submit("small", "", lambda _: 4, 1).future.result(PATIENCE) == 4
        assert not second.future.done()
        long.gate.set()
        assert second.future.result(PATIENCE) == 2

    @pytest.mark.parametrize("guess", [1, 600])
    def test_small_work_passes_long_work_whatever_was_guessed(self, guess):
        queue, works = jobs.Jobs(1, 5), [Long() for _ in range(3)]
        long = [work.run_in(queue, str(key), guess) for key, work in enumerate(works)]
        assert queue.submit("small", "", lambda _: 4, guess).future.result(PATIENCE) == 4
        assert works[1].stopped.wait(PATIENCE)  # so it holds no memory while it waits
        assert not works[0].stopped.is_set()
        for work in works:
            work.gate.set()
        assert [job.future.result(PATIENCE) for job in long] == ["finished"] * 3

    def test_work_that_never_reports_holds_no_one_up(self):
        queue, gate = jobs.Jobs(1, 5), threading.Event()
        silent = [queue.submit(key, "", lambda _: gate.wait(PATIENCE), 1) for key in "ab"]
        assert queue.submit("small", "", lambda _: 4, 2).future.result(PATIENCE) == 4
        assert not any(job.future.done() for job in silent)
        gate.set()

    @pytest.mark.parametrize("cause", ["time", "memory"])
    def test_a_second_job_that_proves_large_waits_for_the_first(self, monkeypatch, cause):
        is_short, first, second = threading.Event(), Long(), Long()
        queue = jobs.Jobs(1, 5, *[lambda: not is_short.is_set()] * 2)
        first.run_in(queue, "first")
        job = second.run_in(queue, "second")
        is_short.set() if cause == "memory" else monkeypatch.setattr(jobs, "LONGEST_TURN", 0)
        assert second.stopped.wait(PATIENCE)
        assert (queue.ahead_of(job), first.stopped.is_set()) == (1, False)
        is_short.clear()
        first.gate.set()
        second.gate.set()
        assert job.future.result(PATIENCE) == "finished"

    def test_work_that_no_one_waits_for_stops(self, monkeypatch):
        monkeypatch.setattr(jobs, "ABANDONED_SECONDS", 0.05)
        queue, wanted = jobs.Jobs(2, 5), Long()
        patient = queue.submit("a", "", wanted, 1, patient=True)
        abandoned = queue.submit("b", "", Long(), 1)
        assert isinstance(abandoned.future.exception(PATIENCE), jobs.CancelledError)
        wanted.gate.set()
        assert patient.future.result(PATIENCE) == "finished"

    def test_closing_stops_what_runs_and_what_waits(self):
        queue = jobs.Jobs(1, 5)
        both = [Long().run_in(queue, "a"), queue.submit("b", "", print, jobs.LARGE)]
        assert queue.close() == both
        assert all(isinstance(job.future.exception(PATIENCE), jobs.ClosingError) for job in both)


def test_with_memory_short_a_job_waits_for_the_others_or_is_refused():
    is_short, was_refused, long = threading.Event(), threading.Event(), Long()

    def make_room():
        if is_short.is_set():
            was_refused.set()
        return not is_short.is_set()

    def large(progress):
        is_short.set()
        long(progress)
        is_short.clear()

    queue = jobs.Jobs(1, 5, make_room)
    queue.submit("large", "", large, 60, goes_on=True)
    assert long.started.wait(PATIENCE)
    small = queue.submit("small", "", lambda _: long.gate.is_set(), 1, goes_on=True)
    assert was_refused.wait(PATIENCE)
    long.gate.set()
    assert small.future.result(PATIENCE)
    is_short.set()
    with pytest.raises(rotcore.RotcoreError, match="memory is full"):
        queue.submit("last", "", lambda _: 0, 1).future.result(PATIENCE)


@pytest.mark.parametrize(
    ("used", "is_tidied", "has_room"), [(400, False, True), (480, True, True), (510, True, False)]
)
def test_room_is_made_before_memory_is_short(monkeypatch, used, is_tidied, has_room):
    monkeypatch.setenv("ROTCORE_MAX_START_MB", "500")
    monkeypatch.setattr("rotcore.store.allocator.private_mb", lambda: used)
    store, on_screen = Store(OWN), made.random_model(5, 2)
    store.cache.memory.put("idle", made.random_model(5, 2), 1)
    store.cache.memory.put("on screen", on_screen, 1)
    assert store.make_room() == has_room
    assert (store.cache.memory.get("idle") is None) == is_tidied
    assert store.cache.memory.get("on screen") is on_screen
