"""What to tell of an upload of format 1, whose release read some tables wrongly."""

from contextlib import suppress
from pathlib import Path

from rotcore.base.computation import Bundle
from rotcore.base.errors import RotcoreError
from rotcore.store import records
from rotcore.store.uploads import Upload

EARLIER = "An earlier rotcore"
"""Every notice begins with these words, by which the app knows to show it on every screen."""
MAY_DIFFER = (
    f"{EARLIER} stored this upload, and it misread some tables like this one. So what you see now "
    "may differ from what you saw then. Your notes are kept."
)
NOT_PLAIN = ("Left out", "Beside the vectors", "Dropped 1 last", "The names mostly")
"""The openings of the remarks that show a table to hold more than names and their numbers."""


def notices(upload: Upload, parsed: Bundle, folder: Path) -> list[str]:
    """Return what to say of an upload that may have been misread when it was stored."""
    if upload.format > 1 or upload.kind == "corpus":
        return []
    with suppress(RotcoreError, KeyError):  # the second release wrote down just what had changed
        return list(map(str, records.read(folder / "changed.json")["notes"]))
    is_plain = not any(note.startswith(NOT_PLAIN) for note in parsed["notes"])
    has_numbered_rows = upload.kind == "table" and all(map(str.isdecimal, parsed["rows"]))
    return [MAY_DIFFER] if has_numbered_rows or not is_plain else []
