"""A person's own names and notes. Each is tied to a component's top words, not to its number.

An annotation never changes. An edit replaces those that its author had in view, so what was
written elsewhere meanwhile stays, and all those on one component are shown as one.
"""

import secrets
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from rotcore.components.anchors import lasting_anchor, locate
from rotcore.rotations import Rotation

OTHER_NAME = "Also named: "


@dataclass(frozen=True)
class Annotation:
    method: str
    k: int
    """Where it was when it was written."""
    words: list[str]
    name: str = ""
    text: str = ""
    id: str = field(default_factory=lambda: secrets.token_hex(8), compare=False)


@dataclass(frozen=True)
class Edit:
    model: str
    annotation: Annotation
    """An empty one only removes those that it replaces."""
    replaces: list[str] = field(default_factory=list)


def blank(rotation: Rotation, k: int) -> Annotation:
    return Annotation(rotation.method, k, lasting_anchor(rotation, k))


def edited(annotations: Iterable[Annotation], edits: Sequence[Edit]) -> list[Annotation]:
    """The same whatever the order of the edits, and however often each is applied."""
    replaced = {old for edit in edits for old in edit.replaces}
    every = {each.id: each for each in [*annotations, *(edit.annotation for edit in edits)]}
    return [
        each
        for each in every.values()
        if each.id not in replaced and (each.name + each.text).strip()
    ]


def places(annotations: Iterable[Annotation], rotation: Rotation) -> list[int | None]:
    return [
        locate(rotation, each.words, each.k) if each.method == rotation.method else None
        for each in annotations
    ]


def by_component(
    annotations: Iterable[Annotation], found: Iterable[int | None]
) -> dict[int, Annotation]:
    attached: dict[int, Annotation] = {}
    for annotation, k in zip(annotations, found, strict=True):
        if k is not None:
            attached[k] = joined(attached[k], annotation) if k in attached else annotation
    return attached


def joined(first: Annotation, second: Annotation) -> Annotation:
    """The first, with whatever the second says besides."""
    name, text = first.name or second.name, first.text or second.text
    lines = second.text.splitlines()
    if second.name.strip() not in ("", name.strip()):
        lines.append(OTHER_NAME + second.name)
    said = [line.strip() for line in text.splitlines()]
    # A line that was since written further says nothing new.
    new = [
        line
        for line in lines
        if line != OTHER_NAME + name and not any(each.startswith(line.strip()) for each in said)
    ]
    return replace(first, name=name, text="\n".join(filter(None, [text, *new])))


def news(
    annotations: Sequence[Annotation], imported: Sequence[Annotation], rotation: Rotation
) -> list[Annotation]:
    """Those of the imported that say something that is not said on their component already."""
    said: dict[object, Annotation] = {}
    fresh = []
    every = [*annotations, *imported]
    for index, (each, k) in enumerate(zip(every, places(every, rotation), strict=True)):
        place = (each.method, *each.words) if k is None else k
        before = said.setdefault(place, replace(each, name="", text=""))
        said[place] = joined(before, each)
        if index >= len(annotations) and said[place] != before:
            fresh.append(each)
    return fresh


def own_names(attached: Mapping[int, Annotation]) -> dict[int, str]:
    return {k: each.name.strip() for k, each in attached.items() if each.name.strip()}


def mentioning(attached: Mapping[int, Annotation], query: str) -> list[int]:
    texts = {k: f"{each.name} {each.text}".casefold() for k, each in sorted(attached.items())}
    return [k for k, text in texts.items() if query and query.casefold() in text]
