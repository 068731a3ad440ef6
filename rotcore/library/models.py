"""A model's id, as in a link, to the model. No id is ever a path or an address."""

from dataclasses import dataclass, replace

from rotcore import formats
from rotcore.embedding import Embedding
from rotcore.errors import RotcoreError, quoted
from rotcore.formats import File, Options
from rotcore.library import Library, Task
from rotcore.progress import Progress
from rotcore.sources import Words, downloads, hub, options_for
from rotcore.sources.about import About
from rotcore.sources.catalogue import CATALOGUE
from rotcore.sources.samples import DATA, SAMPLES
from rotcore.store import UPLOAD_ID, Upload, from_bundle, to_bundle

ROWS_PREFIX = "rows:"
WORD_BYTES = 200


@dataclass(frozen=True)
class Model:
    library: Library
    id: str
    embedding: Embedding

    @property
    def is_large(self) -> bool:
        return self.embedding.vectors.size > 5_000_000 or self.embedding.dimensions > 1024


def size_of(model: Model) -> int:
    return model.embedding.vectors.nbytes + WORD_BYTES * len(model.embedding)


def about(library: Library, model_id: str, visitor: str) -> About:
    if known := SAMPLES.get(model_id) or CATALOGUE.get(model_id):
        return known
    if model_id.startswith(hub.PREFIX):
        return hub.about(model_id)
    if model_id.startswith(ROWS_PREFIX):
        from rotcore.library import counts

        source = counts.about(library, counts.parse_rows_id(model_id)[0], visitor)
        return replace(source, name=model_id, title=f"Row vectors of {source.title}")
    return about_upload(library, model_id, visitor, "model")


def about_upload(library: Library, upload_id: str, visitor: str, *kinds: str) -> About:
    if not UPLOAD_ID.fullmatch(upload_id) or library.store.upload(upload_id).kind not in kinds:
        raise RotcoreError(f"There is no {' or '.join(kinds)} called {quoted(upload_id)}.")
    library.store.touch(upload_id)
    return About(upload_id, library.store.title(upload_id, visitor) or f"Upload {upload_id[:8]}")


def options(library: Library, words: Words, upload: Upload | None = None) -> Options:
    chosen = replace(options_for(words), limits=library.limits, trust_pickle=library.trust_pickle)
    return replace(chosen, member=upload.member, encoding=upload.encoding) if upload else chosen


def model(library: Library, model_id: str, words: Words) -> Task[Model]:
    if model_id.startswith(ROWS_PREFIX):
        from rotcore.library import counts

        return counts.rows_model(library, model_id, options_for(words).words)
    if model_id not in SAMPLES and not downloads.is_published(model_id):
        return parsed(library, library.store.upload(model_id), words)

    def make(progress: Progress) -> Model:
        asked = replace(options(library, words), progress=progress)
        if model_id in SAMPLES:
            return Model(
                library, model_id, formats.read([File.at(DATA / f"{model_id}.npz")], asked)
            )
        return Model(library, model_id, downloads.fetch(model_id, asked, library.store))

    is_here = model_id in SAMPLES or downloads.is_kept(
        model_id, options(library, words), library.store
    )
    title = "Opening the model" if is_here else "Downloading"
    return library.task(title, ["model", model_id, str(words)], make, not is_here, size_of)


def parsed(
    library: Library, upload: Upload, words: Words, files: list[File] | None = None
) -> Task[Model]:
    """From the store, or from `files` that are not stored yet."""
    asked = options(library, words, upload)

    def compute(progress: Progress) -> Embedding:
        return formats.read(files or library.store.files(upload), replace(asked, progress=progress))

    return library.stored_task(
        "Reading the file",
        upload.id,
        ["model", upload.id, asked.words, asked.whole_table and upload.is_transformer],
        lambda progress: to_bundle(compute(progress)),
        lambda bundle: Model(library, upload.id, from_bundle(bundle)),
        heavy=True,
        size=size_of,
    )
