"""What the visitor's browser keeps, as the session last heard it from browser.js."""

import re
import secrets
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from typing import Any

from rotcore.base.errors import RotcoreError
from rotcore.components.annotations import Annotation, Edit, edited
from rotcore.present.files.annotation_csv import annotations_csv
from rotcore.store import Store, records

HASH = re.compile("[0-9a-f]{32}")


@dataclass
class Browser:
    """One session's copy of what its browser keeps, and what is still to be sent there."""

    store: Store
    visitor: str = field(default_factory=lambda: secrets.token_hex(16))
    heard: str | None = None
    """The stamp of the browser's storage in its last message. Every edit changes the stamp."""
    edits: list[Edit] = field(default_factory=list)
    """All the browser's edits on a shared server, and otherwise those that are not saved yet."""
    saved: list[str] = field(default_factory=list)
    """The ids of the edits that have been saved, which the browser may now drop."""
    outbox: list[Edit] = field(default_factory=list)
    """The edits that were made on the server, and that the browser has yet to store."""
    download: dict[str, str] | None = None
    failure: str = ""

    def hear(self, message: Any) -> None:
        """Take in a message from browser.js.

        It comes from a stranger's storage and may be damaged. A damaged edit is skipped, and the
        others are kept.
        """
        if not isinstance(message, dict):
            return
        self.heard, self.edits, self.saved, self.download = str(message.get("stamp")), [], [], None
        if HASH.fullmatch(visitor := str(message.get("visitor"))):
            self.visitor = visitor
        for entry in message.get("edits", []):
            with suppress(RotcoreError, KeyError, TypeError):
                annotation = records.build(Annotation, entry["annotation"])
                if HASH.fullmatch(entry["model"]):
                    self.edits.append(
                        Edit(entry["model"], annotation, list(map(str, entry["replaces"])))
                    )
        written = set(map(str, message.get("written", [])))
        self.outbox = [edit for edit in self.outbox if edit.annotation.id not in written]
        self.save()
        if HASH.fullmatch(model := str(message.get("download"))):
            text = annotations_csv(self.annotations(model)[0]).decode()
            self.download = {"id": secrets.token_hex(8), "text": text}

    def write(self, edits: list[Edit]) -> None:
        """Queue edits for the browser to store."""
        self.outbox += edits

    def save(self) -> None:
        """Save the edits to the store, if it keeps annotations.

        An edit that cannot be saved stays in the browser, and is tried again in the next run.
        """
        self.failure = ""
        models = {edit.model for edit in self.edits if self.store.mode.stores_annotations}
        for model in models:
            edits = [edit for edit in self.edits if edit.model == model]
            try:
                self.store.annotations.apply(model, edits)
            except RotcoreError as error:
                self.failure = str(error)
            else:
                self.saved += [edit.annotation.id for edit in edits]
                self.edits = [edit for edit in self.edits if edit.model != model]

    def annotations(self, model: str) -> tuple[list[Annotation], str]:
        """Return a model's annotations, and a message if they could not be read or saved."""
        stored: list[Annotation] = []
        fault = ""
        if self.store.mode.stores_annotations:
            stored, fault = self.store.annotations.read(model)
        if self.failure:
            fault = f"{self.failure} Your latest notes are kept in this browser until they can be."
        return edited(
            stored, [edit for edit in self.edits + self.outbox if edit.model == model]
        ), fault

    def data(self) -> dict[str, Any]:
        """Return what browser.js is told in every run."""
        mode = self.store.mode
        return {
            "mode": mode.folder,
            "saves": mode.stores_annotations,
            "visitor": self.visitor,
            "heard": self.heard,
            "saved": self.saved,
            "outbox": list(map(asdict, self.outbox)),
            "download": self.download,
        }
