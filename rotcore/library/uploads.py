"""Taking in a person's files. They are stored only once they have been read."""

import io
from dataclasses import replace
from pathlib import Path

import numpy as np

from rotcore import formats
from rotcore.compare.retraining import ALGORITHMS, SEEDS, Training, train_twice
from rotcore.errors import LimitError, MemberError, RotcoreError
from rotcore.formats import File
from rotcore.library import Library, models
from rotcore.limits import MB
from rotcore.progress import Progress, silent
from rotcore.sources import Words
from rotcore.store import Kind, Upload, content_hash, stamp

OWNER = "owner"
"""The one visitor on a person's own machine."""


def describe(
    library: Library, kind: Kind, files: list[File], member: str | None, encoding: str | None
) -> Upload:
    most_mb = library.limits.upload_mb if kind == "model" else library.limits.corpus_mb
    if sum(file.size or 0 for file in files) > most_mb * MB:
        raise LimitError(f"The upload is larger than the limit of {most_mb:,} MB.")
    names, hashes = [file.name for file in files], [content_hash(file) for file in files]
    return Upload(kind, names, hashes, member, encoding, formats.is_transformer(files))


def add_model(
    library: Library,
    files: list[File],
    visitor: str,
    words: Words,
    member: str | None = None,
    encoding: str | None = None,
    progress: Progress = silent,
) -> str:
    upload = describe(library, "model", files, member, encoding)
    bounded = [replace(file, most_mb=library.limits.upload_mb) for file in files]
    try:
        models.parsed(library, upload, words, bounded).run(progress)
    except MemberError as error:
        if set(error.members) & set(upload.names):
            raise RotcoreError(
                f"{upload.title} are separate models. Upload one at a time."
            ) from error
        raise
    library.store.add(upload, files, visitor)
    return upload.id


def add_paths(
    library: Library,
    paths: list[Path],
    words: Words,
    member: str | None = None,
    encoding: str | None = None,
    progress: Progress = silent,
) -> str:
    """A model named on the command line gets the id that an upload of it would."""
    files, stamps = [File.at(path) for path in paths], [stamp(path) for path in paths]
    places = [str(path.resolve()) for path in paths]
    known = (each for each, _ in library.store.uploads(OWNER) if each.paths == places)
    hashes = next((each.hashes for each in known), None) or list(map(content_hash, files))
    names, is_transformer = [file.name for file in files], formats.is_transformer(files)
    upload = Upload("model", names, hashes, member, encoding, is_transformer, places, stamps)
    models.parsed(library, upload, words, files).run(progress)
    library.store.add(upload, files, OWNER)
    return upload.id


def retrain(
    library: Library, corpus: File, training: Training, encoding: str | None, progress: Progress
) -> list[str]:
    """The ids of two stored models."""
    if library.shared:
        raise RotcoreError("Retraining is off on a shared server.")
    ids = []
    unusual = f", {training.dimensions}-d" * (training.dimensions != Training.dimensions)
    unusual += f", {training.epochs} epochs" * bool(training.epochs)
    for seed, model in zip(SEEDS, train_twice(corpus, training, encoding, progress), strict=True):
        packed = io.BytesIO()
        np.savez_compressed(packed, words=model.words, vectors=model.vectors)
        name = f"{corpus.name}, {ALGORITHMS[training.algorithm]}, seed {seed}{unusual}"
        files = [File.of(name, packed.getvalue())]
        upload = describe(library, "model", files, None, None)
        library.store.add(upload, files, OWNER)
        ids.append(upload.id)
    return ids


def delete(library: Library, name: str, visitor: str) -> None:
    """Withdraw an upload or, on one's own machine, delete a download."""
    library.store.withdraw(name, visitor)
    if not library.shared:
        library.store.delete_download(name)
        library.memory.clear()
