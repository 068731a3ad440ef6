"""Where a person's notes on one model are kept."""

from dataclasses import asdict

from rotcore.components.notes import Note
from rotcore.formats import File
from rotcore.library import Library, models
from rotcore.library.uploads import OWNER
from rotcore.sources import downloads, existing, local
from rotcore.sources.about import About
from rotcore.sources.samples import SAMPLES
from rotcore.store import Upload, content_hash


def read(library: Library, model_id: str) -> list[Note]:
    return [Note(**stored) for stored in library.store.notes(model_id)]


def save(library: Library, model_id: str, notes: list[Note]) -> None:
    library.store.save_notes(model_id, [asdict(note) for note in notes])


def stored_for(
    library: Library, source: str, member: str | None, encoding: str | None
) -> tuple[About, list[Note]]:
    """For a name or path on the command line: what the app knows of that model."""
    if source in SAMPLES or downloads.is_published(source):
        model_id = source if source in SAMPLES else downloads.pin(source, library.store)
        return models.about(library, model_id, OWNER), read(library, model_id)
    paths, member = local.choose(existing(source), member)
    hashes = [content_hash(File.at(path)) for path in paths]
    upload = Upload("model", [path.name for path in paths], hashes, member, encoding)
    return About(upload.id, upload.title), read(library, upload.id)
