"""Short ids for cleaned uploads, from which neither the upload nor the erasure can be told.

A seal is kept in its upload's folder, so it goes when the upload does.
"""

import re
from pathlib import Path

from rotcore.base.errors import RotcoreError
from rotcore.store import records
from rotcore.store.disk import digest

SEALED_ID = re.compile(r"cleaned:([0-9a-f]{32})")
GONE = (
    "This link is to a cleaned model that is not stored here any more. Whoever sent it can upload "
    "the file and clean it again."
)


class Seals:
    def __init__(self, root: Path) -> None:
        self._root = root

    def keep(self, upload_folder: Path, full_id: str) -> str:
        """Return the sealed id that stands for `full_id` from now on."""
        seal = digest("cleaned", full_id)
        if not (path := upload_folder / f"cleaned-{seal}.json").exists():
            with records.changing(self._root):
                if not upload_folder.exists():  # it was withdrawn a moment ago
                    raise RotcoreError(GONE)
                records.write(path, {"id": full_id})
        return f"cleaned:{seal}"

    def opened(self, sealed_id: str) -> str:
        """Return the full id that a sealed one stands for."""
        seal = sealed_id.removeprefix("cleaned:")
        for path in self._root.glob(f"uploads/[!.]*/cleaned-{seal}.json"):
            if digest("cleaned", full_id := records.read(path).get("id")) == seal:
                return str(full_id)
        raise RotcoreError(GONE)
