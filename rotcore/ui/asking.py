"""What the screens that ask questions share: boxes of words, examples, and the way to erase."""

from collections.abc import Callable, Mapping, Sequence

import streamlit as st
from markupsafe import Markup

from rotcore.base.errors import LimitError, MissingError, RotcoreError
from rotcore.base.wording import some_of
from rotcore.formats import named_lists
from rotcore.models.embedding import Embedding
from rotcore.present.html.tags import tag
from rotcore.questions.examples import Example, examples_for, split
from rotcore.questions.lists import groups_of
from rotcore.sources.erased import Recipe
from rotcore.sources.source import Source
from rotcore.store.results import Model
from rotcore.ui import markup, session
from rotcore.ui.address import Address
from rotcore.ui.links import SETTINGS
from rotcore.ui.uploading import Uploader

MAKES_A_COPY = (
    "Erasing makes a cleaned copy of the vectors. Your model and your file stay as they are."
)
BLANK_LISTS = "first: \nsecond: "
MORE = 5
"""Times as many words."""


def typed(lists: Mapping[str, str]) -> str:
    return named_lists.written(split(lists))


def examples(model: Model) -> list[Example]:
    return examples_for(model.embedding)


def unerased(model: Model, example: Example) -> dict[str, str]:
    """Its other words, where its first have been erased."""
    return (
        example.lists
        if groups_of(model.embedding, split(example.lists)).differ(model.embedding)
        else example.others
    )


def example_links(model: Model, address: Callable[[Example], str]) -> None:
    if found := examples(model):
        links = (tag("a.entry", each.title, href=address(each)) for each in found)
        st.html(tag("div.related", tag("span.muted", "Examples"), *links))


def box(link: Address, setting: str, label: str, height: int = 150, hint: str = "") -> None:
    st.text_area(label, height=height, placeholder=hint, **link.bound(setting))
    link.show_refusals(setting)


def upload(link: Address, setting: str) -> None:
    """The files' lists go into the box, where they can be checked and edited."""
    place = f"lists-{setting}"
    with st.expander("Upload lists", type="compact"):
        label = "Text, CSV, Excel or JSON, with a line, a column or a file for each list"
        uploader = Uploader(place, label, 1, several=True)
    if uploader.chosen:
        try:
            text = named_lists.read(uploader.take())
            if refusal := SETTINGS[setting].refusal("lists", text):
                raise LimitError(f"{refusal} Python and the rotcore command take longer ones.")
            link.go(**{setting: text})
            st.session_state.pop(f"report at {place}", None)
        except RotcoreError as error:
            session.report(place, error, is_error=True)
        st.rerun()
    session.show_report(place)


def more_rows(link: Address, model: Embedding) -> Markup:
    most = session.store().limits.most_words(model.dimensions)
    most, wanted = min(model.total or most, most), MORE * len(model)
    if most <= len(model):
        return Markup()
    is_all = most == model.total and (wanted >= most or not model.kind.is_ranked)
    size = f"all {most:,}" if is_all else f"{min(wanted, most):,}"
    address = link.to(words=None if is_all else min(wanted, most))
    return tag("a.button", f"Load {size} {model.noun}s", href=address)


def missing(link: Address, model: Embedding, items: Sequence[str]) -> None:
    if items:
        absent = some_of(list(dict.fromkeys(items)), 200)
        markup.info(f"Not among these {len(model):,} {model.noun}s: {absent}")
        st.html(tag("div", more_rows(link, model)))


def cannot(link: Address, model: Embedding, error: RotcoreError) -> None:
    markup.info(error)
    if isinstance(error, MissingError):
        st.html(tag("div", more_rows(link, model)))


def erase_link(link: Address, source: Source, recipe: Recipe, selector: str, text: str) -> Markup:
    try:
        name = recipe.applied_to(source.about.name)
    except LimitError as error:
        return tag("span.muted", str(error))
    kept = {setting: link[setting] for setting in ("words", "threshold")}
    return tag(selector, text, href=link.to("erase", model=name, **kept), data_redrawn="erase")
