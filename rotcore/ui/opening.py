"""From a link to the model and rotation that it names."""

from dataclasses import dataclass

import streamlit as st

from rotcore.errors import FormatError, GoneError, WordOrderError
from rotcore.formats import DEFAULT_WORDS
from rotcore.limits import MB
from rotcore.rotations import Rotation
from rotcore.rotations.methods import METHODS
from rotcore.sources.published import LARGE_DOWNLOAD
from rotcore.sources.source import Default, Source
from rotcore.sources.uploaded import Uploaded
from rotcore.store.migration import EARLIER
from rotcore.store.results import Model
from rotcore.ui import markup, session, uploading
from rotcore.ui.address import Address
from rotcore.ui.links import BadSettingError
from rotcore.ui.markup import tag
from rotcore.ui.waiting import result


@dataclass(frozen=True)
class View:
    link: Address
    source: Source
    model: Model
    rotation: Rotation


def open_view(link: Address) -> View:
    source, model = open_model(link, "model")
    settle(link, model)
    rotation = result(
        model.rotation(link["method"], link["dims"]),
        st.empty(),
        tag("bdi", source.about.title),
        f", {len(model.embedding):,} words. {METHODS[link['method']].good_for} This is done once.",
    )
    session.store().cache.memory.last_view = [rotation]
    return View(link, source, model, rotation)


def settle(link: Address, *opened: Model) -> None:
    """The default number of words depends on the model, so it is written only once that is open."""
    words = link["words"]
    if isinstance(words, Default):
        longest = max(len(model.embedding) for model in opened)
        is_whole = all(model.embedding.left_out == 0 for model in opened)
        words = DEFAULT_WORDS if longest <= DEFAULT_WORDS else None if is_whole else longest
    pinned = {name: link[name] for name in ("model", "a", "b") if name in link.values}
    link.settle(words=words, **pinned)
    if (link["dims"] or 0) > (most := min(model.embedding.dimensions for model in opened)):
        raise BadSettingError("dims", link["dims"], f"at most {most}")


def open_model(link: Address, setting: str) -> tuple[Source, Model]:
    source = None
    try:
        source = session.source(link[setting]).pinned()
        link.values[setting] = source.about.name
        task = source.open(link["words"])
        if task.seconds and not session.store().jobs.is_running(task.key):
            _agree_to_download(link, source, task.key)
        embedding = result(task, st.empty(), source.about.acknowledgement)
    except GoneError as error:
        uploading.ask_again(error, link)
    except WordOrderError as error:
        markup.error(error)
        st.html(tag("a.button", "Load all the words", href=link.to(words=None)))
    except FormatError as error:
        if not (isinstance(source, Uploaded) and error.readings):
            raise
        markup.error(error)
        uploading.reread(source.files, error.readings, link, setting)
    else:
        if link.screen != "choose":  # which shows all its notes
            for note in embedding.remarks:
                if note.startswith(EARLIER):
                    markup.caption(note)
        return source, Model(session.store(), source.origin, embedding)
    return st.stop()


def _agree_to_download(link: Address, source: Source, key: str) -> None:
    agreed = st.session_state.setdefault("agreed downloads", set())
    if key not in agreed and (size := source.download_bytes(link["words"])) > LARGE_DOWNLOAD:
        markup.heading(source.about.title, source.about.acknowledgement)
        markup.info(f"This view needs a download of about {size / MB:,.0f} MB.")
        st.button("Download it", type="primary", on_click=agreed.add, args=(key,))
        st.stop()
