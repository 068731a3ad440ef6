"""The words and vectors that have been fetched from published models."""

from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from rotcore.base.errors import RotcoreError
from rotcore.base.limits import MB, Limits
from rotcore.models.embedding import Embedding
from rotcore.store import bundles, disk, records
from rotcore.store.cache import Cache
from rotcore.store.disk import digest


@dataclass(frozen=True)
class Download:
    name: str
    words: int
    dimensions: int
    whole: bool
    """Whether it has all of the published model's rows."""
    format: int = records.FORMAT


class Downloads:
    def __init__(self, root: Path, limits: Limits, cache: Cache) -> None:
        self._root, self._limits, self._cache = root, limits, cache

    def _folders(self, name: str) -> list[Path]:
        """Return the folders of a model's downloads, the longest first.

        There may be two, since a longer download is written before the shorter is removed.
        """
        return sorted(self._root.glob(f"downloads/{digest(name)}-*"), reverse=True)

    def every(self) -> dict[str, Download]:
        """Return every download's record by name, the least recently used first."""
        found = {}
        for folder in disk.folders(self._root / "downloads"):
            with suppress(RotcoreError):
                download = records.build(Download, records.read(folder / "download.json"))
                found[download.name] = download
        return found

    def get(self, name: str) -> Embedding | None:
        """Return the longest undamaged download of a model, or None if there is none."""
        bundle = next(filter(None, map(disk.read_bundle, self._folders(name))), None)
        return bundles.to_model(bundle) if bundle else None

    def keep(self, name: str, model: Embedding) -> None:
        """Store a download, and remove any shorter one of the same model."""
        folder = self._root / "downloads" / f"{digest(name)}-{len(model):010}"
        download = Download(name, len(model), model.dimensions, model.left_out == 0)
        with records.changing(self._root, model.vectors.nbytes, self._limits.stored_mb * MB):
            with disk.whole(folder) as unfinished:
                disk.write_bundle(unfinished, bundles.of_model(model))
                records.write(unfinished / "download.json", asdict(download))
            for other in self._folders(name):
                if other < folder:
                    with suppress(OSError):
                        disk.remove(other)

    def delete(self, name: str) -> None:
        with records.changing(self._root, verb="removed"):
            self._cache.forget(name)
            for folder in self._folders(name):
                disk.remove(folder)
