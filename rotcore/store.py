"""The user's data on disk: files as they were sent, downloads, and notes."""

import hashlib
import json
import os
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from filelock import FileLock
from platformdirs import user_data_path

from rotcore import disk
from rotcore.cache import DiskCache
from rotcore.disk import Bundle, digest
from rotcore.embedding import Embedding
from rotcore.errors import GoneError, RotcoreError
from rotcore.formats import File
from rotcore.limits import MB, current_limits

FORMAT = 1
UPLOAD_ID = re.compile("[0-9a-f]{32}")

Kind = Literal["model", "corpus", "table"]


@dataclass(frozen=True)
class Upload:
    """Files, and the choices that make one model, corpus or table of them."""

    kind: Kind
    names: list[str]
    hashes: list[str]
    member: str | None = None
    encoding: str | None = None
    is_transformer: bool = False
    paths: list[str] = field(default_factory=list)
    """Where files named on the command line lie. They are not copied."""
    stamps: list[str] = field(default_factory=list)

    @property
    def id(self) -> str:
        return digest(self.kind, sorted(self.hashes), self.member, self.encoding)

    @property
    def title(self) -> str:
        return " + ".join(self.names) + (f" › {self.member}" if self.member else "")


def content_hash(file: File) -> str:
    with file.open() as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def stamp(path: Path) -> str:
    """Changes whenever the file does."""
    with suppress(OSError):
        status = path.stat()
        return f"{status.st_size}-{status.st_mtime_ns}-{status.st_ctime_ns}"
    return ""


def to_bundle(model: Embedding) -> Bundle:
    return {
        "words": model.words,
        "vectors": model.vectors,
        "notes": model.remarks,
        "left_out": model.left_out,
        "by_frequency": model.by_frequency,
    }


def from_bundle(bundle: Bundle) -> Embedding:
    return Embedding(
        bundle["words"],
        bundle["vectors"],
        bundle["notes"],
        left_out=bundle["left_out"],
        by_frequency=bundle["by_frequency"],
    )


class Store:
    def __init__(self, shared: bool) -> None:
        home = Path(os.environ.get("ROTCORE_HOME") or user_data_path("rotcore")).expanduser()
        self.root = home / ("shared" if shared else "own")
        self.shared = shared
        self.limits = current_limits(shared)
        self.cache = DiskCache(self.root / "cache", self.limits.cache_mb * MB)

    @contextmanager
    def _writing(self, size: int = 0) -> Iterator[None]:
        try:
            self.root.mkdir(parents=True, exist_ok=True, mode=0o700)
            with FileLock(self.root / "lock"):
                if size and shutil.disk_usage(self.root).free < size + 16 * MB:
                    disk.evict(disk.folders(self.cache.root), 0)
                yield
        except OSError as error:
            raise RotcoreError(
                f"This could not be saved: {error.strerror}. Nothing that was stored is lost."
            ) from error
        # Only after the write, so that a failed one costs no one else their model.
        if size and self.limits.stored_mb:
            kept = disk.folders(self.root / "uploads") + disk.folders(self.root / "downloads")
            disk.evict(kept, max(self.limits.stored_mb * MB, size + MB))

    # Uploads

    def add(self, upload: Upload, files: Sequence[File], owner: str) -> None:
        folder = self.root / "uploads" / upload.id
        title = upload.title
        if self.shared:  # names are for their sender alone
            upload = replace(upload, names=[f"file {i + 1}" for i in range(len(files))])
        with self._writing(0 if upload.paths else sum(file.size or 0 for file in files)):
            if self._is_intact(upload.id):
                disk.mark_used(folder)
            else:
                with disk.new_folder(folder) as unfinished:
                    for index, file in enumerate(() if upload.paths else files):
                        with file.open() as source, _durable(unfinished / str(index)) as copy:
                            shutil.copyfileobj(source, copy, MB)
                    _write_json(unfinished / "upload.json", asdict(upload))
                    for claim in folder.glob("owner-*"):
                        shutil.copy(claim, unfinished)
            _write_json(self._claim(upload.id, owner), {"title": title})

    def _is_intact(self, upload_id: str) -> bool:
        with suppress(GoneError):
            upload = self.upload(upload_id)
            return not upload.paths and bool(self.files(upload))
        return False

    def _claim(self, upload_id: str, owner: str) -> Path:
        return self.root / "uploads" / upload_id / f"owner-{digest(owner)}.json"

    def upload(self, upload_id: str) -> Upload:
        folder = self.root / "uploads" / upload_id
        record = _read_json(folder / "upload.json") if UPLOAD_ID.fullmatch(upload_id) else None
        if record is None:
            raise GoneError("This link is to an upload that is not stored here any more.")
        upload = Upload(**record)
        if [stamp(Path(path)) for path in upload.paths] != upload.stamps:
            raise GoneError(f"{upload.title} has been changed or moved since this link was made.")
        return upload

    def touch(self, upload_id: str) -> None:
        disk.mark_used(self.root / "uploads" / upload_id)

    def files(self, upload: Upload) -> list[File]:
        if upload.paths:
            return [File.at(Path(path)) for path in upload.paths]
        folder = self.root / "uploads" / upload.id
        with suppress(RotcoreError):
            files = [File.at(folder / str(i), name) for i, name in enumerate(upload.names)]
            if [content_hash(file) for file in files] == upload.hashes:
                return [replace(file, path=None, most_mb=self.limits.upload_mb) for file in files]
        raise GoneError("The stored copy of this upload is damaged.")

    def title(self, upload_id: str, owner: str) -> str | None:
        """What this owner called it; None if it is not theirs."""
        claim = _read_json(self._claim(upload_id, owner))
        return str(claim["title"]) if claim else None

    def uploads(self, owner: str) -> list[tuple[Upload, str]]:
        found = []
        for folder in disk.folders(self.root / "uploads"):
            with suppress(RotcoreError):
                if title := self.title(folder.name, owner):
                    found.append((self.upload(folder.name), title))
        return sorted(found, key=lambda pair: pair[1])

    def withdraw(self, upload_id: str, owner: str) -> None:
        """The files go when the last person who sent them withdraws."""
        if not (UPLOAD_ID.fullmatch(upload_id) and self.title(upload_id, owner)):
            return
        claim = self._claim(upload_id, owner)
        with self._writing():
            claim.unlink(missing_ok=True)
            if not any(claim.parent.glob("owner-*")):
                disk.remove_folder(claim.parent)
                self.cache.forget(digest(upload_id))

    # Downloads

    def _download_folders(self, name: str) -> list[Path]:
        """The longest first. A longer download is written before the shorter is removed."""
        return sorted((self.root / "downloads").glob(f"{digest(name)}-*"), reverse=True)

    def download(self, name: str) -> Embedding | None:
        for folder in self._download_folders(name):
            if _read_json(folder / "download.json") and (bundle := disk.read_bundle(folder)):
                disk.mark_used(folder)
                return from_bundle(bundle)
        return None

    def keep_download(self, name: str, model: Embedding) -> None:
        folder = self.root / "downloads" / f"{digest(name)}-{len(model):010}"
        words, dimensions = model.vectors.shape
        record = {
            "name": name,
            "words": words,
            "dimensions": dimensions,
            "whole": model.left_out == 0,
        }
        with self._writing(model.vectors.nbytes):
            with disk.new_folder(folder) as unfinished:
                disk.write_bundle(unfinished, to_bundle(model))
                _write_json(unfinished / "download.json", record)
            for shorter in self._download_folders(name):
                if shorter < folder:
                    disk.remove_folder(shorter)

    def downloads(self) -> dict[str, dict[str, Any]]:
        """By name, oldest first: how many `words` were fetched, and whether that is the `whole`."""
        folders = disk.by_age(disk.folders(self.root / "downloads"))
        records = filter(None, (_read_json(folder / "download.json") for folder in folders))
        return {record["name"]: record for record in records}

    def delete_download(self, name: str) -> None:
        for folder in self._download_folders(name):
            disk.remove_folder(folder)
        self.cache.forget(digest(name))

    # Notes

    def notes(self, model_id: str) -> list[dict[str, Any]]:
        path = self.root / "notes" / f"{digest(model_id)}.json"
        record = _read_json(path)
        if record is None and path.exists():
            raise RotcoreError(f"The notes in {path} are damaged. Mend or move that file.")
        return list(record["notes"]) if record else []

    def save_notes(self, model_id: str, notes: list[dict[str, Any]]) -> None:
        with self._writing():
            (self.root / "notes").mkdir(exist_ok=True)
            path = self.root / "notes" / f"{digest(model_id)}.json"
            _write_json(path, {"model": model_id, "notes": notes})


@contextmanager
def _durable(path: Path) -> Iterator[Any]:
    with path.open("wb") as file:
        yield file
        file.flush()
        os.fsync(file.fileno())


def _write_json(path: Path, record: dict[str, Any]) -> None:
    unfinished = path.with_name(disk.UNFINISHED + path.name)
    with _durable(unfinished) as file:
        file.write(json.dumps({"format": FORMAT, **record}, indent=1).encode())
    unfinished.replace(path)


def _read_json(path: Path) -> dict[str, Any] | None:
    try:
        record = dict(json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError):
        return None
    if record.pop("format", None) != FORMAT:
        raise RotcoreError("This was stored by a newer rotcore. Upgrade to open it.")
    return record
