"""Sentence encoders by name: downloading one, and encoding a table of texts with it."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from rotcore.base.computation import Bundle, Computation
from rotcore.base.errors import (
    DownloadError,
    LanguageError,
    RotcoreError,
    SettingError,
    TooManyTextsError,
)
from rotcore.base.limits import MB
from rotcore.base.progress import Progress, part
from rotcore.base.wording import counted, quoted
from rotcore.formats import File, Options
from rotcore.formats.files import Stream, blaming
from rotcore.formats.plain import PlainRows
from rotcore.formats.text_table import read_texts
from rotcore.models.embedding import Embedding
from rotcore.models.encoder import ENCODING, POOLED, POOLINGS, Encoded, Encoder, Recipe
from rotcore.naming.foreign import not_english
from rotcore.sources import hub, remote
from rotcore.store import Store, disk, records
from rotcore.store.cache import Task
from rotcore.store.disk import digest

OPEN_ENCODER = Computation("open encoder")

GRAPHS = ("onnx/model.onnx", "model.onnx")
"""The paths at which a repository may keep its ONNX graph, in the order that they are tried."""
MOST_TOKENS = 512
"""Texts are cut here even if a model allows more, as the cost grows with the length squared."""
REFUSED_FOREIGN_SHARE = 0.25
"""An encoder for English refuses a table if this share of it seems to be in another language."""
NOTED_FOREIGN_SHARE = 0.03
"""From this share the table is still encoded, but with a remark, since those vectors are poor."""
SECONDS = 60
"""A rough guess at the time of a download or an encoding, which marks either as slow work."""
MOST_SETTINGS_BYTES = 8 * MB
"""No more is read of a file of settings, so that a huge one cannot fill the memory."""
TABLE_READ, ENCODER_FETCHED = 0.01, 0.3
"""How full the progress bar is after each of these steps. Encoding takes the rest."""


@dataclass(frozen=True)
class Listed:
    """An encoder that rotcore offers under a short name."""

    title: str
    knows: str
    """Its languages, as they are shown to a person."""
    source: str
    recipe: Recipe
    mb: int
    is_english: bool
    is_small: bool
    """Whether it fits in a shared server's memory."""


ENCODERS = {
    "minilm": Listed(
        "all-MiniLM-L6-v2",
        "English",
        "hf:Xenova/all-MiniLM-L6-v2@751bff37182d3f1213fa05d7196b954e230abad9",
        Recipe(GRAPHS[0], 256),
        mb=87,
        is_english=True,
        is_small=True,
    ),
    "multilingual": Listed(
        "paraphrase-multilingual-MiniLM-L12-v2",
        "50 languages",
        "hf:sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
        "@e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
        Recipe(GRAPHS[0], 128),
        mb=460,
        is_english=False,
        is_small=False,
    ),
}


def offered(store: Store) -> list[str]:
    """Return the names of the listed encoders that may run here."""
    return [name for name, each in ENCODERS.items() if each.is_small or store.mode.runs_any_encoder]


def title(name: str) -> str:
    return ENCODERS[name].title if name in ENCODERS else hub.about(name).title


def pinned(store: Store, name: object) -> str:
    """Return a name that will always mean this encoder, or raise an error if it may not run here.

    If the hub cannot be asked for the current revision, one that is already downloaded is used.
    """
    if isinstance(name, str) and name in offered(store):
        return name
    if not store.mode.runs_any_encoder:
        raise RotcoreError(
            f"This server runs only {', '.join(offered(store))}. Run rotcore yourself for others."
        )
    if not (isinstance(name, str) and name.startswith(hub.PREFIX)):
        raise SettingError(
            "encoder", f"is {', '.join(ENCODERS)} or hf:owner/name, not {quoted(str(name))}."
        )
    try:
        return hub.pin(name, store.mode.sends_token)
    except DownloadError:
        for folder in reversed(disk.folders(store.root / "encoders")):
            with suppress(RotcoreError, KeyError):
                if (kept := records.read(folder / "encoder.json")["name"]).startswith(f"{name}@"):
                    return str(kept)
        raise


def _folder(store: Store, name: str) -> Path:
    return store.root / "encoders" / digest(ENCODERS[name].source if name in ENCODERS else name)


def is_known(store: Store, name: str) -> bool:
    """Return whether rotcore lists this encoder, or the person has downloaded it."""
    return name in ENCODERS or _folder(store, name).exists()


def download_mb(store: Store, name: str) -> int:
    """Return how many megabytes must be fetched for the encoder, or 0 if it is already here."""
    if _folder(store, name).exists():
        return 0
    if name in ENCODERS:
        return ENCODERS[name].mb
    repository = hub.Repository(name, store.mode.sends_token)
    files = map(repository.file, _needed(repository, _graph(repository)))
    return max(round(sum(map(remote.size_of, files)) / MB), 1)


def _graph(repository: hub.Repository) -> str:
    """Return the path of the repository's ONNX graph, or raise an error if it has none."""
    if not (found := [path for path in GRAPHS if path in repository.paths]):
        raise DownloadError(
            f"{repository.repo} has no {GRAPHS[0]}. Look for a conversion of it to ONNX, as under "
            "Xenova or onnx-community."
        )
    return found[0]


def _needed(repository: hub.Repository, graph: str) -> list[str]:
    """Return the paths to download: the graph, any separate weights, and the tokenizer."""
    weights = [path for path in (f"{graph}_data", f"{graph}.data") if path in repository.paths]
    return [graph, *weights, "tokenizer.json"]


def _settings(repository: hub.Repository, path: str) -> Any:
    """Return a JSON file's content, or an empty dictionary if the repository lacks the file."""
    if path not in repository.paths:
        return {}
    file = repository.file(path)
    with Stream(file) as stream, blaming(file, "a file of settings"):
        return json.loads(stream.take(MOST_SETTINGS_BYTES))


def _recipe(repository: hub.Repository) -> tuple[Recipe, bool]:
    """Return how to run the encoder, and whether it is for English alone.

    The pooling, length and prefix come from sentence-transformers' own files. The prefix is the
    default prompt, or else the one for clustering, documents or passages. With no such files, the
    tokens are pooled by their mean.
    """
    graph, makers = _graph(repository), repository
    if "modules.json" not in repository.paths and (base := repository.card("base_model")):
        # It is a conversion to ONNX, so the settings are with the model that it was made from.
        makers = hub.Repository(hub.PREFIX + base[0], repository.send_token)
    modules = {
        each["type"].rpartition(".")[2]: each["path"] for each in _settings(makers, "modules.json")
    }
    pooling = _settings(makers, f"{modules.get('Pooling', '1_Pooling')}/config.json")
    modes = [
        key.split("_")[2]
        for key, is_on in pooling.items()
        if key.startswith("pooling_mode_") and is_on
    ]
    modes = [pooling["pooling_mode"]] if pooling.get("pooling_mode") else modes
    is_plain = "Dense" not in modules and len(modes) == 1 and modes[0] in POOLINGS
    reading = _settings(makers, "sentence_bert_config.json")
    limit = _settings(repository, "tokenizer_config.json").get("model_max_length") or MOST_TOKENS
    prompting = _settings(makers, "config_sentence_transformers.json")
    prompts = {name.lower(): text for name, text in (prompting.get("prompts") or {}).items()}
    uses = (str(prompting.get("default_prompt_name")).lower(), "clustering", "document", "passage")
    # E5's model cards ask for this prefix, but their settings do not have it.
    usual = "query: " if re.search(r"\be5-(small|base|large)", makers.repo) else ""
    if is_plain:
        mode = modes[0]
    elif pooling:
        mode = POOLED
    else:
        mode = "mean"
    recipe = Recipe(
        graph,
        int(min(reading.get("max_seq_length") or limit, MOST_TOKENS)),
        mode,
        next(filter(None, map(prompts.get, uses)), usual),
        bool(reading.get("do_lower_case")),
    )
    return recipe, makers.card("language") == ["en"]


def _fetch(store: Store, name: str, progress: Progress) -> None:
    """Download the encoder's files into the store, with a record of how to run it."""
    listed = ENCODERS.get(name)
    repository = hub.Repository(listed.source if listed else name, store.mode.sends_token)
    try:
        recipe, is_english = (listed.recipe, listed.is_english) if listed else _recipe(repository)
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise DownloadError(f"The settings of {repository.repo} cannot be understood.") from error
    paths = _needed(repository, recipe.graph)
    try:
        store.root.mkdir(parents=True, exist_ok=True, mode=0o700)
        with disk.whole(_folder(store, name)) as folder:
            # The last file is the small tokenizer, so in the progress bar it counts as a tenth.
            shares = len(paths) - 0.9
            for number, path in enumerate(paths):
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
                step = part(progress, number / shares, min((number + 1) / shares, 1))
                remote.save(repository.file(path), folder / path, step)
            record = {"name": name, "is_english": is_english, "recipe": asdict(recipe)}
            records.write(folder / "encoder.json", record)
    except OSError as error:
        raise RotcoreError(f"The encoder could not be saved: {error.strerror}.") from error


def _kept(store: Store, name: str, progress: Progress) -> tuple[Recipe, bool]:
    """Return the encoder's recipe and whether it is for English alone, fetching it if need be."""
    folder = _folder(store, name)
    with store.cache.lock(folder.name):
        if not folder.exists():
            _fetch(store, name, progress)
    try:
        record = records.read(folder / "encoder.json")
        return records.build(Recipe, record.get("recipe")), bool(record.get("is_english"))
    except records.DamagedError as error:
        disk.remove(folder)
        raise RotcoreError(
            "The stored encoder was damaged. Try again, to fetch it anew."
        ) from error


def _load(store: Store, name: str, progress: Progress) -> Encoder:
    recipe, _ = _kept(store, name, progress)
    try:
        return Encoder(_folder(store, name), recipe)
    except RotcoreError:
        disk.remove(_folder(store, name))  # so that a damaged one is fetched again
        raise


def opened(store: Store, name: str) -> Task[Encoder]:
    """Return the task that loads an encoder and keeps it open, to encode texts that are typed."""
    return store.cached(
        OPEN_ENCODER,
        f"Opening {title(name)}",
        name,
        [name],
        lambda progress: _load(store, pinned(store, name), progress),
        seconds=1 if _folder(store, name).exists() else SECONDS,
        size=lambda _: disk.size_of(_folder(store, name)),
    )


def _check_language(store: Store, name: str, texts: Sequence[str]) -> list[str]:
    """Raise an error if many texts seem not to be English, and return a remark if some do."""
    share, language = not_english(texts)
    about = f"{title(name)} knows only English, and about {share:.0%} of the texts"
    if share >= REFUSED_FOREIGN_SHARE:
        where = "" if "multilingual" in offered(store) else ", on your own machine"
        raise LanguageError(
            f'{about} seem to be in {language}. Choose the encoder "multilingual"{where}.'
        )
    return [f"{about} seem not to be."] if share >= NOTED_FOREIGN_SHARE else []


def read(
    store: Store, name: str, files: Sequence[File], options: Options, kept_with: str = ""
) -> Embedding:
    """Return the model of a table of texts. The vectors are cached with upload `kept_with`."""
    name, progress = pinned(store, name), options.progress
    table = read_texts(files, replace(options, progress=part(progress, 0, TABLE_READ)))
    most = options.limits.encoded_texts
    if len(table.texts) > most:
        raise TooManyTextsError(
            f"There are {len(table.texts):,} texts, and the limit for encoding is {most:,}. Ask "
            "for a sample of so many.",
            words=most,
        )
    start = TABLE_READ if _folder(store, name).exists() else ENCODER_FETCHED
    fetching = part(progress, TABLE_READ, start)
    # A listed encoder's language is known, so texts in another are refused before any download.
    is_english = ENCODERS[name].is_english if name in ENCODERS else _kept(store, name, fetching)[1]
    notes = _check_language(store, name, table.texts) if is_english else []
    recipe, _ = _kept(store, name, fetching)

    def encode() -> Bundle:
        encoder = _load(store, name, fetching)
        dimensions = encoder.encode(["a"]).vectors.shape[1]
        options.limits.check_size(len(table.texts), dimensions, noun="text")
        return vars(encoder.encode(table.texts, part(progress, start, 1)))

    # The vectors depend on the texts alone, so they outlast any change to how a table is read.
    settings = [name, digest(table.texts)]
    bundle = store.cache.on_disk(ENCODING, kept_with, settings, encode) if kept_with else encode()
    found = Encoded(**bundle)
    how = "its own pooling" if recipe.pooling == POOLED else f"{recipe.pooling} pooling"
    how += f" and the prefix {quoted(recipe.prefix)}" if recipe.prefix else ""
    cut = f"{counted(found.cut, 'text')} cut" if found.cut else "no text cut"
    notes.append(f"Encoded by {title(name)}, with {how}; {cut} to its {recipe.most_tokens} tokens.")
    rows = PlainRows(
        table.texts,
        found.vectors,
        table.columns,
        [*table.notes, *notes],
        table.are_texts,
        table.left_out,
        by_frequency=False,
        places=table.places,
        readings=table.readings,
    )
    return Embedding.of(rows, encoder=name)
