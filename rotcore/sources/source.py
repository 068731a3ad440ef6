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


def options_for(words: Words) -> Options:
    if isinstance(words, Default):
        return Options(DEFAULT_WORDS, is_default=True)
    if words is not None:
        require_count("words", words)
    return Options(words)


def usual_words(*models: Embedding) -> int | None:
    """The number that gives the same rows as the default gave these."""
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
    store: Store
    about: About

    @property
    def origin(self) -> str:
        """The download or upload that it lasts as long as."""
        return self.about.name

    @property
    def annotations_key(self) -> str:
        return digest(self.about.name)

    def pinned(self) -> "Source":
        """With an id that will always mean this model."""
        return self

    def read(self, options: Options) -> Embedding:
        raise NotImplementedError

    def original(self) -> Original:
        """Return the way back to the rows and cells that opening the model leaves out."""
        return Original(rows=self.every_row)

    def every_row(self, progress: Progress) -> EveryRow:
        """Return all the rows that a drop-in replacement needs."""
        whole = self.read(replace(self.options(None), progress=progress))
        return EveryRow(whole.words, whole.vectors, whole.places)

    def seconds(self, options: Options) -> float:
        return 0

    def download_bytes(self, words: Words) -> int:
        return 0

    def options(self, words: Words) -> Options:
        store = self.store
        return replace(options_for(words), limits=store.limits, trust_pickle=store.trust_pickle)

    def open(self, words: Words) -> Task[Embedding]:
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
        """What a model's rows depend on."""
        return options.words

    def python(self, words: int | None) -> Code:
        return call("rotcore.load", self.about.name, words=words)
