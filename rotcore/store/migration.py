"""Uploads of format 1, which were read by rules that got some tables wrong."""

from contextlib import suppress
from pathlib import Path

import numpy as np

from rotcore.base.computation import Bundle
from rotcore.base.errors import RotcoreError
from rotcore.base.wording import counted
from rotcore.store import disk, records
from rotcore.store.disk import digest
from rotcore.store.uploads import Upload

EARLIER = "An earlier rotcore"


def what_changed(upload: Upload, now: Bundle, cache: Path, folder: Path) -> list[str]:
    """By what was parsed then. The cache that holds it may be cleared, so the answer is kept."""
    if upload.format > 1 or upload.kind == "corpus":
        return []
    path = folder / "changed.json"
    with suppress(RotcoreError, KeyError):
        return list(map(str, records.read(path)["notes"]))
    keys = [digest(1, "counts", upload.id, False)]
    keys += [
        digest(1, "model", upload.id, words, upload.is_transformer) for words in (10_000, None)
    ]
    bundles = (disk.read_bundle(cache / f"{digest(upload.id)}-{key}") for key in keys)
    if then := next(filter(None, bundles), None):
        changes = _of_model(then, now) if upload.kind == "model" else _of_counts(then, now)
        notes = (
            [f"{EARLIER} read this upload wrongly: {'; '.join(changes)}. Your notes are kept."]
            if changes
            else []
        )
        with suppress(OSError):
            records.write(path, {"notes": notes})
        return notes
    if any(
        note.startswith(("Left out", "Beside the vectors", "Dropped 1 last", "The names mostly"))
        for note in now["notes"]
    ):
        return [f"{EARLIER} may have read this upload otherwise. Your notes are kept."]
    return []


def _of_model(then: Bundle, now: Bundle) -> list[str]:
    changes = []
    rows = {word: row for row, word in enumerate(now["words"])}
    both = [(row, rows[word]) for row, word in enumerate(then["words"]) if word in rows]
    if (was := then["vectors"].shape[1]) != (size := now["vectors"].shape[1]):
        changes.append(f"it had {counted(was, 'dimension')}, and now has {size:,}")
    elif moved := sum(not np.allclose(then["vectors"][a], now["vectors"][b]) for a, b in both):
        changes.append(f"{counted(moved, 'word')} had another vector")
    is_as_long = now["left_out"] == 0 or len(rows) >= len(then["words"])
    if is_as_long and (gone := len(then["words"]) - len(both)):
        changes.append(f"{counted(gone, 'word')} that it had are not words of the file")
    if then["left_out"] == 0 and (new := len(rows) - len(both)):
        changes.append(f"it lacked {counted(new, 'word')}")
    if [row for _, row in both] != sorted(row for _, row in both) and not changes:
        changes.append("its words were in another order")
    return changes


def _of_counts(then: Bundle, now: Bundle) -> list[str]:
    changes = []
    for side in ("rows", "columns"):
        if len(then[side]) != len(now[side]):
            changes.append(f"it had {len(then[side]):,} {side}, and now has {len(now[side]):,}")
        elif set(then[side]) != set(now[side]):
            changes.append(f"its {side} had other names")
    if not changes and not np.isclose(then["values"].sum(), now["values"].sum()):
        changes.append("some counts had other values")
    return changes
