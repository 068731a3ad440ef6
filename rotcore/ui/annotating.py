"""A person's names and notes on a view: where they land, those that fit nowhere, and import."""

from dataclasses import dataclass, replace
from functools import cached_property

import streamlit as st

from rotcore.base.errors import RotcoreError
from rotcore.base.wording import counted, shortened
from rotcore.components import annotations
from rotcore.components.annotations import Annotation, Combined, Edit
from rotcore.formats import File
from rotcore.methods.table import METHODS
from rotcore.models.embedding import Embedding
from rotcore.present.files.annotation_csv import MOST_MB, read_annotations
from rotcore.present.html.tags import listed, tag, word
from rotcore.store.disk import digest
from rotcore.ui import markup, removing, session, waiting
from rotcore.ui.links import LONGEST_TITLE
from rotcore.ui.opening import View
from rotcore.ui.uploading import Uploader

LOOSE_SHOWN = 20
"""Each note with no component takes several widgets, so only so many are drawn at once."""


TIED_WORDS, TIED_TEXTS = 8, 2
"""So many words or texts are enough to recall the component that a note was written on."""


@dataclass(frozen=True)
class Annotated:
    """A model's annotations, on one of its rotations."""

    view: View
    every: list[Annotation]
    places: list[int | None]
    """The component that each annotation fits, or None where it fits none."""
    fault: str
    """A message if the annotations could not be read or saved, and otherwise ""."""

    @classmethod
    def of(cls, view: View) -> "Annotated":
        every, fault = session.browser().annotations(view.source.annotations_key)
        return cls(
            view, every, view.model.places(view.rotation, every).run() if every else [], fault
        )

    @cached_property
    def rotation_key(self) -> str:
        """A key that changes whenever the components may be numbered anew."""
        source, rotation = self.view.source, self.view.rotation
        fingerprint = self.view.model.embedding.fingerprint
        return digest(source.annotations_key, fingerprint, rotation.method, rotation.dims)

    @cached_property
    def attached(self) -> dict[int, Combined]:
        return annotations.by_component(self.every, self.places)

    @cached_property
    def names(self) -> dict[int, str]:
        return annotations.own_names(self.attached)

    @cached_property
    def titles(self) -> list[str]:
        """Each component's number with the person's name for it, or else with its title."""
        overview = waiting.known(self.view.overview)
        automatic = [each.title for each in overview.descriptions] if overview else []
        titles = dict(enumerate(automatic)) | self.names
        return [
            f"{k}: {shortened(titles[k], LONGEST_TITLE)}" if k in titles else str(k)
            for k in range(len(self.view.rotation))
        ]

    def at(self, k: int | None) -> list[Annotation]:
        """Return this method's annotations on component `k`, or with None, those that fit none."""
        pairs = zip(self.every, self.places, strict=True)
        return [
            each for each, place in pairs if place == k and each.method == self.view.rotation.method
        ]

    def replace(self, old: Annotation, new: Annotation) -> None:
        session.browser().write([Edit(self.view.source.annotations_key, new, [old.id])])


def where_kept() -> str:
    """Return a sentence that tells the visitor where their notes are saved."""
    if session.store().mode.stores_annotations:
        return "Saved on this machine as you type, and tied to the top of the component."
    return "Saved in this browser as you type. Download them to keep them or to move them."


def tied_to(model: Embedding, annotation: Annotation) -> list[str]:
    """Return the first few of the words or texts by which an annotation finds its component."""
    if model.ids is model.words:
        return annotation.words[:TIED_WORDS]
    rows = (model.rows_by_id[name] for name in annotation.words if name in model.rows_by_id)
    return [model.words[row] for row in rows][:TIED_TEXTS] or [f"{model.noun}s that are not here"]


def loose(annotated: Annotated, k: int | None = None) -> None:
    """Draw the annotations that fit no component, with buttons to attach or delete each.

    With `k` they can be attached to that component. Without it, the visitor chooses one.
    """
    with st.container():  # drawn even when empty, or the fold below would move and close
        if annotated.fault:
            markup.error(annotated.fault)
        _offer_undo(annotated, k)
    if not (found := annotated.at(None)):
        return
    title, link = f"{counted(len(found), 'note')} with no component here", annotated.view.link
    with st.expander(title, type="compact", key="loose notes"):
        markup.caption(
            "They fit no pole of this rotation. They are kept, and may fit another",
            *(
                [", such as ", tag("a", "the one with all dimensions", href=link.to(dims=None))]
                if link["dims"]
                else []
            ),
            ".",
            *([] if k is None else [" This is component ", word(annotated.titles[k]), "."]),
        )
        for each in found[:LOOSE_SHOWN]:
            with st.container(horizontal=True, vertical_alignment="center", key=f"loose-{each.id}"):
                _loose_one(annotated, each, k)
        if found[LOOSE_SHOWN:]:
            markup.caption(f"The other {len(found) - LOOSE_SHOWN:,} follow as you deal with these.")


def _loose_one(annotated: Annotated, old: Annotation, k: int | None) -> None:
    """Draw one annotation that fits no component, with its buttons."""
    rotation, key = annotated.view.rotation, f"attach-{old.id}"
    said = tag("p.note", tag("b", old.name), " ", old.text)
    st.html(
        tag("div", said, tag("p.muted", f"Was on {old.k}: ", listed(tied_to(rotation.model, old))))
    )
    # The choice starts empty, and anew in each rotation: a number means nothing in another.
    choice = f"{key}-{annotated.rotation_key}"

    def attach() -> None:
        # The choice is read only now, since the choice and the click may arrive together.
        if (target := st.session_state[choice] if k is None else k) is not None:
            new = replace(annotations.blank(rotation, target), name=old.name, text=old.text)
            annotated.replace(old, new)
            _before_attaching(annotated)[new.id] = old, target

    if k is None:
        chosen = st.selectbox(
            "Attach to",
            range(len(rotation)),
            index=None,
            format_func=annotated.titles.__getitem__,
            placeholder="Type a name or a number",
            label_visibility="collapsed",
            key=choice,
            width=320,
        )
        st.button("Attach", key=key, disabled=chosen is None, on_click=attach)
    else:
        st.button("Attach here", key=key, on_click=attach)
    removing.confirmed(
        "Delete",
        old.id,
        shortened(old.name or old.text, 60),
        lambda: "This note will be gone for good.",
        lambda: annotated.replace(old, Annotation(old.method, old.k, [])),
    )


def _before_attaching(annotated: Annotated) -> dict[str, tuple[Annotation, int]]:
    """Return what each note that this tab attached was before, and where it went, by its new id."""
    found: dict[str, tuple[Annotation, int]] = st.session_state.setdefault(
        f"attached in {annotated.rotation_key}", {}
    )
    return found


def _offer_undo(annotated: Annotated, k: int | None) -> None:
    """Draw a button that undoes the last attachment, for as long as that note is not edited."""
    current = {each.id: each for each in annotated.every}
    undoable = [
        (current[name], old, target)
        for name, (old, target) in _before_attaching(annotated).items()
        if name in current and k in (None, target)
    ]
    if not undoable:
        return
    new, old, target = undoable[-1]
    # The note gets a fresh id, since an id that has been replaced is never accepted again.
    restored = Annotation(old.method, old.k, old.words, old.name, old.text)
    with st.container(horizontal=True, vertical_alignment="center"):
        said = tag("b", word(shortened(old.name or old.text, 60)))
        st.html(tag("p", "Attached ", said, f" to component {target}."), width="content")
        st.button("Undo", key=f"undo-{new.id}", on_click=annotated.replace, args=(new, restored))


def exchange(annotated: Annotated) -> None:
    """Draw the Notes menu, which downloads and imports annotations."""
    view = annotated.view
    other_methods = METHODS.keys() - {view.rotation.method}
    with st.popover("Notes"):
        markup.caption(where_kept())
        if annotated.every:
            count = counted(len(annotated.every), "note")
            model = view.source.annotations_key
            st.html(tag("button.button", f"Download {count}", type="button", data_download=model))
        for method in sorted({each.method for each in annotated.every} & other_methods):
            link = tag("a", METHODS[method].title, href=view.link.to(method=method))
            markup.caption("You have notes on ", link, " too.")
        uploader = Uploader("notes", "Import notes", MOST_MB)
        if uploader.chosen:
            try:
                session.report("notes", _imported(annotated, uploader.take()[0]))
            except RotcoreError as error:
                session.report("notes", error, is_error=True)
            st.rerun()
        session.show_report("notes")


def _imported(annotated: Annotated, file: File) -> str:
    """Add the file's new annotations, and return a message that says where they went."""
    view, given = annotated.view, read_annotations(file)
    fresh = annotations.news(annotated.every, given)
    session.browser().write([Edit(view.source.annotations_key, each) for each in fresh])
    places = annotations.places(fresh, view.rotation)
    others = sum(each.method != view.rotation.method for each in fresh)
    beside = sum(k in annotated.attached for k in places)
    parts = {
        "on components that had none": len(fresh) - places.count(None) - beside,
        "beside notes of yours": beside,
        "with no component here": places.count(None) - others,
        "for another method": others,
    }
    details = ", ".join(f"{count:,} {where}" for where, count in parts.items() if count)
    added = f"Added {counted(len(fresh), 'note')}: {details}." if fresh else "Added nothing."
    already = len(given) - len(fresh)
    return added + (f" You had {already:,} already." if already > 0 else "")
