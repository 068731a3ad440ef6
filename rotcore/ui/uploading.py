"""Choosing a file loads it, with no further click unless there is a question to ask."""

from collections.abc import Callable
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from rotcore.cache import digest
from rotcore.errors import GoneError, MemberError, RotcoreError, WordOrderError
from rotcore.formats import File
from rotcore.library import uploads
from rotcore.progress import Progress
from rotcore.sources import Default, Words
from rotcore.store import Kind
from rotcore.ui import markup, session
from rotcore.ui.link import SETTINGS, Link
from rotcore.ui.markup import tag
from rotcore.ui.waiting import watch

GUESS = "Guess it"
ENCODINGS = [
    GUESS,
    "utf-8",
    *(f"cp{page}" for page in range(1250, 1259)),
    "koi8-r",
    "cp866",
    "mac-roman",
    "gb18030",
    "shift_jis",
    "euc-kr",
]

Add = Callable[[Words, str | None, str | None, Progress], str]
"""From the words, member and encoding to the id of what was stored."""


class Uploader:
    """A file input that lets go of its bytes once they are stored."""

    def __init__(self, name: str, label: str, most_mb: int, several: bool = False) -> None:
        self._round = f"uploads to {name}"
        key = f"upload-{name}-{st.session_state.get(self._round, 0)}"
        chosen: Any = st.file_uploader(
            label, accept_multiple_files=several, key=key, max_upload_size=most_mb
        )
        self._sent = (chosen or []) if several else [chosen] if chosen else []
        self.files = [File.of(sent.name, sent.getvalue()) for sent in self._sent]
        self.key = digest([sent.file_id for sent in self._sent])

    def clear(self) -> None:
        st.session_state[self._round] = st.session_state.get(self._round, 0) + 1
        # Streamlit would otherwise hold the bytes until the visitor leaves.
        if context := get_script_run_ctx():
            for sent in self._sent:
                context.uploaded_file_mgr.remove_file(context.session_id, sent.file_id)  # type: ignore[attr-defined]


def choose_encoding(key: str) -> str | None:
    with st.expander("Text encoding", type="compact"):
        chosen = st.selectbox(
            "If words look garbled, name it and choose the file again",
            ENCODINGS,
            key=f"encoding-{key}",
            accept_new_options=True,
        )
    return None if chosen == GUESS else chosen


def take_in(key: str, add: Add, words: Words, encoding: str | None) -> tuple[str, Words] | None:
    """The id and the words that were loaded, or None while there is an error or a question."""
    answers = st.session_state.setdefault("answers", {})
    if answers.get("to") != key:
        answers = st.session_state["answers"] = {"to": key, "words": words, "member": None}
    settings = (answers["words"], answers["member"], encoding)
    attempt = digest(key, session.visitor(), str(settings))
    if answers.get("failed") != attempt:
        try:
            job = session.library().jobs.submit(attempt, lambda progress: add(*settings, progress))
            return watch(job, "Reading the file", st.container()), answers["words"]
        except RotcoreError as error:
            # Kept without its traceback, which holds the file's bytes.
            members = error.members if isinstance(error, MemberError) else None
            answers |= {"failed": attempt, "error": str(error), "members": members}
            answers["order"] = isinstance(error, WordOrderError)
    if answers["members"]:
        st.selectbox(
            "There are several models here. Which one?",
            answers["members"],
            index=None,
            key=f"member-{key}",
            on_change=lambda: answers.update(member=st.session_state[f"member-{key}"]),
        )
        return None
    markup.error(answers["error"])
    if answers["order"]:
        st.button("Load all the words", on_click=lambda: answers.update(words=None))
    return None


def upload(
    kind: Kind, label: str, words: Words = Default.WORDS, place: str = ""
) -> tuple[str, Words] | None:
    library, visitor = session.library(), session.visitor()
    is_model = kind == "model"
    most_mb = library.limits.upload_mb if is_model else library.limits.corpus_mb
    uploader = Uploader(kind + place, label, most_mb, several=is_model)
    status = st.container()
    encoding = choose_encoding(kind + place)
    if not uploader.files:
        return None

    def add(words: Words, member: str | None, encoding: str | None, progress: Progress) -> str:
        if is_model:
            return uploads.add_model(
                library, uploader.files, visitor, words, member, encoding, progress
            )
        from rotcore.library import counts

        vocabulary = words if isinstance(words, int) else SETTINGS["vocabulary"].default
        return counts.add(library, kind, uploader.files[0], visitor, vocabulary, encoding, progress)

    with status:
        taken = take_in(uploader.key, add, words, encoding)
    if taken:
        uploader.clear()
    return taken


def privacy() -> None:
    limits = session.library().limits
    if session.library().shared:
        markup.caption(
            "Only people who have its link can open an upload. This server keeps "
            f"{limits.stored_mb:,} MB of them, dropping the least recently used, and may lose "
            "them on a restart."
        )


def ask_again(error: GoneError, link: Link, setting: str, *kinds: Kind) -> None:
    """An upload's id is a hash of its content, so the same file makes its link work again."""
    markup.error(f"{error} Upload the same file, and the link will work again.")
    for kind in kinds:
        label = "The same file" if len(kinds) == 1 else f"The same {kind}"
        if taken := upload(
            kind, label, link["words" if kind == "model" else "vocabulary"], "again"
        ):
            st.session_state["another file"] = (link[setting], taken[0])
            st.rerun()
    wanted, got = st.session_state.get("another file", (None, None))
    if wanted == link[setting] != got:
        markup.info(
            "That is not the file of this link, or it was read with another member or encoding."
        )
        st.html(tag("a.button", "Open it anyway", href=link.to(**{setting: got})))
    privacy()
