"""Zobnin's experiment: two skip-gram trainings on one corpus that differ only in seed."""

import os
import tempfile
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import wait
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from rotcore.base import parallel
from rotcore.base.errors import RotcoreError, as_path, require_count
from rotcore.base.limits import current_limits
from rotcore.base.progress import Progress, checked, part
from rotcore.formats import DEFAULT_WORDS, File
from rotcore.formats.corpus import BREAK, Corpus
from rotcore.formats.text import encoding_notes
from rotcore.models.embedding import Embedding

TRAINERS = {"fasttext": "fastText skip-gram", "word2vec": "word2vec skip-gram"}
SEEDS = (1, 2)
LEAST_TOKENS = 50_000
"""A shorter corpus is refused, since its vectors would be little but noise."""
LEAST_WORDS = 200
"""A corpus also needs so many distinct words that occur `MIN_COUNT` times, to fill some poles."""
ENOUGH_TOKENS = 5_000_000
"""A small corpus gets more epochs, until training has read about so many words."""
MOST_EPOCHS = 40
"""However small the corpus, it is read no more often than this by default."""
MIN_COUNT = 5
"""A rarer word has too few contexts for a good vector. This is gensim's default too."""
MOST_WORDS = 100_000
"""Only so many of the most frequent words are trained, to bound the memory."""
BUCKETS = 200_000
"""fastText gets a tenth of its default n-gram buckets, which take 800 MB at 100 dimensions."""
SENTENCE_WORDS = 1000
"""A long line is split into runs of so many words, since gensim would cut off its end."""
USUAL_EPOCHS = 5
"""A corpus that is large enough gets gensim's default number of epochs."""
POLL_SECONDS = 0.2
"""Progress is reported this often, and each report is a chance to stop the training."""


@dataclass(frozen=True)
class Training:
    algorithm: str = "fasttext"
    dimensions: int = 100
    epochs: int | None = None
    """The number of epochs. None means `USUAL_EPOCHS`, or more for a small corpus."""

    def __post_init__(self) -> None:
        if str(self.algorithm) not in TRAINERS:
            raise RotcoreError(f"algorithm is {' or '.join(TRAINERS)}, not {self.algorithm!r}.")
        require_count("dimensions", self.dimensions)
        if self.epochs is not None:
            require_count("epochs", self.epochs)
        current_limits().check_size(len(SEEDS) * (BUCKETS + MOST_WORDS), self.dimensions)


def retrain(
    corpus: str | os.PathLike[str],
    algorithm: str = "fasttext",
    *,
    words: int | None = DEFAULT_WORDS,
    dimensions: int = 100,
    epochs: int | None = None,
    encoding: str | None = None,
    progress: Progress | None = None,
) -> tuple[Embedding, Embedding]:
    """Train "fasttext" or "word2vec" twice on a text file, and return both models.

    Each is cut to its most frequent `words`.
    """
    if words is not None:
        require_count("words", words)
    training = Training(algorithm, dimensions, epochs)
    file = File.at(as_path(corpus), encoding=encoding)
    models: dict[int, Embedding] = {}
    train_twice(file, training, checked(progress), models.__setitem__)
    a, b = (models[seed] for seed in SEEDS)
    return a.first(words), b.first(words)


def train_twice(
    file: File, training: Training, progress: Progress, keep: Callable[[int, Embedding], None]
) -> None:
    """Train a model for each seed, and hand each to `keep`.

    If the work is stopped, `keep` still gets any model that had finished.
    """
    corpus = Corpus(file, current_limits(), punctuation=False)
    counts = corpus.frequencies(part(progress, 0, 0.03))
    vocabulary = {
        word: count for word, count in counts.most_common(MOST_WORDS) if count >= MIN_COUNT
    }
    if counts.total() < LEAST_TOKENS or len(vocabulary) < LEAST_WORDS:
        raise RotcoreError(
            f"{file.name} has {counts.total():,} words, and {len(vocabulary):,} distinct ones "
            f"occur {MIN_COUNT} times or more. Training needs at least {LEAST_TOKENS:,} and "
            f"{LEAST_WORDS}; a million words, about 6 MB of text, give a clear result."
        )
    # Too short a training leaves every vector pointing one way, in both models alike.
    epochs = training.epochs or min(max(USUAL_EPOCHS, ENOUGH_TOKENS // counts.total()), MOST_EPOCHS)
    training = replace(training, epochs=epochs)
    notes = encoding_notes(corpus.file)
    if len(vocabulary) == MOST_WORDS:
        notes.append(f"Trained on the corpus's {MOST_WORDS:,} most frequent words.")
    # After a stop, the runs are not waited for, and Windows cannot remove a file that one has open.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        path = Path(folder, "sentences.txt")
        _write_sentences(corpus, vocabulary, path, part(progress, 0.03, 0.06))
        stop = threading.Event()
        readers = [_Sentences(path, stop) for _ in SEEDS]
        # One thread each makes a run repeatable, and the two runs share the cores.
        runs = [
            parallel.in_background(partial(_train, reader, vocabulary, training, seed, notes))
            for reader, seed in zip(readers, SEEDS, strict=True)
        ]
        try:
            work = epochs * path.stat().st_size
            while wait(runs, POLL_SECONDS).not_done:
                progress(0.06 + 0.94 * min(reader.read for reader in readers) / work)
        finally:
            # See which runs have finished first: once stopped, the others return as if they had
            # too.
            finished = [(seed, run) for seed, run in zip(SEEDS, runs, strict=True) if run.done()]
            stop.set()
            for seed, run in finished:
                keep(seed, run.result())
    progress(1)


def _write_sentences(
    corpus: Corpus, vocabulary: dict[str, int], path: Path, progress: Progress
) -> None:
    """Write the corpus to a file for training, without the words that the vocabulary lacks."""
    with path.open("w", encoding="utf-8", newline="") as out:
        for tokens in corpus.tokens(progress):
            known = [token for token in tokens if token == BREAK or token in vocabulary]
            out.write(" ".join(known) + BREAK)


class _Sentences:
    """A file's lines as lists of words. It starts again at each epoch, and ends if told to stop."""

    def __init__(self, path: Path, stop: threading.Event) -> None:
        self._path, self._stop = path, stop
        self.read = 0

    def __iter__(self) -> Iterator[list[str]]:
        if self._stop.is_set():  # the file may be gone, and an error here would hang gensim
            return
        with self._path.open("rb") as lines:
            for line in lines:
                self.read += len(line)
                words = line.decode().split()
                for start in range(0, len(words), SENTENCE_WORDS):
                    if self._stop.is_set():
                        return
                    yield words[start : start + SENTENCE_WORDS]


def _train(
    sentences: _Sentences,
    vocabulary: dict[str, int],
    training: Training,
    seed: int,
    notes: list[str],
) -> Embedding:
    """Return one skip-gram model, trained on a single thread so that it can be repeated."""
    from gensim.models import FastText, Word2Vec

    settings = {"vector_size": training.dimensions, "sg": 1, "workers": 1, "seed": seed}
    if training.algorithm == "fasttext":  # with fastText's own defaults where gensim's differ
        model = FastText(**settings, bucket=BUCKETS, alpha=0.05, sample=1e-4)
    else:
        model = Word2Vec(**settings)
    model.build_vocab_from_freq(dict(vocabulary))
    model.train(sentences, total_words=sum(vocabulary.values()), epochs=training.epochs)
    return Embedding(vocabulary, model.wv[list(vocabulary)], notes)
