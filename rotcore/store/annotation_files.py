"""A person's annotations on their own machine: a file for each model."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from time import time_ns
from typing import Any, NamedTuple

from rotcore.base.errors import RotcoreError
from rotcore.base.wording import counted
from rotcore.components.annotations import Annotation, Edit, edited
from rotcore.store import records
from rotcore.store.disk import digest
from rotcore.store.records import DamagedError


class Stored(NamedTuple):
    annotations: list[Annotation]
    damaged: list[Any]
    """Entries that cannot be read. They are written back as they are."""


class Annotations:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._replaced: set[str] = set()
        """The ids of annotations that an edit has replaced.

        Two tabs may send the same edit, and the later copy must not bring one of these back.
        """

    def _path(self, model: str) -> Path:
        return self._root / "notes" / f"{model}.json"

    def _load(self, model: str) -> Stored:
        stored, path = Stored([], []), self._path(model)
        entries = records.read(path).get("notes") if path.exists() else []
        if not isinstance(entries, list):
            raise DamagedError(f"{path.name} has no list of notes.")
        for entry in entries:
            try:
                # Annotations of format 1 have no id, so one is made from their content.
                with_id = {"id": digest(entry), **entry} if isinstance(entry, dict) else entry
                stored.annotations.append(records.build(Annotation, with_id))
            except DamagedError:
                stored.damaged.append(entry)
        return stored

    def read(self, model: str) -> tuple[list[Annotation], str]:
        """Return the model's readable annotations, and a message about any that are not."""
        path = self._path(model)
        try:
            annotations, damaged = self._load(model)
        except DamagedError:
            return [], f"The notes in {path} are damaged. A new note will set that file aside."
        except RotcoreError as error:
            return [], f"The notes in {path} cannot be shown. {error}"
        fault = f"{path} has {counted(len(damaged), 'damaged note')}, left there for you to mend."
        return annotations, fault if damaged else ""

    def apply(self, model: str, edits: Sequence[Edit]) -> None:
        """Store these edits. A damaged file is set aside first, and never overwritten."""
        path = self._path(model)
        with records.changing(self._root):
            try:
                stored = self._load(model)
            except DamagedError:
                path.rename(path.with_suffix(f".damaged-{time_ns()}"))
                stored = Stored([], [])
            kept = [
                asdict(each)
                for each in edited(stored.annotations, edits)
                if each.id not in self._replaced
            ]
            records.write(path, {"notes": kept + stored.damaged})
            self._replaced.update(old for edit in edits for old in edit.replaces)
