"""The models on offer: samples, the person's own, published ones, and the hub."""

from functools import partial

import streamlit as st

from rotcore.errors import RotcoreError
from rotcore.formats import DEFAULT_WORDS
from rotcore.library import models, uploads
from rotcore.limits import MB
from rotcore.sources import Default, hub
from rotcore.sources.about import About
from rotcore.sources.catalogue import CATALOGUE
from rotcore.sources.samples import RETRAINED_PAIR, SAMPLES
from rotcore.ui import markup, session, uploading
from rotcore.ui.link import Link
from rotcore.ui.markup import Html, tag

LANGUAGES = sorted({entry.language for entry in CATALOGUE.values()})


def _card(link: Link, about: About, *details: str) -> Html:
    is_open = about.name == link["model"]
    address = link.to(model=about.name)
    parts = tag("b", tag("bdi", about.title)), tag("span.muted", " · ".join(filter(None, details)))
    return tag("a.card", *parts, href=address, aria_current="true" if is_open else None)


def samples(link: Link) -> None:
    shown = [about for name, about in SAMPLES.items() if name not in RETRAINED_PAIR]
    cards = (_card(link, about, about.language, "built in", about.licence) for about in shown)
    st.html(tag("div.cards.pair", *cards))


def kept_models() -> dict[str, About]:
    """The visitor's uploads and, on their own machine, downloads."""
    library, visitor = session.library(), session.visitor()
    sent = library.store.uploads(visitor)
    kept = {upload.id: About(upload.id, title) for upload, title in sent if upload.kind == "model"}
    fetched = [] if library.shared else library.store.downloads()
    return kept | {name: models.about(library, name, visitor) for name in fetched}


def yours(link: Link) -> None:
    library = session.library()
    sent = {upload.id: upload for upload, _ in library.store.uploads(session.visitor())}
    linked = {upload.paths[0] for upload in sent.values() if upload.paths}
    for name, paths in library.offered.items():
        if str(paths[0].resolve()) not in linked:
            st.button(
                markup.plain(name),
                key=f"offered-{name}",
                width="stretch",
                on_click=st.session_state.update,
                kwargs={"opening": name},
            )
    for model_id, about in kept_models().items():
        upload = sent.get(model_id)
        origin = "downloaded" if upload is None else "on your disk" if upload.paths else "uploaded"
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.html(_card(link, about, origin))
            delete_button(link, "model", model_id, keeps_file=origin == "on your disk")


def delete_button(link: Link, setting: str, name: str, keeps_file: bool = False) -> None:
    library = session.library()

    def delete() -> None:
        uploads.delete(library, name, session.visitor())
        if link[setting] == name:
            st.query_params.clear()

    action = "Withdraw" if library.shared else "Forget" if keeps_file else "Delete"
    with st.popover(action, type="tertiary"):
        markup.caption(
            "The file on your disk stays." if keeps_file else "Links to it will stop working."
        )
        st.button(f"{action} it", key=f"delete-{name}", on_click=delete)


def open_offered(link: Link) -> None:
    """A file named on the command line: the first at the start, and any that is clicked."""
    library = session.library()
    if "model" not in st.query_params and "opening" not in st.session_state:
        st.session_state["opening"] = next(iter(library.offered), None)
    if name := st.session_state.get("opening"):
        add = partial(uploads.add_paths, library, library.offered[name])
        attempt = uploading.Attempt.at("offered", name, Default.WORDS)
        if stored := attempt.run(add, None):
            st.session_state["opening"] = None
            link.go(model=stored, words=attempt.words)
            st.rerun()


def upload(link: Link) -> None:
    label = "word2vec, fastText, GloVe, CSV, Parquet, NumPy or safetensors; packed or not"
    if taken := uploading.upload("model", label):
        link.go(model=taken[0], words=taken[1])
        st.rerun()
    markup.caption("Where the words have a file of their own, choose both files.")
    uploading.privacy()


def published(link: Link) -> None:
    language = st.selectbox("Language", LANGUAGES, LANGUAGES.index("Russian"))
    cards = []
    for entry in CATALOGUE.values():
        if entry.language == language:
            size = f"about {max(entry.download_bytes(DEFAULT_WORDS) / MB, 1):.0f} MB"
            cards.append(
                _card(
                    link,
                    entry,
                    f"{entry.dimensions}-d",
                    size,
                    entry.credit,
                    f"licence: {entry.licence}",
                )
            )
    markup.caption(
        f"Only the words asked for are fetched. Sizes are for the first {DEFAULT_WORDS:,}."
    )
    st.html(tag("div.cards.scrolling", *cards))


def hugging_face(link: Link) -> None:
    typed = st.text_input("A model's name", placeholder="openai-community/gpt2").strip()
    markup.caption(
        "Reads a transformer's table of token embeddings, and none of its other weights."
    )
    examples = [
        "sentence-transformers/all-MiniLM-L6-v2",
        "openai-community/gpt2",
        "google-t5/t5-small",
    ]
    name = hub.PREFIX + typed.removeprefix(hub.PREFIX).removeprefix(
        "https://huggingface.co/"
    ).strip("/")
    try:
        chosen = hub.about(name) if typed else None
    except RotcoreError as error:
        markup.error(error)
        chosen = None
    if chosen and st.session_state.get("typed hub model") != name:
        st.session_state["typed hub model"] = name
        link.go(model=name)
        st.rerun()
    cards = (_card(link, hub.about(hub.PREFIX + example)) for example in examples)
    st.html(tag("div.cards", *cards))
