"""Navec: a tar of product-quantized vectors in alphabetical order, with each word's count."""

import io
import struct
import tarfile
from collections.abc import Iterator

import numpy as np

from rotcore.base.arrays import blocks
from rotcore.formats.files import File, Stream, blaming
from rotcore.formats.rows import Batch, Options, Rows

MOST_CENTROIDS = 256
"""The format stores the number of a centroid in one byte."""
MOST_VOCABULARY_MB = 256
"""The navec package unpacks the vocabulary with no bound, so it is first tried within this one."""


def recognises(file: File) -> bool:
    return file.head[257:262] == b"ustar" and b"vocab.bin\0" in file.head


def read(stream: Stream, options: Options) -> Rows:
    from navec.pq import PQ
    from navec.vocab import PAD, UNK, Vocab

    file = stream.file
    with blaming(file, "a Navec model"), tarfile.open(fileobj=stream.random_access()) as tar:
        packed_vocab, packed_vectors = (_content(tar, name) for name in ("vocab.bin", "pq.bin"))
        # The package trusts the sizes that it reads, so they are checked first.
        count, dimensions, parts, centroids = struct.unpack_from("<4I", packed_vectors)
        options.limits.check_names(count)
        options.limits.check_size(0, dimensions)
        # That header, then a byte for each part of each vector, then the centroids as float32.
        size = 16 + count * parts + 4 * centroids * dimensions
        if size != len(packed_vectors) or centroids > MOST_CENTROIDS or not 0 < parts <= dimensions:
            raise ValueError("its header does not match its vectors")
        bounded = File(file.name, lambda: io.BytesIO(packed_vocab), most_mb=MOST_VOCABULARY_MB)
        with Stream(bounded) as words:
            words.random_access()
        vocab = Vocab.from_file(io.BytesIO(packed_vocab))
        with np.errstate(all="ignore"):
            quantized = PQ.from_file(io.BytesIO(packed_vectors))
        if not len(vocab.words) == len(vocab.counts) == count:
            raise ValueError("its words do not match its vectors")

    ranking = np.argsort(-np.array(vocab.counts, np.int64), kind="stable").tolist()
    order = [row for row in ranking if vocab.words[row] not in (UNK, PAD)]

    def batches() -> Iterator[Batch]:
        for block in blocks(len(order), dimensions):
            rows = order[block]
            vectors = quantized.codes[quantized.qdims, quantized.indexes[rows]]
            tokens = [vocab.words[row] for row in rows]
            yield Batch(tokens, vectors.reshape(len(rows), -1), [row + 1 for row in rows])

    return Rows(dimensions, batches(), len(order), ranked=True)


def _content(tar: tarfile.TarFile, name: str) -> bytes:
    member = tar.getmember(name)
    content = None if member.issparse() else tar.extractfile(member)
    if content is None:
        raise ValueError(f"{name} is not a plain file")
    return content.read()
