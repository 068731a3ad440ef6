"""Choosing a file loads it, with no further click unless there is a question to ask."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from rotcore.disk import digest
from rotcore.errors import CompanionError, GoneError, MemberError, RotcoreError, WordOrderError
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
        self.place = key = f"upload-{name}-{st.session_state.get(self._round, 0)}"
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


@dataclass
class Attempt:
    """Taking in some files, with the answers given so far."""

    key: str
    words: Words
    member: str | None = None
    failed_with: object = None
    error: str = ""
    kind: type[RotcoreError] = RotcoreError
    members: Sequence[str] = ()

    @classmethod
    def at(cls, place: str, key: str, words: Words) -> "Attempt":
        attempt: Attempt | None = st.session_state.get(f"attempt at {place}")
        if attempt is None or attempt.key != key:
            attempt = st.session_state[f"attempt at {place}"] = cls(key, words)
        return attempt

    def run(self, add: Add, encoding: str | None) -> str | None:
        """The id of what was stored, or None while there is an error or a question."""
        settings = (self.words, self.member, encoding)
        if self.failed_with != settings:
            key = digest(self.key, session.visitor(), str(settings))
            try:
                job = session.library().jobs.submit(key, lambda progress: add(*settings, progress))
                return str(watch(job, "Reading the file", st.container()))
            except RotcoreError as error:  # not kept itself: its traceback holds the file's bytes
                self.failed_with, self.error, self.kind = settings, str(error), type(error)
                self.members = getattr(error, "members", ())
        self._ask()
        return None

    @property
    def can_go_on(self) -> bool:
        return self.kind in (MemberError, WordOrderError, CompanionError)

    def _ask(self) -> None:
        if self.members:
            key = f"member-{self.key}"
            st.selectbox(
                "There are several models here. Which one?",
                self.members,
                index=None,
                key=key,
                on_change=lambda: setattr(self, "member", st.session_state[key]),
            )
            return
        (markup.info if self.can_go_on else markup.error)(self.error)
        if self.kind is WordOrderError:
            st.button("Load all the words", on_click=setattr, args=(self, "words", None))


def upload(
    kind: Kind, label: str, words: Words = Default.WORDS, place: str = ""
) -> tuple[str, Words] | None:
    library, visitor = session.library(), session.visitor()
    is_model = kind == "model"
    most_mb = library.limits.upload_mb if is_model else library.limits.corpus_mb
    place += kind
    uploader = Uploader(place, label, most_mb, several=is_model)
    status = st.container()
    encoding = choose_encoding(uploader.place)  # each file starts from a guess
    if not uploader.files:
        view, refusal = st.session_state.get(f"refused at {place}", (None, None))
        if view == st.query_params.to_dict():
            with status:
                markup.error(refusal)
        return None

    def add(words: Words, member: str | None, encoding: str | None, progress: Progress) -> str:
        if is_model:
            return uploads.add_model(
                library, uploader.files, visitor, words, member, encoding, progress
            )
        from rotcore.library import counts

        vocabulary = words if isinstance(words, int) else SETTINGS["vocabulary"].default
        return counts.add(library, kind, uploader.files[0], visitor, vocabulary, encoding, progress)

    attempt = Attempt.at(place, uploader.key, words)
    with status:
        stored = attempt.run(add, encoding)
    if stored:
        uploader.clear()
        return stored, attempt.words
    if not attempt.can_go_on:  # left in place, it would be sent along with the next file
        uploader.clear()
        st.session_state[f"refused at {place}"] = (st.query_params.to_dict(), attempt.error)
        st.rerun()
    return None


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
