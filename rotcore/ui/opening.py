"""From a link to the model and rotation that it names."""

from dataclasses import dataclass

import streamlit as st

from rotcore.errors import GoneError, WordOrderError
from rotcore.formats import DEFAULT_WORDS
from rotcore.library import models
from rotcore.library.models import Model
from rotcore.library.rotations import Rotations
from rotcore.limits import MB
from rotcore.rotations import Rotation
from rotcore.sources import Default, downloads, hub
from rotcore.sources.about import About
from rotcore.ui import markup, session, uploading
from rotcore.ui.link import BadSettingError, Link
from rotcore.ui.markup import tag
from rotcore.ui.waiting import result

LARGE_DOWNLOAD = 50 * MB


@dataclass(frozen=True)
class View:
    link: Link
    about: About
    model: Model
    tasks: Rotations
    rotation: Rotation


def open_view(link: Link) -> View:
    about, model = open_model(link, "model")
    settle_words(link, model)
    check_dims(link, model)
    tasks = Rotations(model, link["method"], link["dims"])
    return View(link, about, model, tasks, result(tasks.rotation()))


def check_dims(link: Link, model: Model) -> None:
    if (link["dims"] or 0) > model.embedding.dimensions:
        raise BadSettingError("dims", link["dims"], f"at most {model.embedding.dimensions}")


def settle_words(link: Link, *opened: Model) -> None:
    """The default depends on the model, so it is written only once that is open."""
    words = link["words"]
    if isinstance(words, Default):
        longest = max(len(model.embedding) for model in opened)
        is_whole = all(model.embedding.left_out == 0 for model in opened)
        words = DEFAULT_WORDS if longest <= DEFAULT_WORDS else None if is_whole else longest
    pinned = {name: link[name] for name in ("model", "a", "b") if name in link.values}
    link.settle(words=words, **pinned)


def open_model(link: Link, setting: str) -> tuple[About, Model]:
    library = session.library()
    if link[setting].startswith(hub.PREFIX):
        link.values[setting] = downloads.pin(link[setting], library.store)
    model_id = link[setting]
    try:
        about = models.about(library, model_id, session.visitor())
        task = models.model(library, model_id, link["words"])
        if downloads.is_published(model_id) and task.is_heavy and not library.jobs.find(task.key):
            _agree_to_download(link, about, task.key)
        return about, result(task)
    except GoneError as error:
        if model_id.startswith(models.ROWS_PREFIX):
            raise
        uploading.ask_again(error, link, setting, "model")
    except WordOrderError as error:
        markup.error(error)
        st.html(tag("a.button", "Load all the words", href=link.to(words=None)))
    return st.stop()


def _agree_to_download(link: Link, about: About, key: str) -> None:
    library = session.library()
    agreed = st.session_state.setdefault("agreed downloads", set())
    if key in agreed:
        return
    size = downloads.download_bytes(
        about.name, models.options(library, link["words"]), library.store
    )
    if size > LARGE_DOWNLOAD:
        markup.heading(about.title, about.acknowledgement)
        markup.info(f"This view needs a download of about {size / MB:,.0f} MB.")
        st.button("Download it", type="primary", on_click=agreed.add, args=(key,))
        st.stop()
