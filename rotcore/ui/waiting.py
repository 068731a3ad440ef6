"""Getting a task's result, with a progress bar if that takes a while."""

import time
from concurrent import futures
from typing import Any, TypeVar

import streamlit as st

from rotcore.library import Task
from rotcore.library.jobs import Job
from rotcore.ui import session

T = TypeVar("T")

POLL_SECONDS = 0.15


def result(task: Task[T], place: Any = None, patient: bool = False) -> T:
    """Light work is done here and now, so that it never waits behind someone's heavy job."""
    if (ready := task.ready) is not None:
        return ready
    if not task.is_heavy:
        return task.run()
    found: T = watch(task.library.jobs.submit(task.key, task.run, patient), task.title, place)
    return found


def watch(job: Job, title: str, place: Any = None) -> Any:
    # Drawn at the foot of the window, so that the elements of the page keep their places.
    with place or st.bottom:
        bar = st.empty()
    started = time.monotonic()
    while not futures.wait([job.future], POLL_SECONDS).done:
        job.watch()
        ahead = session.library().jobs.ahead_of(job)
        waiting = (
            f"Waiting for {ahead} other job{'s' * (ahead > 1)} ({time.monotonic() - started:.0f} s)"
        )
        bar.progress(
            job.done, f"{title}: {waiting.lower()}" if ahead else f"{title}… {job.done:.0%}"
        )
    bar.empty()
    return job.future.result()
