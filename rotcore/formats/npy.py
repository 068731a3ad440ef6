"""NumPy arrays, never with pickles: a matrix, or a list of words. An .npz is a zip of them."""

import io
import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from rotcore.arrays import blocks
from rotcore.errors import FormatError
from rotcore.formats.files import File, Stream, blaming
from rotcore.formats.rows import Batch, Options, Rows
from rotcore.formats.text import as_token

MAGIC = b"\x93NUMPY"


class Header(NamedTuple):
    shape: tuple[int, ...]
    by_columns: bool
    dtype: np.dtype[Any]
    size: int


def _header(file: File) -> Header:
    head = io.BytesIO(file.head)
    with blaming(file, "a NumPy array"):
        is_short = np.lib.format.read_magic(head) == (1, 0)
        parse = (
            np.lib.format.read_array_header_1_0 if is_short else np.lib.format.read_array_header_2_0
        )
        header = Header(*parse(head), head.tell())
        if min(header.shape, default=0) < 0:
            raise ValueError("its shape is negative")
    return header


def recognises(file: File, encoding: str | None) -> bool:
    if not file.head.startswith(MAGIC):
        return False
    header = _header(file)
    return len(header.shape) == 2 and header.dtype.kind in "fiu"


def holds_words(file: File) -> bool:
    if not file.head.startswith(MAGIC):
        return False
    header = _header(file)
    return len(header.shape) == 1 and header.dtype.kind in "USO" and header.dtype.itemsize > 0


def holds_pickles(file: File) -> bool:
    return file.head.startswith(MAGIC) and _header(file).dtype.hasobject


def _take(stream: Stream, header: Header, values: int) -> np.ndarray[Any, Any]:
    data = stream.take(values * header.dtype.itemsize)
    if len(data) < values * header.dtype.itemsize:
        raise FormatError(
            f"{stream.file.name} ends before its {' × '.join(f'{n:,}' for n in header.shape)} "
            "values do. Download or save it again."
        )
    return np.frombuffer(data, header.dtype)


def read_words(file: File, options: Options) -> list[str]:
    header = _header(file)
    if header.dtype.hasobject:
        raise FormatError(
            f"{file.name} holds pickled Python objects, which can run code and are never read. "
            "Save the words with np.array(words, dtype=str)."
        )
    options.limits.check_size(header.shape[0], 1)
    words: list[str] = []
    with Stream(file) as stream, blaming(file, "a list of words"):
        stream.take(header.size)
        for block in blocks(header.shape[0], header.dtype.itemsize):
            for word in _take(stream, header, block.stop - block.start).tolist():
                words.append(as_token(word if isinstance(word, bytes) else word.encode()))
    return words


def read(stream: Stream, options: Options) -> Rows:
    header = _header(stream.file)
    count, dimensions = header.shape
    stream.take(header.size)

    def batches() -> Iterator[Batch]:
        whole = None
        if header.by_columns:  # no row is complete before the last column
            options.limits.check_size(count, dimensions)
            whole = _take(stream, header, math.prod(header.shape)).reshape(dimensions, count).T
        for block in blocks(count, dimensions):
            size = (block.stop - block.start) * dimensions
            part = _take(stream, header, size) if whole is None else whole[block]
            with np.errstate(all="ignore"):
                vectors = part.reshape(-1, dimensions).astype(np.float32)
            yield Batch([], vectors, range(block.start + 1, block.stop + 1))

    return Rows(dimensions, batches(), count)
