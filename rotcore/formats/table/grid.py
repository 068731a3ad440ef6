"""What every kind of table file gives: rows of cells, with no meaning yet."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, Literal

import numpy as np

from rotcore.base.arrays import Ints
from rotcore.base.wording import encodable
from rotcore.formats.files import Stream
from rotcore.formats.numbers import MISSING, NUMBER, items

SAMPLE_ROWS = 200
BATCH_CELLS = 200_000

Kind = Literal["text", "number", "list", "empty"]
Row = tuple[int, list[str]]
"""Its line or row number, from 1, and its cells."""


@dataclass(frozen=True)
class Cells:
    """A run of rows, none of them blank."""

    table: Any
    """An Arrow table of the width that was asked for."""
    places: Ints
    lengths: Ints
    """How many cells each row has, without the empty ones beyond that width."""
    unfinished: bool = False
    """No line break follows."""
    values: Sequence[Sequence[Any]] = ()
    """Each column in Python's own types, where the format has those, as JSON and Excel do."""

    def __len__(self) -> int:
        return len(self.places)

    def __getitem__(self, rows: slice) -> "Cells":
        values = [column[rows] for column in self.values]
        return Cells(
            self.table[rows], self.places[rows], self.lengths[rows], self.unfinished, values
        )

    def given(self, index: int) -> Sequence[Any]:
        """Return one column's cells as the file has them."""
        return self.values[index] if self.values else self.texts(index)

    def column(self, index: int) -> Any:
        return self.table.column(index).combine_chunks()

    def texts(self, index: int) -> list[str]:
        return list(map(as_cell, self.column(index).to_pylist()))

    def stacked(self, indices: Sequence[int]) -> Any:
        """These columns end to end in one array, since each call into Arrow has its price."""
        import pyarrow as pa

        columns = self.table.select(indices).columns
        if len({column.type for column in columns}) > 1:
            columns = [column.cast(pa.string()) for column in columns]
        return pa.concat_arrays([chunk for column in columns for chunk in column.chunks])


@dataclass(frozen=True)
class Grid:
    sample: list[Row]
    """The first rows that are not blank."""
    batches: Callable[[Stream, int], Iterator[Cells]]
    """All the rows, at a given width."""
    parts: dict[str, Any] = field(default_factory=dict)
    """The delimiter or the sheet."""
    headings: list[str] | None = None
    """If the format keeps them apart from its rows."""
    texts: Collection[int] = ()
    """The columns that the format declares to be text."""
    rows: int | None = None
    notes: Sequence[str] = ()
    doubts: dict[str, str] = field(default_factory=dict)


def as_cell(value: object) -> str:
    return "" if value is None else encodable(str(value))


def kind_of(cell: str) -> Kind:
    if cell in MISSING:
        return "empty"
    if NUMBER.fullmatch(cell):
        return "number"
    # Whole numbers with no bracket are a date, or what a wrong split left of decimal commas.
    if not re.search(r"[0-9]\.[0-9]|[\])}]$", cell) or not re.match(r"[-+.0-9\[({act]", cell):
        return "text"
    found = [item for item in items(cell) if item != "..."]
    return "list" if len(found) > 1 and all(map(NUMBER.fullmatch, found[:20])) else "text"


def extent(cells: Sequence[str]) -> int:
    """How many cells there are, up to the last that is filled."""
    return next((size for size in range(len(cells), 0, -1) if cells[size - 1]), 0)


def cells_from(rows: Iterator[tuple[int, Sequence[Any]]], width: int) -> Iterator[Cells]:
    """Rows of Python values. They become text, so that a stray one is named as in a CSV."""
    import pyarrow as pa

    def column(values: Sequence[Any]) -> Any:
        if isinstance(values[0], list):
            with suppress(pa.ArrowException, OverflowError):
                return pa.array(values, pa.list_(pa.float64()))
        return pa.array(map(as_cell, values), pa.string())

    while run := list(islice(rows, min(BATCH_CELLS // width + 1, 500))):
        padded = ([*cells, *[None] * width][:width] for _, cells in run)
        values = list(zip(*padded, strict=True))
        table = pa.table(list(map(column, values)), list(map(str, range(width))))
        lengths = [width + extent(list(map(as_cell, cells[width:]))) for _, cells in run]
        yield Cells(table, np.array([place for place, _ in run]), np.array(lengths), values=values)
