"""From a link to the comparison that it names, and the settings that say how rows are paired."""

from dataclasses import dataclass, replace

import streamlit as st

from rotcore.base.errors import GoneError, RotcoreError
from rotcore.comparison.pair import Pair
from rotcore.comparison.pairing import Dictionary, Pairing
from rotcore.components.rotation import Rotation
from rotcore.methods.dimensions import AUTO
from rotcore.methods.table import METHODS
from rotcore.models.kinds import Kind
from rotcore.present.figures.matches import Descriptions, OwnNames
from rotcore.present.html import tags
from rotcore.sources.dictionaries import KIND, OwnDictionary
from rotcore.sources.source import Source
from rotcore.sources.uploaded import listed_uploads
from rotcore.store.comparing import Models
from rotcore.store.results import Model
from rotcore.ui import markup, removing, session, uploading
from rotcore.ui.address import Address
from rotcore.ui.annotating import Annotated
from rotcore.ui.links import COMMON_WORDS, BadSettingError
from rotcore.ui.opening import CHOOSING, View, settle_dims
from rotcore.ui.waiting import result


@dataclass(frozen=True)
class Compared:
    """A link, with the comparison that it names."""

    link: Address
    sources: tuple[Source, Source]
    pair: Pair
    own_names: OwnNames

    @property
    def descriptions(self) -> Descriptions:
        return self.pair.a.descriptions, self.pair.b.descriptions

    @property
    def titles(self) -> list[str]:
        first, second = (each.about.title for each in self.sources)
        return [first, second] if first != second else ["the first model", "the second model"]


def own_names(link: Address, source: Source, model: Model, rotation: Rotation) -> dict[int, str]:
    """Return a person's names for a model's components, in the rotation that is compared."""
    compared = replace(model, embedding=rotation.model)  # it may be cut to the common words
    return Annotated.of(View(link, source, compared, rotation)).names


def own_dictionary(link: Address) -> OwnDictionary | None:
    """Return the link's uploaded dictionary, if any. If it is gone, ask for it and stop."""
    if link["dictionary"] in ("", COMMON_WORDS):
        return None
    try:
        return OwnDictionary.named(session.store(), link["dictionary"], session.visitor())
    except GoneError as error:
        markup.heading("This link's dictionary is missing", level=1)
        st.html(tags.tag("a.button", "Compare without it", href=link.to(dictionary="")))
        uploading.ask_again(error, link)
        st.stop()


def pairing(link: Address, models: Models) -> Pairing | None:
    """Return how the models' rows are paired, or None if they are cut to their common words."""
    own = own_dictionary(link)
    entries: Dictionary = False if link["dictionary"] == COMMON_WORDS else None
    return next(iter(result(models.pairing(result(own.open()) if own else entries))), None)


def settle_rotations(link: Address, models: Models, is_whole: bool) -> None:
    """Write the dimensions of both rotations into the address.

    Models that keep all their rows (`is_whole`) each have their own dimensions. Models that are cut
    to their common words share one number.
    """
    if not is_whole:
        link.values["b_dims"] = AUTO
        try:
            settle_dims(link, models.automatic_dims)
        except RotcoreError:
            # Comparing will raise the same error later, once the settings that mend it are drawn.
            link.values["dims"] = None
        return
    place, method = st.empty(), link["method"]
    tasks = [each.automatic_dims(method) for each in (models.a, models.b)]
    if link["dims"] == AUTO:
        first, second = (result(task, place, CHOOSING).dims for task in tasks)
        link.settle(dims=first, b_dims=second)
        tasks = [each.automatic_dims(method) for each in (models.a, models.b)]
    elif link["b_dims"] == AUTO:
        link.settle(b_dims=link["dims"])
    for name, model in (("dims", models.a), ("b_dims", models.b)):
        if (link[name] or 0) > (most := METHODS[method].most_dims(model.embedding)):
            raise BadSettingError(name, link[name], f"at most {most}")
    chosen = [AUTO if task.seconds else result(task).dims for task in tasks]
    link.automatic = dict.fromkeys(METHODS, AUTO)
    if chosen == [link["dims"], link["b_dims"]]:
        link.automatic[method] = link["dims"]


def settings(link: Address, kind: Kind, is_translated: bool) -> None:
    """Draw the settings that say how the two models' rows are paired."""
    if kind.is_translatable:
        sent = listed_uploads(session.store(), session.visitor(), KIND)
        titles = {"": "The lexicon, if the languages differ", COMMON_WORDS: "Common words only"}
        titles |= {name: claim.title for name, _, claim in sent}
        is_own = link["dictionary"] in titles and link["dictionary"] not in ("", COMMON_WORDS)
        titles.setdefault(link["dictionary"], "This link's dictionary")
        st.selectbox(
            "Pair words through",
            list(titles),
            format_func=titles.__getitem__,
            **link.bound("dictionary"),
        )
        if is_own:
            removing.upload(link, "dictionary", link["dictionary"], titles[link["dictionary"]])
        session.show_report(removing.PLACE)
        if taken := uploading.upload(
            KIND, KIND, "Or your own dictionary: a word and its translation on each line"
        ):
            link.go(dictionary=taken[0])
            st.rerun()
    if is_translated:  # translation always ignores case and tags, so there is no choice
        return
    st.segmented_control(
        f"Common {kind.noun}s must match",
        ["exact", "loose"],
        required=True,
        format_func="{}ly".format,
        help="Loose matching ignores case, Unicode form and tags such as _NOUN.",
        **link.bound("match"),
    )
