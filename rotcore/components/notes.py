"""A person's own names and notes. Each is tied to a component's top words, not to its number."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from rotcore.components.anchors import anchor, locate

if TYPE_CHECKING:
    from rotcore.rotations import Rotation

LONGEST_NAME = 120
LONGEST_NOTE = 5000


@dataclass(frozen=True)
class Note:
    method: str
    k: int
    """Where it was when it was written."""
    words: list[str]
    name: str
    text: str


def attach(notes: Iterable[Note], rotation: "Rotation") -> dict[int, Note]:
    """The note on each component. Of two that fit one component, the closer is shown."""
    placed = []
    for note in notes:
        if note.method == rotation.method and (found := locate(rotation, note.words, note.k)):
            placed.append((*found, note))
    return {k: note for k, _, note in sorted(placed, key=lambda each: -each[1])}


def write(notes: Sequence[Note], rotation: "Rotation", k: int, **fields: str) -> list[Note]:
    """The notes, with the `name` or `text` of component k's changed. An empty note is removed.

    A note keeps the words that it was first tied to, so that editing it never moves it.
    """
    old = attach(notes, rotation).get(k) or Note(rotation.method, k, anchor(rotation, k), "", "")
    new = replace(
        old, name=fields.get("name", old.name).strip(), text=fields.get("text", old.text).strip()
    )
    kept = [note for note in notes if note is not old]
    return [*kept, new] if new.name or new.text else kept


def merge(notes: Sequence[Note], imported: Iterable[Note]) -> list[Note]:
    """An imported note replaces one on the same words, and keeps whatever that one said besides."""
    merged = {(note.method, *sorted(note.words)): note for note in notes}
    for note in imported:
        key = (note.method, *sorted(note.words))
        if old := merged.get(key):
            texts = [note.text, old.text * (old.text not in note.text)]
            if note.name and old.name not in note.name:
                texts.append(f"Earlier name: {old.name}")
            if note.text in old.text:
                texts[:2] = [old.text]
            note = Note(
                note.method,
                note.k,
                note.words,
                note.name or old.name,
                "\n".join(filter(None, texts)),
            )
        merged[key] = note
    return list(merged.values())
