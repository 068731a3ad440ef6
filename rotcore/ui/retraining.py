"""Training two models from the page, on one's own machine."""

import streamlit as st

from rotcore.compare.retraining import ALGORITHMS, Training
from rotcore.errors import RotcoreError
from rotcore.library import uploads
from rotcore.ui import markup, session, uploading
from rotcore.ui.link import Link
from rotcore.ui.waiting import watch

JOB = "retraining"


def form() -> None:
    library = session.library()
    if library.shared:
        markup.caption(
            "Retraining is off on a shared server. On your own machine, run `rotcore retrain "
            "corpus.txt`."
        )
        return
    markup.caption(
        "Two skip-gram models that differ only in seed. A million words of plain text give a "
        "clear result."
    )
    uploader = uploading.Uploader("retraining", "A plain-text corpus", library.limits.corpus_mb)
    algorithm = st.segmented_control(
        "Algorithm",
        list(ALGORITHMS),
        default=Training.algorithm,
        required=True,
        format_func=ALGORITHMS.__getitem__,
    )
    encoding = uploading.choose_encoding(uploader.place)
    if st.button("Train twice", type="primary", disabled=not uploader.files):
        corpus, training = uploader.files[0], Training(algorithm)
        st.session_state[JOB] = library.jobs.submit(
            JOB,
            lambda progress: uploads.retrain(library, corpus, training, encoding, progress),
            patient=True,
        )
        uploader.clear()
        st.rerun()


def follow(link: Link) -> None:
    """While a training runs, the page is its progress bar. A reload finds it again."""
    job = st.session_state.get(JOB) or session.library().jobs.find(JOB)
    if job is None:
        return
    st.session_state[JOB] = job
    markup.heading("Training two models", "You can leave this page. Both will be stored.")
    place = st.container(key="training")
    st.button("Cancel", on_click=setattr, args=(job, "is_cancelled", True))
    try:
        a, b = watch(job, "Training", place)
        link.go(a=a, b=b, k=1)
    except RotcoreError as error:
        st.session_state["retraining failed"] = str(error)
    del st.session_state[JOB]
    st.rerun()


def report_failure() -> None:
    if message := st.session_state.pop("retraining failed", None):
        markup.error(message)
