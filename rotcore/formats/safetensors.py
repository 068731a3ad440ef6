"""A transformer's input embedding table, read from safetensors without the rest of the model."""

import json
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from rotcore.arrays import blocks
from rotcore.errors import FormatError
from rotcore.formats.files import File, Stream, blaming
from rotcore.formats.rows import Batch, Options, Rows
from rotcore.limits import MB

TABLE_NAMES = (
    "word_embeddings.weight",
    "wte.weight",
    "embed_tokens.weight",
    "shared.weight",
    "embed_in.weight",
    "tok_embeddings.weight",
)
DTYPES = {"F64": "<f8", "F32": "<f4", "F16": "<f2", "BF16": "<u2"}


class Table(NamedTuple):
    rows: int
    dimensions: int
    dtype: np.dtype[Any]
    offset: int


def recognises(file: File, encoding: str | None) -> bool:
    return file.head[4:10] == b'\0\0\0\0{"'


def table_name(tensors: Mapping[str, Any]) -> str | None:
    # Static models (model2vec) hold nothing but the table.
    names = (name for ending in TABLE_NAMES for name in tensors if name.endswith(ending))
    return next(names, "embeddings" if "embeddings" in tensors else None)


def _header(file: File) -> tuple[int, dict[str, Any]]:
    size = 8 + int.from_bytes(file.head[:8], "little")
    with blaming(file, "a safetensors file"):
        if size > 32 * MB:
            raise ValueError("its header is too large")
        if size <= len(file.head):
            return size, dict(json.loads(file.head[8:size]))
        with Stream(file) as stream:
            return size, dict(json.loads(stream.take(size)[8:]))


def holds_table(file: File) -> bool:
    return table_name(_header(file)[1]) is not None


def table(file: File) -> Table:
    header_size, tensors = _header(file)
    if (name := table_name(tensors)) is None:
        raise FormatError(
            f"{file.name} has no token embedding table: no tensor's name ends in "
            f"{', '.join(TABLE_NAMES)}. If the model has several shards, try another."
        )
    with blaming(file, "a safetensors file"):
        rows, dimensions = map(int, tensors[name]["shape"])
        start, end = map(int, tensors[name]["data_offsets"])
        if (kind := tensors[name]["dtype"]) not in DTYPES:
            raise FormatError(f"The table in {file.name} is quantized ({kind}). Use a float one.")
        dtype = np.dtype(DTYPES[kind])
        if min(rows, start) < 0 or end - start != rows * dimensions * dtype.itemsize:
            raise ValueError("its table's shape does not match its size")
    return Table(rows, dimensions, dtype, header_size + start)


def read(stream: Stream, options: Options) -> Rows:
    file = stream.file
    count, dimensions, dtype, offset = table(file)

    def batches() -> Iterator[Batch]:
        with blaming(file, "a safetensors file"):
            source = stream.random_access()
            source.seek(offset)
            for block in blocks(count, dimensions):
                shape = (block.stop - block.start, dimensions)
                data = source.read(shape[0] * dimensions * dtype.itemsize)
                values = np.frombuffer(data, dtype).reshape(shape)
                if dtype == DTYPES["BF16"]:  # the upper half of a float32
                    values = (values.astype("<u4") << 16).view("<f4")
                with np.errstate(all="ignore"):
                    vectors = values.astype(np.float32, copy=False)
                yield Batch([], vectors, range(block.start + 1, block.stop + 1))

    return Rows(dimensions, batches(), count)
