"""Choose a model."""

import streamlit as st

from rotcore.errors import RotcoreError, counted
from rotcore.rotations.methods import METHODS
from rotcore.ui import chooser, markup
from rotcore.ui.app import main
from rotcore.ui.link import CARRIED, Link
from rotcore.ui.markup import tag
from rotcore.ui.opening import View, open_view
from rotcore.ui.table import Table

PREVIEW = 6


def render() -> None:
    link = Link("choose", CARRIED)
    markup.heading(
        "What do the directions of a word embedding mean?",
        "As trained, a model's axes mean little. Rotate them, and each becomes a contrast between "
        "two groups of words that you can read.",
        level=1,
    )
    choices, opened = st.columns([2, 3], gap="large")
    with opened:
        chooser.open_offered(link)
    with choices:
        chooser.samples(link)
        chooser.yours(link)
        upload, published, hub = st.tabs(["Upload", "Published models", "Hugging Face"])
        with upload:
            chooser.upload(link)
        with published:
            chooser.published(link)
        with hub:
            chooser.hugging_face(link)
    with opened:
        try:
            preview(open_view(link))
        except RotcoreError as error:
            markup.error(error)


def preview(view: View) -> None:
    link, about, model = view.link, view.about, view.model.embedding
    size = f"{counted(len(model), 'word')} × {counted(model.dimensions, 'dimension')}."
    name = tag(
        "div", tag("h2", tag("bdi", about.title)), tag("p.muted", size, " ", about.acknowledgement)
    )
    read = tag("a.button.primary", "Read the components →", href=link.to("component", k=0))
    st.html(tag("div.title", name, read))
    if model.notes:
        markup.info("\n".join(model.notes))
    if model.left_out != 0:
        markup.caption(tag("a", "Load more words on the Rotation screen", href=link.to("rotation")))
    shown = range(min(PREVIEW, len(view.rotation)))
    components = [view.rotation.component(k, 8, link["threshold"]) for k in shown]
    clusters = {each.k: [pole.clusters for pole in each.poles] for each in components}
    st.html(Table(view, clusters).html(shown, with_scores=False))
    everything = tag("a", f"See all {len(view.rotation):,}", href=link.to("components"))
    markup.caption(
        f"The first {METHODS[link['method']].title} components. Semicolons separate clusters of "
        "similar words. ",
        everything,
    )


if __name__ == "__main__":
    main()
