"""Getting a task's result, with a progress bar if that takes a while."""

from concurrent import futures
from typing import Any, TypeVar

import streamlit as st

from rotcore.base.wording import counted
from rotcore.present.html import tags
from rotcore.present.html.tags import tag
from rotcore.store.cache import Task
from rotcore.store.jobs import Job
from rotcore.ui import session

T = TypeVar("T")

POLL_SECONDS = 0.15
"""A progress bar is redrawn this often. A job that ends sooner shows none."""
AT_ONCE_SECONDS = 0.5
"""A task that is guessed to be this quick runs at once, and does not queue as a job."""


def result(task: Task[T], place: Any = None, *explanation: str) -> T:
    """Return a task's result, and draw its progress and the `explanation` if it is slow.

    `place` is an st.empty() to draw in. Without one, the bar is at the foot of the window.
    """
    if task.ready is not None:
        return task.ready
    if task.seconds <= AT_ONCE_SECONDS:
        return task.run()
    job = session.store().jobs.submit(task.key, task.title, task.run, task.seconds)
    found: T = watch(job, place, *explanation, title=task.title)
    return found


def watch(job: Job, place: Any = None, *explanation: str, title: str = "") -> Any:
    """Draw a job's progress, and return its result.

    If visitors may share the job, pass this visitor's `title`: the job's own title may name another
    visitor's file.
    """
    is_panel, place = place is not None, place or st.bottom.empty()
    while not futures.wait([job.future], POLL_SECONDS).done:
        job.watch()
        ahead = session.store().jobs.ahead_of(job)
        state = f"waiting for {counted(ahead, 'other job')}" if ahead else f"{job.done:.0%}"
        progress = tag(
            "span", tags.bar(job.done), role="progressbar", aria_valuenow=f"{job.done:.0%}"[:-1]
        )
        heading = tag("p", tag("b", tag("bdi", title or job.title)), tag("span.muted", state))
        about = tag("p.muted", *explanation) if explanation else ""
        kind = "div.waiting.panel" if is_panel else "div.waiting"
        place.html(tag(kind, heading, progress, about))
    place.empty()
    return job.future.result()


def known(task: Task[T]) -> T | None:
    """Return a result if it needs no waiting for, and otherwise None.

    A page draws what it can without it, and then calls `finish`.
    """
    # If the cache could not keep what `finish` got, the page would otherwise start over for ever.
    was_finished = task.key in st.session_state.get("finished", ())
    return result(task) if was_finished or not task.seconds else task.ready


def finish(task: Task[Any]) -> None:
    """Wait for a result that the page was drawn without, and then draw the page again."""
    result(task)
    st.session_state.setdefault("finished", set()).add(task.key)
    st.rerun()
