"""Counts by name or path, their co-clusterings as cached tasks, and their rows as a model."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import coo_array, csr_array

from rotcore.base.computation import Bundle, Computation
from rotcore.base.errors import LimitError, RotcoreError, as_path, require_count
from rotcore.base.limits import current_limits
from rotcore.base.progress import Progress, checked, part
from rotcore.base.wording import quoted
from rotcore.coclusters import COCLUSTERING, Validation, check_classes, cocluster, validate
from rotcore.coclusters.counts import Counts
from rotcore.coclusters.result import Coclustering
from rotcore.formats import READING, File, Options
from rotcore.formats.bigrams import read_bigrams
from rotcore.formats.count_table import read_counts
from rotcore.formats.reading import Reading, given_readings
from rotcore.models.embedding import Embedding
from rotcore.sources.local import PathLike
from rotcore.sources.python import Code, call
from rotcore.sources.samples import BIGRAMS, DATA, VOCABULARY
from rotcore.sources.source import About, Source
from rotcore.sources.uploaded import Files
from rotcore.store import Store, bundles
from rotcore.store.cache import Task
from rotcore.store.uploads import UPLOAD_ID

PERPLEXITIES = Computation("perplexities", after=(COCLUSTERING,))
CLASS_CHOICES = (2, 5, 10, 20, 40, 80)
"""The numbers of classes whose perplexities are compared. Each is about double the last."""
STORED = ("membership", "transition", "emission", "singular_values", *Validation._fields)
"""The fields of a `Coclustering` that the cache keeps."""
CELL_BYTES = 24
"""Roughly what one non-zero count takes in memory, with its row and column."""
CELL_CLASSES_A_SECOND = 3e6
"""Roughly how fast a table is factored, in non-zero cells times classes."""


def load_counts(
    table: PathLike,
    *,
    encoding: str | None = None,
    reading: Reading | None = None,
    progress: Progress | None = None,
) -> Counts:
    """Read a table of counts. It may be wide, or have lines of row, column and count."""
    options = Options(readings=given_readings(reading=reading), progress=checked(progress))
    return Counts.of(read_counts(File.at(as_path(table), encoding=encoding), options))


def count_bigrams(
    corpus: PathLike,
    words: int | None = VOCABULARY,
    *,
    encoding: str | None = None,
    progress: Progress | None = None,
) -> Counts:
    """Count the pairs of neighbours among a text's commonest words and punctuation marks.

    The text is put in lower case, and no pair crosses the end of a line.
    """
    if words is not None:
        require_count("words", words)
    if corpus == BIGRAMS.name:
        return _sample(words)
    file = File.at(as_path(corpus), encoding=encoding)
    return Counts.of(read_bigrams(file, words, current_limits(), checked(progress)))


def _sample(words: int | None) -> Counts:
    """Return the built-in bigrams, cut to the commonest `words`."""
    with np.load(DATA / f"{BIGRAMS.name}.npz") as stored:
        rows, columns = stored["rows"], stored["columns"]
        matrix = csr_array((stored["values"], tuple(stored["places"].astype(np.int32))))
    is_short = words is None or words > len(rows)
    notes = [f"The sample holds only its {len(rows):,} commonest words."] if is_short else []
    return Counts(rows[:words], columns[:words], matrix[:words, :words], notes)


def _restore(bundle: Bundle) -> Counts:
    shape = (len(bundle["rows"]), len(bundle["columns"]))
    matrix = coo_array((bundle["values"], tuple(bundle["places"])), shape)
    counts = Counts(bundle["rows"], bundle["columns"], matrix, bundle["notes"])
    counts.readings = bundles.to_readings(bundle)
    return counts


def _size(counts: Counts) -> int:
    """Return roughly how many bytes the counts take in memory."""
    return int(CELL_BYTES * counts.matrix.nnz + bundles.WORD_BYTES * sum(counts.matrix.shape))


def _seconds(counts: Counts, classes: int) -> float:
    """Return a rough guess at the time that factoring into so many classes takes."""
    return float(counts.matrix.nnz * classes / CELL_CLASSES_A_SECOND)


@dataclass(frozen=True)
class CountsSource:
    """A corpus or a table of counts, as a link names it."""

    store: Store
    vocabulary: int
    files: Files | None
    """The uploaded corpus or table, or None for the built-in sample."""

    @classmethod
    def named(cls, store: Store, data_id: str, vocabulary: int, visitor: str) -> "CountsSource":
        if data_id == BIGRAMS.name:
            return cls(store, vocabulary, None)
        if not UPLOAD_ID.fullmatch(data_id):
            raise RotcoreError(f"There is no corpus or table called {quoted(data_id)}.")
        return cls(store, vocabulary, Files.named(store, data_id, visitor, "corpus", "table"))

    @property
    def about(self) -> About:
        return self.files.about if self.files else BIGRAMS

    @property
    def origin(self) -> str:
        return self.files.origin if self.files else BIGRAMS.name

    @property
    def is_table(self) -> bool:
        return self.files is not None and self.files.upload.kind == "table"

    @property
    def _settings(self) -> list[object]:
        """What the counts depend on besides the file. A table has no vocabulary to cut."""
        return [None if self.is_table else self.vocabulary]

    def open(self) -> Task[Counts]:
        """Return the task that reads the table, or counts the corpus's bigrams."""
        settings, limits = ["counts", *self._settings], self.store.limits
        if self.files is None:
            return self.store.cached(
                READING,
                "Opening the sample",
                self.origin,
                settings,
                lambda _: _sample(self.vocabulary),
                size=_size,
            )

        def parse(files: list[File], options: Options) -> Bundle:
            if self.is_table:
                plain = read_counts(files[0], options)
            else:
                plain = read_bigrams(files[0], self.vocabulary, limits, options.progress)
            return bundles.of_counts(Counts.of(plain))

        return self.files.parsed(settings, Options(limits=limits), parse, _restore, _size)

    def python(self) -> Code:
        """Return the Python expression that gives these counts."""
        if self.files is None:
            return call("rotcore.count_bigrams", BIGRAMS.name, words=self.vocabulary)
        if self.is_table:
            return self.files.python("rotcore.load_counts")
        return self.files.python("rotcore.count_bigrams", words=self.vocabulary)

    def coclustering(self, counts: Counts, rows: int, columns: int) -> Task[Coclustering]:
        """Return the task that factors the counts into so many row and column classes."""
        check_classes(counts, rows, columns, self.store.limits)

        def compute(progress: Progress) -> Bundle:
            result = cocluster(counts, rows, columns, progress=progress)
            return {name: getattr(result, name) for name in STORED}

        return self.store.cached(
            COCLUSTERING,
            "Factoring",
            self.origin,
            [*self._settings, rows, columns],
            compute,
            lambda bundle: Coclustering(counts, **bundle),
            _seconds(counts, max(rows, columns)),
            lambda result: _size(counts) + result.membership.nbytes + 2 * result.emission.nbytes,
        )

    def perplexities(self, counts: Counts) -> Task[dict[int, float]]:
        """Return the task for the held-out perplexity, by the number of classes on each side."""
        most = min(*counts.matrix.shape, self.store.limits.classes)
        choices = [size for size in CLASS_CHOICES if size <= most]

        def compute(progress: Progress) -> Bundle:
            found = []
            for index, size in enumerate(choices):
                step = part(progress, index / len(choices), (index + 1) / len(choices))
                found.append(validate(counts, size, size, step).perplexity)
            return {"all": found}

        return self.store.cached(
            PERPLEXITIES,
            "Trying other numbers of classes",
            self.origin,
            [*self._settings, choices],
            compute,
            lambda bundle: dict(zip(choices, bundle["all"], strict=True)),
            _seconds(counts, sum(choices)),
        )

    def row_vectors(self, dimensions: int) -> Source:
        """Return the source of a model that has a vector for each row of the counts."""
        name = f"rows:{self.about.name}:{self.vocabulary}:{dimensions}"
        about = replace(self.about, name=name, title=f"Row vectors of {self.about.title}")
        return RowVectors(self.store, about, self, dimensions)


@dataclass(frozen=True)
class RowVectors(Source):
    counts: CountsSource
    dimensions: int

    @property
    def origin(self) -> str:
        return self.counts.origin

    def seconds(self, options: Options) -> float:
        counting = self.counts.open()
        return counting.seconds + (
            _seconds(counting.ready, self.dimensions) if counting.ready else 1
        )

    def read(self, options: Options) -> Embedding:
        counts = self.counts.open().run(options.progress)
        options.limits.check_size(max(counts.matrix.shape), self.dimensions)
        if self.dimensions > (most := options.limits.class_values // max(counts.matrix.shape)):
            raise LimitError(f"The rows of this table can have at most {most:,} dimensions here.")
        return counts.row_vectors(self.dimensions).first(options.words)

    def python(self, words: int | None) -> Code:
        return Code(f"{self.counts.python()}.row_vectors({self.dimensions}).first({words})")
