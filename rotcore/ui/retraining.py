"""Training two models on one corpus, and following that while it runs."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import streamlit as st

from rotcore.base.errors import RotcoreError
from rotcore.comparison.retraining import TRAINERS, Training
from rotcore.present.html.tags import tag
from rotcore.sources import intake
from rotcore.store.jobs import LARGE
from rotcore.store.trainings import Plan
from rotcore.ui import markup, session
from rotcore.ui.address import Address
from rotcore.ui.links import href
from rotcore.ui.uploading import Uploader
from rotcore.ui.waiting import watch


def training_form(link: Address) -> None:
    """Draw the form that starts training two models on an uploaded corpus."""
    store = session.store()
    markup.caption(
        "Two skip-gram models that differ only in seed. A million words of plain text "
        "give a clear result."
    )
    uploader = Uploader("training", "A plain-text corpus", store.limits.corpus_mb)
    algorithm = st.segmented_control(
        "Algorithm",
        list(TRAINERS),
        default=Training.algorithm,
        required=True,
        format_func=TRAINERS.__getitem__,
    )
    encoding = uploader.encoding()
    if st.button("Train twice", type="primary", disabled=not uploader.chosen):
        try:
            corpus = replace(uploader.take()[0], encoding=encoding)
            link.go(training=_start(store.trainings.add(corpus, Training(algorithm))))
        except RotcoreError as error:
            session.report("training", error, is_error=True)
        st.rerun()


def _start(key: str) -> str:
    """Start a job for a stored training, and return its key."""
    store = session.store()
    work = partial(intake.run_training, store, key, session.visitor())
    store.jobs.submit(key, store.trainings.plan(key).title, work, LARGE, patient=True)
    return key


def _from_button(act: Callable[[str], object], key: str) -> None:
    """Call `act` for a training, and report any error, since a callback cannot draw one."""
    try:
        act(key)
    except RotcoreError as error:
        session.report("training", error, is_error=True)


def trainings(link: Address) -> None:
    """List the trainings since the server started, and offer again any that were cut short."""
    store = session.store()
    with st.container():
        session.show_report("training")
        for key, job in list(store.jobs.patient.items()):
            state = " has ended. " if job.future.done() else " is under way. "
            address = href("compare", {"training": key})
            address = link.to(training=key) if link.screen == "compare" else address
            markup.caption(tag("bdi", job.title), state, tag("a", "Show it", href=address))
        for key, plan in store.trainings.every().items():
            if not (store.jobs.is_running(key) or store.trainings.is_under_way(key)):
                _offer_again(key, plan)


def _offer_again(key: str, plan: Plan) -> None:
    with st.container(border=True):
        title = tag("b", tag("bdi", plan.title))
        st.html(tag("p", title, f" ({TRAINERS[plan.algorithm]}) was stopped before it finished."))
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button("Start it again", f"again-{key}", on_click=_from_button, args=(_start, key))
            removal = session.store().trainings.remove, key
            st.button(
                "Discard", f"discard-{key}", on_click=_from_button, args=removal, type="tertiary"
            )


def follow_training(link: Address) -> None:
    """Draw the progress of the link's training, and open its two models when it ends."""
    jobs, key = session.store().jobs, link["training"]
    if job := jobs.patient.get(key):
        place = st.container(key="training").empty()
        st.button("Cancel", on_click=setattr, args=(job, "is_cancelled", True))
        try:
            a, b = watch(job, place, "You can leave this page. Both models will be stored.")
            link.go(a=a, b=b, k=1, training="")
        except RotcoreError as error:
            session.report("training", f"{job.title}: {error}", is_error=True)
            link.go(training="")
            if job.is_cancelled:  # a job that was still waiting for its turn leaves its record
                _from_button(session.store().trainings.remove, key)
        jobs.patient.pop(key, None)
    elif key in session.store().trainings.every():  # `trainings` offers to start it again
        link.go(training="")
    else:
        session.report(
            "training", "That training is over. If it finished, its models are in the lists."
        )
        link.go(training="")
    st.rerun()
