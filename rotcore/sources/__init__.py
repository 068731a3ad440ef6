"""A name or a path to a model."""

import difflib
import enum
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from rotcore import formats
from rotcore.embedding import Embedding
from rotcore.errors import RotcoreError, require_count
from rotcore.formats import DEFAULT_WORDS, File, Options
from rotcore.progress import Progress, silent
from rotcore.sources import downloads, local
from rotcore.sources.catalogue import CATALOGUE
from rotcore.sources.samples import DATA, SAMPLES
from rotcore.store import Store

PathLike = str | os.PathLike[str]


class Default(enum.Enum):
    WORDS = "10,000 words, or all of a transformer's table"


Words = int | Default | None


def options_for(words: Words) -> Options:
    if isinstance(words, Default):
        return Options(DEFAULT_WORDS, whole_table=True)
    if words is not None:
        require_count("words", words)
    return Options(words)


def load(
    source: PathLike | Sequence[PathLike],
    words: Words = Default.WORDS,
    *,
    member: str | None = None,
    encoding: str | None = None,
    frequencies: PathLike | None = None,
    trust_pickle: bool = False,
    progress: Progress | None = None,
) -> Embedding:
    """Open a built-in or catalogue name, "hf:owner/name", a file, a folder, or a model's files.

    `words` is how many of the most frequent to keep, and None keeps all. `member` chooses among
    the models in an archive or folder. `frequencies` is a list that ranks the words.
    """
    options = replace(
        options_for(words),
        member=member,
        encoding=encoding,
        trust_pickle=trust_pickle,
        progress=progress or silent,
    )
    if isinstance(source, str) and downloads.is_published(source):
        if frequencies:
            raise RotcoreError("A frequency list ranks a file of your own, not a published name.")
        store = Store(shared=False)
        return downloads.fetch(downloads.pin(source, store), options, store)
    if isinstance(source, str) and source in SAMPLES:
        paths = [DATA / f"{source}.npz"]
    elif isinstance(source, str | os.PathLike):
        paths, member = local.choose(existing(source), member)
    elif isinstance(source, Sequence) and source:
        paths = [Path(each).expanduser() for each in source]
    else:
        raise RotcoreError(f"Give a model's name or path, not {source!r}.")
    paths += [Path(frequencies).expanduser()] if frequencies else []
    return formats.read([File.at(path) for path in paths], replace(options, member=member))


def existing(source: PathLike) -> Path:
    path = Path(source).expanduser()
    if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises on a name that is too long)
        near = difflib.get_close_matches(str(source), [*SAMPLES, *CATALOGUE], 3)
        hint = f" Did you mean {' or '.join(near)}?" if near else ""
        raise RotcoreError(f"There is no file or model called {source}.{hint}")
    return path
