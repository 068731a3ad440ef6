"""Counts of which word follows which."""

from pathlib import Path

import numpy as np
from scipy.sparse import coo_array, csr_array

from rotcore.coclusters.counts import Counts, check_cells
from rotcore.errors import FormatError, require_count
from rotcore.formats import File
from rotcore.formats.corpus import Corpus
from rotcore.limits import Limits, current_limits
from rotcore.progress import Progress, part, silent
from rotcore.sources import PathLike
from rotcore.sources.samples import BIGRAMS, DATA

BIGRAM_WORDS = 1000


def count_bigrams(
    corpus: PathLike,
    words: int | None = BIGRAM_WORDS,
    *,
    encoding: str | None = None,
    progress: Progress | None = None,
) -> Counts:
    """Pairs of neighbours among a text's commonest words and marks, in lower case, within lines."""
    if words is not None:
        require_count("words", words)
    if corpus == BIGRAMS.name:
        return sample_bigrams(words)
    file = File.at(Path(corpus).expanduser())
    return read_bigrams(file, words, encoding, current_limits(), progress or silent)


def sample_bigrams(words: int | None) -> Counts:
    with np.load(DATA / f"{BIGRAMS.name}.npz") as stored:
        rows, columns = stored["rows"], stored["columns"]
        matrix = csr_array((stored["values"], tuple(stored["places"].astype(np.int32))))
    notes = [f"The sample holds only its {len(rows):,} commonest words."] * (
        words is None or words > len(rows)
    )
    return Counts(rows[:words], columns[:words], matrix[:words, :words], notes)


def read_bigrams(
    file: File, words: int | None, encoding: str | None, limits: Limits, progress: Progress
) -> Counts:
    corpus = Corpus(file, encoding, limits, punctuation=True)
    frequencies = corpus.frequencies(part(progress, 0, 0.5))
    vocabulary = [word for word, _ in frequencies.most_common(words)]
    limits.check_size(len(vocabulary), 1)
    index = {word: row for row, word in enumerate(vocabulary)}
    shape = (max(len(index), 1),) * 2
    matrix = csr_array(shape)
    last = -1
    for tokens in corpus.tokens(part(progress, 0.5, 1)):
        rows = np.array([last, *(index.get(token, -1) for token in tokens)])
        known = (rows[:-1] >= 0) & (rows[1:] >= 0)
        pairs = (rows[:-1][known], rows[1:][known])
        matrix = matrix + coo_array((np.ones(known.sum()), pairs), shape).tocsr()
        check_cells(matrix.nnz, limits)
        last = rows[-1]
    if not matrix.nnz:
        raise FormatError(f"{file.name} has no pairs of words. They need to share a line.")
    notes = corpus.notes
    if 2 * sum(frequencies[word] for word in vocabulary if word[0].isalpha()) < sum(
        map(frequencies.__getitem__, vocabulary)
    ):
        notes.append("This is mostly digits and punctuation. If it is a table, open it as one.")
    if len(vocabulary) < len(frequencies):
        notes = [f"Kept the commonest {len(vocabulary):,} of {len(frequencies):,} words.", *notes]
    return Counts(vocabulary, vocabulary, matrix, notes)
