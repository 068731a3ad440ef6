"""The offer to encode texts that came without vectors."""

from collections.abc import Callable

import streamlit as st

from rotcore.base.errors import RotcoreError
from rotcore.sources import encoders, hub
from rotcore.ui import markup, session

OTHER = "other"


def _described(name: str) -> str:
    if name == OTHER:
        return "Another ONNX encoder on Hugging Face"
    return f"{name}: {encoders.title(name)}, for {encoders.ENCODERS[name].knows}"


def offer(key: str, encode: Callable[[str], None], first: str | None) -> None:
    """Draw the choice of encoder, starting at `first`, and a button that calls `encode` with it."""
    store = session.store()
    names = [*encoders.offered(store), *([OTHER] if store.mode.runs_any_encoder else [])]
    name = st.radio(
        "Encoder",
        names,
        names.index(first) if first and first in names else 0,
        _described,
        key=f"encoder-{key}",
    )
    try:
        if name == OTHER:
            if not (
                typed := st.text_input(
                    "Its name or address", placeholder="owner/name", key=f"hub-{key}"
                )
            ):
                return
            name = encoders.pinned(store, hub.name_in(typed))
        size = encoders.download_mb(store, name)
    except RotcoreError as error:
        markup.error(error)
        return
    st.button("Encode the texts", type="primary", on_click=encode, args=(name,))
    markup.caption(
        f"This downloads {size:,} MB from huggingface.co, once. "
        if size
        else "The encoder is here already. ",
        f"The texts are encoded {store.mode.where}, and sent nowhere.",
    )
