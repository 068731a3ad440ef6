"""Published models, fetched once and then kept."""

from dataclasses import replace

from rotcore import formats
from rotcore.embedding import Embedding
from rotcore.errors import DownloadError, FormatError
from rotcore.formats import Options, safetensors
from rotcore.sources import hub
from rotcore.sources.catalogue import CATALOGUE
from rotcore.sources.remote import remote_file
from rotcore.store import Store


def is_published(name: str) -> bool:
    return name in CATALOGUE or name.startswith(hub.PREFIX)


def pin(name: str, store: Store) -> str:
    """With a hub model's revision: the current one, or without a network the one last used."""
    if name in CATALOGUE:
        return name
    try:
        return hub.pin(name, send_token=not store.shared)
    except DownloadError:
        if kept := [each for each in store.downloads() if each.startswith(f"{name}@")]:
            return kept[-1]
        raise


def _wanted(name: str, options: Options, dimensions: int) -> int | None:
    takes_all = options.whole_table and name not in CATALOGUE
    return options.limits.most_words(dimensions) if takes_all else options.words


def is_kept(name: str, options: Options, store: Store) -> bool:
    if not (kept := store.downloads().get(name)):
        return False
    wanted = _wanted(name, options, kept["dimensions"])
    return bool(kept["whole"] or (wanted and wanted <= kept["words"]))


def download_bytes(name: str, options: Options, store: Store) -> int:
    """About how much `fetch` would download."""
    if is_kept(name, options, store):
        return 0
    if entry := CATALOGUE.get(name):
        return entry.download_bytes(options.words)
    table = safetensors.table(hub.files(name, send_token=not store.shared)[0])
    rows = min(table.rows, _wanted(name, options, table.dimensions) or table.rows)
    options.limits.check_size(rows, table.dimensions)
    return rows * table.dimensions * table.dtype.itemsize


def fetch(name: str, options: Options, store: Store) -> Embedding:
    if not (is_kept(name, options, store) and (model := store.download(name))):
        model = _download(name, replace(options, must_be_whole=True), store)
        store.keep_download(name, model)
        model = store.download(name) or model
    return model.first(_wanted(name, options, model.dimensions))


def _download(name: str, options: Options, store: Store) -> Embedding:
    if entry := CATALOGUE.get(name):
        files, options = [remote_file(entry.url)], replace(options, member=entry.member)
    else:
        files = hub.files(name, send_token=not store.shared)
    try:
        return formats.read(files, options)
    except FormatError as error:
        raise DownloadError(f"Could not read {files[0].name}: {error}") from error
