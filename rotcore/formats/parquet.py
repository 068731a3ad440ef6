"""Parquet: a word column with number columns or one column of lists."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from rotcore.arrays import Floats
from rotcore.errors import FormatError
from rotcore.formats import columns
from rotcore.formats.columns import Columns, Kind
from rotcore.formats.files import File, Stream, blaming
from rotcore.formats.rows import Batch, Options, Rows


def recognises(file: File, encoding: str | None) -> bool:
    return file.head.startswith(b"PAR1\x15")


def read(stream: Stream, options: Options) -> Rows:
    import pyarrow.parquet as pq
    from pyarrow import types

    file = stream.file
    with blaming(file, "a Parquet table"):
        table = pq.ParquetFile(stream.random_access(), buffer_size=1 << 20, pre_buffer=False)
        schema = table.schema_arrow
        _check_list_lengths(table.metadata, options)
        kinds = [_kind(field.type) for field in schema]
        whole = [i for i, field in enumerate(schema) if types.is_integer(field.type)]
        first = next(table.iter_batches(200), None)
        variety = {
            i: len(first.column(i).unique()) if first else 0
            for i, kind in enumerate(kinds)
            if kind == "text" or i in whole
        }
        chosen = columns.choose(schema.names, kinds, whole, variety)
        if chosen is None or chosen.word is None or first is None:
            raise FormatError(
                f"{file.name} needs rows with a word and either number columns or a list of "
                f"numbers. Its columns are: {', '.join(schema.names[:10])}."
            )
        dimensions = len(chosen.vector)
        if chosen.is_list:
            dimensions = len(next(iter(first.column(chosen.vector[0]).drop_null()), ()))
    batches = _batches(file, table, chosen, dimensions)
    return Rows(
        dimensions,
        batches,
        table.metadata.num_rows,
        has_counts=chosen.count is not None,
        notes=list(chosen.notes),
    )


def _check_list_lengths(metadata: Any, options: Options) -> None:
    """A tiny file can hold one endless list, so its counts are read before its values."""
    for group in map(metadata.row_group, range(metadata.num_row_groups)):
        values = max(group.column(i).num_values for i in range(group.num_columns))
        options.limits.check_size(0, values // max(group.num_rows, 1))


def _kind(data_type: Any) -> Kind:
    from pyarrow import types

    if types.is_dictionary(data_type):
        return _kind(data_type.value_type)
    if types.is_integer(data_type) or types.is_floating(data_type):
        return "number"
    if types.is_string(data_type) or types.is_large_string(data_type):
        return "text"
    is_list = hasattr(data_type, "value_type") and _kind(data_type.value_type) == "number"
    return "list" if is_list else "other"


def _floats(column: Any) -> Floats:
    with np.errstate(over="ignore"):
        return np.asarray(column.to_numpy(zero_copy_only=False), np.float32)


def _batches(file: File, table: Any, chosen: Columns, dimensions: int) -> Iterator[Batch]:
    place = 1
    with blaming(file, "a Parquet table"):
        for part in table.iter_batches(2000):
            if chosen.is_list:
                lists = part.column(chosen.vector[0])
                sizes = np.nan_to_num(_floats(lists.value_lengths()))
                if len(wrong := np.flatnonzero((sizes != dimensions) & (sizes > 0))):
                    raise FormatError(
                        f"Row {place + wrong[0]:,} has {sizes[wrong[0]]:,.0f} numbers where the "
                        f"vectors have {dimensions:,}. Correct or remove that row."
                    )
                vectors = np.full((len(part), dimensions), np.nan, np.float32)
                vectors[sizes > 0] = _floats(lists.flatten()).reshape(-1, dimensions)
            else:
                vectors = np.column_stack([_floats(part.column(i)) for i in chosen.vector])
            words = part.column(chosen.word).to_pylist()
            counts = [] if chosen.count is None else _floats(part.column(chosen.count)).tolist()
            tokens = ["" if word is None else str(word) for word in words]
            yield Batch(tokens, vectors, range(place, place + len(part)), counts)
            place += len(part)
