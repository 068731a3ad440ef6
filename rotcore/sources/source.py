"""What a model's id stands for."""

import enum
from dataclasses import dataclass, replace

from rotcore.base.errors import require_count
from rotcore.base.progress import Progress
from rotcore.formats import DEFAULT_WORDS, READING, Options
from rotcore.formats.original import EveryRow, Original
from rotcore.models.embedding import Embedding
from rotcore.sources.python import Code, call
from rotcore.store import Store
from rotcore.store.bundles import size_of
from rotcore.store.cache import Task
from rotcore.store.disk import digest


class Default(enum.Enum):
    WORDS = "10,000 words, or all of a table of texts or of tokens"


Words = int | Default | None
"""How many rows to open: a number, the default, or None for all."""


def options_for(words: Words) -> Options:
    """Return the options that read so many words. Raise an error if that is not a count."""
    if isinstance(words, Default):
        return Options(DEFAULT_WORDS, is_default=True)
    if words is not None:
        require_count("words", words)
    return Options(words)


def usual_words(*models: Embedding) -> int | None:
    """Return the `words` that opens the same rows as the default gave these models."""
    longest = max(map(len, models))
    is_whole = all(model.left_out == 0 for model in models)
    if is_whole and (longest > DEFAULT_WORDS or not all(model.kind.is_ranked for model in models)):
        return None
    return max(longest, DEFAULT_WORDS)


@dataclass(frozen=True)
class About:
    """What is known of a model before it is opened."""

    name: str
    title: str
    credit: str = ""
    licence: str = ""
    language: str = ""

    @property
    def acknowledgement(self) -> str:
        return f"{self.credit}. Licence: {self.licence}." if self.credit else ""


@dataclass(frozen=True)
class Source:
    """A model that can be opened, with its title and the Python that loads it."""

    store: Store
    about: About

    @property
    def origin(self) -> str:
        """The download or upload that it comes from. Its cached results are deleted with that."""
        return self.about.name

    @property
    def annotations_key(self) -> str:
        """The key under which a person's annotations on this model are kept."""
        return digest(self.about.name)

    def pinned(self) -> "Source":
        """Return this source under an id that will always mean the same model."""
        return self

    def read(self, options: Options) -> Embedding:
        """Read the model now. `open` does this through the cache."""
        raise NotImplementedError

    def original(self) -> Original:
        """Return the way back to the rows and cells that opening the model leaves out."""
        return Original(rows=self.every_row)

    def every_row(self, progress: Progress) -> EveryRow:
        """Return all the rows that a drop-in replacement needs."""
        whole = self.read(replace(self.options(None), progress=progress))
        return EveryRow(whole.words, whole.vectors, whole.places)

    def seconds(self, options: Options) -> float:
        """Return a rough guess at the time that reading takes, or 0 if it is quick."""
        return 0

    def download_bytes(self, words: Words) -> int:
        """Return roughly how many bytes must still be fetched to open so many words."""
        return 0

    def options(self, words: Words) -> Options:
        """Return the options that read so many words, within this store's limits."""
        store = self.store
        return replace(options_for(words), limits=store.limits, trust_pickle=store.trust_pickle)

    def open(self, words: Words) -> Task[Embedding]:
        """Return the task that reads the model, once for all viewers."""
        options = self.options(words)
        return self.store.cached(
            READING,
            f"Opening {self.about.title}",
            self.origin,
            ["model", self.about.name, self._extent(options)],
            lambda progress: self.read(replace(options, progress=progress)),
            seconds=self.seconds(options),
            size=size_of,
        )

    def _extent(self, options: Options) -> object:
        """Return the part of the options that decides which rows are read, for the cache's key."""
        return options.words

    def python(self, words: int | None) -> Code:
        """Return the Python expression that loads this model."""
        return call("rotcore.load", self.about.name, words=words)
