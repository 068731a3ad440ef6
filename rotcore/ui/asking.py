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
GROWTH = 5
"""The link that loads more rows asks for so many times as many, so that few clicks are needed."""
MOST_MISSING = 200
"""A message names so many missing entries: enough to mend a list, without filling the screen."""
MOST_LISTS_MB = 1
"""Lists must fit into a link, so a larger file of them could not be used."""


def typed(lists: Mapping[str, str]) -> str:
    """Return an example's lists as they would be typed into a box."""
    return named_lists.written(split(lists))


def examples(model: Model) -> list[Example]:
    return examples_for(model.embedding)


def unerased(model: Model, example: Example) -> dict[str, str]:
    """Return an example's lists, or its spare lists if their contrast has been erased."""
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
    """Draw a text area for a setting, and the reason if its text was refused."""
    st.text_area(label, height=height, placeholder=hint, **link.bound(setting))
    link.show_refusals(setting)


def upload(link: Address, setting: str) -> None:
    """Draw a file input that puts lists into a setting's box, to be checked and edited there."""
    place = f"lists-{setting}"
    with st.expander("Upload lists", type="compact"):
        label = "Text, CSV, Excel or JSON, with a line, a column or a file for each list"
        uploader = Uploader(place, label, MOST_LISTS_MB, several=True)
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
    """Return a link that loads more of the model's rows, or nothing if no more can be loaded."""
    most = session.store().limits.most_words(model.dimensions)
    most, wanted = min(model.total or most, most), GROWTH * len(model)
    if most <= len(model):
        return Markup()
    is_all = most == model.total and (wanted >= most or not model.kind.is_ranked)
    size = f"all {most:,}" if is_all else f"{min(wanted, most):,}"
    address = link.to(words=None if is_all else min(wanted, most))
    return tag("a.button", f"Load {size} {model.noun}s", href=address)


def missing(link: Address, model: Embedding, items: Sequence[str]) -> None:
    """Show which entries the model lacks, if any, and offer to load more rows."""
    if items:
        absent = some_of(list(dict.fromkeys(items)), MOST_MISSING)
        markup.info(f"Not among these {len(model):,} {model.noun}s: {absent}")
        st.html(tag("div", more_rows(link, model)))


def cannot(link: Address, model: Embedding, error: RotcoreError) -> None:
    """Show why a question has no answer, and offer more rows if an entry was missing."""
    markup.info(error)
    if isinstance(error, MissingError):
        st.html(tag("div", more_rows(link, model)))


def erase_link(link: Address, source: Source, recipe: Recipe, selector: str, text: str) -> Markup:
    """Return a link to the model that a recipe makes, or the reason why it is past a limit."""
    try:
        name = recipe.applied_to(source.about.name)
    except LimitError as error:
        return tag("span.muted", str(error))
    kept = {setting: link[setting] for setting in ("words", "threshold")}
    return tag(selector, text, href=link.to("erase", model=name, **kept), data_redrawn="erase")
