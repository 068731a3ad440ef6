"""From a person's files to a model, by way of an encoder if they have texts alone."""

from collections.abc import Sequence

from rotcore import formats
from rotcore.formats import File, Options
from rotcore.models.embedding import Embedding
from rotcore.sources import encoders, served
from rotcore.store import Store


def read_files(
    store: Store, files: Sequence[File], options: Options, encoder: str | None, kept_with: str = ""
) -> Embedding:
    """Return the model in these files. Any texts it encodes are cached with upload `kept_with`."""
    if encoder is not None:
        return encoders.read(store, encoder, files, options, kept_with)
    return served.restored(store, Embedding.of(formats.read(files, options)), files[0])
