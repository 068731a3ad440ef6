"""A person's own names and notes. Each is tied to a component's top words, not to its number.

An annotation never changes. An edit replaces the one that its author typed in, so what was written
elsewhere meanwhile stays. Those that land on one component stay separate, the oldest first, since
another rotation may part them again.
"""

import secrets
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from rotcore.components.anchors import lasting_anchor, locate
from rotcore.components.rotation import Rotation


@dataclass(frozen=True)
class Annotation:
    method: str
    k: int
    """The number that its component had when it was written."""
    words: list[str]
    name: str = ""
    text: str = ""
    id: str = field(default_factory=lambda: secrets.token_hex(8), compare=False)

    @property
    def is_empty(self) -> bool:
        return not (self.name + self.text).strip()


@dataclass(frozen=True)
class Combined(Annotation):
    """All the annotations on one component, for places with room for one name and one text.

    It is only shown, and never stored.
    """

    parts: Sequence[Annotation] = ()


@dataclass(frozen=True)
class Edit:
    model: str
    annotation: Annotation
    """The new annotation. An empty one only removes those that it replaces."""
    replaces: list[str] = field(default_factory=list)


def blank(rotation: Rotation, k: int) -> Annotation:
    """Return an empty annotation that is tied to component `k`."""
    return Annotation(rotation.method, k, lasting_anchor(rotation, k))


def edited(annotations: Iterable[Annotation], edits: Sequence[Edit]) -> list[Annotation]:
    """Return the annotations after the edits, each new one in the position of what it replaces.

    Which ones remain depends neither on the order of the edits, nor on how often each is applied.
    """
    every = {each.id: each for each in annotations}
    position = {name: at for at, name in enumerate(every)}
    for edit in edits:
        inherited = [position[old] for old in edit.replaces if old in position]
        position.setdefault(edit.annotation.id, min(inherited, default=len(position)))
        every[edit.annotation.id] = edit.annotation
    replaced = {old for edit in edits for old in edit.replaces}
    kept = (each for each in every.values() if each.id not in replaced and not each.is_empty)
    return sorted(kept, key=lambda each: position[each.id])


def places(annotations: Iterable[Annotation], rotation: Rotation) -> list[int | None]:
    """Return the component that each annotation belongs to in this rotation, or None."""
    return [
        locate(rotation, each.words, each.k) if each.method == rotation.method else None
        for each in annotations
    ]


def by_component(
    annotations: Iterable[Annotation], found: Iterable[int | None]
) -> dict[int, Combined]:
    """Return what is written on each component, given the `places` of the annotations."""
    attached = defaultdict(list)
    for annotation, k in zip(annotations, found, strict=True):
        if k is not None:
            attached[k].append(annotation)
    return {k: _combined(parts) for k, parts in attached.items()}


def _combined(parts: Sequence[Annotation]) -> Combined:
    """Return the first name that was given, with every text, each after any other name it has."""
    name = next((each.name for each in parts if each.name.strip()), "")
    texts = []
    for each in parts:
        other_name = "" if each.name == name else each.name.strip()
        texts.append(": ".join(filter(None, [other_name, each.text])))
    text = "\n".join(dict.fromkeys(filter(None, texts)))
    return Combined(parts[0].method, parts[0].k, parts[0].words, name, text, parts=parts)


def news(annotations: Iterable[Annotation], imported: Iterable[Annotation]) -> list[Annotation]:
    """Return the imported annotations that say something new about the words they are tied to.

    One that merely lands on the same component as a known one is still new, since another rotation
    may part the two.
    """
    by_anchor = defaultdict(list)
    for each in annotations:
        by_anchor[_anchor_of(each)].append(each)
    fresh = []
    for each in imported:
        known = by_anchor[_anchor_of(each)]
        if not (each.is_empty or any(_says_all_of(other, each) for other in known)):
            known.append(each)
            fresh.append(each)
    return fresh


def _anchor_of(annotation: Annotation) -> tuple[str, ...]:
    """Return its method and words, less the outer spaces that a file of notes does not keep."""
    return annotation.method, *(word.strip() for word in annotation.words)


def _says_all_of(annotation: Annotation, other: Annotation) -> bool:
    """Return whether it has the other's name, and its text, which may since have been continued."""
    has_name = other.name.strip() in ("", annotation.name.strip())
    return has_name and " ".join(annotation.text.split()).startswith(" ".join(other.text.split()))


def own_names(attached: Mapping[int, Annotation]) -> dict[int, str]:
    """Return the name that a person gave to each component that has one."""
    return {k: each.name.strip() for k, each in attached.items() if each.name.strip()}


def mentioning(attached: Mapping[int, Annotation], query: str) -> list[int]:
    """Return the components whose annotation contains the query, whatever its case."""
    texts = {k: f"{each.name} {each.text}".casefold() for k, each in sorted(attached.items())}
    return [k for k, text in texts.items() if query and query.casefold() in text]
