"""Counts of which word follows which."""

import math

import numpy as np
from scipy.sparse import coo_array, csr_array

from rotcore.base.errors import FormatError
from rotcore.base.limits import Limits
from rotcore.base.progress import Progress, part
from rotcore.formats import File
from rotcore.formats.corpus import Corpus
from rotcore.formats.plain import PlainCounts
from rotcore.formats.text import encoding_notes


def read_bigrams(file: File, words: int | None, limits: Limits, progress: Progress) -> PlainCounts:
    """Return how often each of a corpus's commonest `words` follows each other within a line."""
    corpus = Corpus(file, limits, punctuation=True)
    frequencies = corpus.frequencies(part(progress, 0, 0.5))
    vocabulary = [word for word, _ in frequencies.most_common(words)]
    limits.check_names(len(vocabulary))
    index = {word: row for row, word in enumerate(vocabulary)}
    shape = (max(len(index), 1),) * 2
    matrix = csr_array(shape)
    last = -1
    for tokens in corpus.tokens(part(progress, 0.5, 1)):
        rows = np.array([last, *(index.get(token, -1) for token in tokens)])
        known = (rows[:-1] >= 0) & (rows[1:] >= 0)
        pairs = (rows[:-1][known], rows[1:][known])
        matrix = matrix + coo_array((np.ones(known.sum()), pairs), shape).tocsr()
        limits.check_cells(matrix.nnz, vocabulary=math.isqrt(limits.cells))
        last = rows[-1]
    if not matrix.nnz:
        raise FormatError(f"{file.name} has no pairs of words. They need to share a line.")
    notes = encoding_notes(corpus.file)
    alphabetic = sum(frequencies[word] for word in vocabulary if word[0].isalpha())
    if 2 * alphabetic < sum(frequencies[word] for word in vocabulary):
        notes.append("This is mostly digits and punctuation. If it is a table, open it as one.")
    if len(vocabulary) < len(frequencies):
        notes = [f"Kept the commonest {len(vocabulary):,} of {len(frequencies):,} words.", *notes]
    return PlainCounts(vocabulary, vocabulary, matrix, notes)
