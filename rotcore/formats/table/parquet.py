"""Parquet, whose columns have their own headings and types."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from rotcore.base.limits import TextBudget, current_limits
from rotcore.formats.files import File, Stream, blaming
from rotcore.formats.reading import Reading
from rotcore.formats.table.grid import BATCH_CELLS, SAMPLE_ROWS, Cells, Grid, as_cell

WHAT = "a Parquet table"
BUFFER_BYTES = 1 << 20
"""With a buffer, Arrow reads a column in pieces, and not a whole row group's worth at once."""
BATCH_VALUES = 4 * BATCH_CELLS
"""A batch can be larger than in other formats, since its numbers never become Python objects."""


def recognises(file: File) -> bool:
    return file.head.startswith(b"PAR1\x15")


def grid(file: File, chosen: Reading) -> Grid:
    import pyarrow as pa

    with Stream(file) as stream, blaming(file, WHAT):
        table, row_values = _open(stream)
        first = table.iter_batches(min(SAMPLE_ROWS, BATCH_CELLS // row_values + 2))
        top = _plain(next(first, None) or table.schema_arrow.empty_table())
        rows = zip(*(map(as_cell, column.to_pylist()) for column in top.columns), strict=True)
        texts = [index for index, field in enumerate(top.schema) if field.type == pa.string()]
        sample = list(enumerate(map(list, rows), 1))
        return Grid(sample, _batches, {}, top.schema.names, texts, table.metadata.num_rows)


def metadata(file: File) -> dict[bytes, bytes]:
    with Stream(file) as stream, blaming(file, WHAT):
        return dict(_open(stream)[0].schema_arrow.metadata or {})


def _open(stream: Stream) -> tuple[Any, int]:
    """Return the opened Parquet file, and about how many values each row has."""
    import pyarrow.parquet as pq

    table = pq.ParquetFile(stream.random_access(), buffer_size=BUFFER_BYTES, pre_buffer=False)
    row_values = 1
    # A tiny file can hold one endless list, so its counts are read before its values.
    for group in map(table.metadata.row_group, range(table.metadata.num_row_groups)):
        sizes = [
            group.column(i).num_values // max(group.num_rows, 1) for i in range(group.num_columns)
        ]
        current_limits().check_size(0, max(sizes, default=0))
        row_values = max(row_values, sum(sizes))
    return table, row_values


def _plain(batch: Any) -> Any:
    """Return the batch with pandas's index first, and one type for all of Arrow's kinds of text."""
    import pyarrow as pa

    def plain(column: Any) -> Any:
        column = getattr(column, "storage", column)  # of an extension type, such as a tensor
        kind = column.type.value_type if pa.types.is_dictionary(column.type) else column.type
        if kind in (pa.large_string(), pa.string_view(), pa.binary(), pa.large_binary()):
            with suppress(pa.ArrowInvalid):  # bytes that are no text, such as an image
                return column.cast(pa.string())
        if kind.num_fields and not pa.types.is_primitive(kind.field(0).type):
            return pa.array(map(as_cell, column.to_pylist()), pa.string())
        return column.cast(kind)

    order = _index_first(batch.schema)
    return pa.table([plain(batch.column(i)) for i in order], [batch.schema.names[i] for i in order])


def _index_first(schema: Any) -> list[int]:
    """Return the numbers of the file's columns, in the order in which the grid has them."""
    index = (schema.pandas_metadata or {}).get("index_columns", [])
    return sorted(range(len(schema)), key=lambda place: schema.names[place] not in index)


def given(file: File, columns: Sequence[int], budget: TextBudget) -> tuple[Any, Any]:
    """Return these of the grid's columns in the file's own types, and the whole file's schema."""
    import pyarrow as pa

    with Stream(file) as stream, blaming(file, WHAT):
        table, row_values = _open(stream)
        schema, batches = table.schema_arrow, []
        order = _index_first(schema)
        names = [schema.names[place] for place in sorted(order[each] for each in columns)]
        for batch in table.iter_batches(BATCH_VALUES // row_values + 1, columns=names):
            budget.spend_bytes(batch.nbytes)
            batches.append(batch.select(names))
        return pa.Table.from_batches(batches).replace_schema_metadata(schema.metadata), schema


def _batches(stream: Stream, width: int) -> Iterator[Cells]:
    place = 1
    with blaming(stream.file, WHAT):
        table, row_values = _open(stream)
        for batch in table.iter_batches(BATCH_VALUES // row_values + 1):
            places = np.arange(place, place + len(batch))
            yield Cells(_plain(batch), places, np.full(len(batch), width))
            place += len(batch)
